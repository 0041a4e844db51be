apiVersion: v1
kind: ServiceAccount
metadata: {name: node-problem-detector, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "keelson:node-problem-detector"}
# Kubernetes brings this role.
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-problem-detector"}
subjects:
  - {kind: ServiceAccount, name: node-problem-detector, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-problem-detector
  namespace: kube-system
  labels: {k8s-app: node-problem-detector}
spec:
  selector:
    matchLabels: {k8s-app: node-problem-detector}
  template:
    metadata:
      labels: {k8s-app: node-problem-detector}
    spec:
      serviceAccountName: node-problem-detector
      nodeSelector: {{ pod_network_nodes | json_encode() }}
      tolerations:
        - operator: Exists
      containers:
        - name: node-problem-detector
          image: {{ image | json_encode() }}
          # The image has these configurations.
          command:
            - /node-problem-detector
            - --config.system-log-monitor=/config/kernel-monitor.json,/config/systemd-monitor.json
            - --config.custom-plugin-monitor=/config/kernel-monitor-counter.json,/config/systemd-monitor-counter.json
            - --config.system-stats-monitor=/config/system-stats-monitor.json
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources: {{ resources | json_encode() }}
          # For the kernel's log.
          securityContext: {privileged: true}
          volumeMounts:
            - {name: logs, mountPath: /var/log, readOnly: true}
            - {name: kernel-log, mountPath: /dev/kmsg, readOnly: true}
      volumes:
        - name: logs
          hostPath: {path: /var/log}
        - name: kernel-log
          hostPath: {path: /dev/kmsg}
