apiVersion: v1
kind: ConfigMap
metadata: {name: node-local-dns, namespace: kube-system}
data:
  # The cache makes its Corefile from this one, and again when it changes.
  Corefile.base: {{ corefile | json_encode() }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-local-dns
  namespace: kube-system
  labels: {k8s-app: node-local-dns}
spec:
  selector:
    matchLabels: {k8s-app: node-local-dns}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {k8s-app: node-local-dns}
      annotations: {{ annotations | json_encode() }}
    spec:
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      hostNetwork: true
      dnsPolicy: Default
      nodeSelector: {{ pod_network_nodes | json_encode() }}
      tolerations:
        - operator: Exists
      containers:
        - name: node-cache
          image: {{ image | json_encode() }}
          args: ["-localip={{ address }}", -conf=/etc/Corefile, "-health-port={{ health_port }}"]
          livenessProbe:
            httpGet: {host: {{ address | json_encode() }}, port: {{ health_port }}, path: /health}
            initialDelaySeconds: 60
            timeoutSeconds: 5
          resources: {{ resources | json_encode() }}
          # It adds an interface with its address, and rules that keep DNS out of connection tracking.
          securityContext:
            capabilities: {add: [NET_ADMIN]}
          volumeMounts:
            - {name: config, mountPath: /etc/coredns}
            - {name: iptables-lock, mountPath: /run/xtables.lock}
      volumes:
        - name: config
          configMap: {name: node-local-dns}
        - name: iptables-lock
          hostPath: {path: /run/xtables.lock, type: FileOrCreate}
