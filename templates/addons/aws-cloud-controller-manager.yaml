apiVersion: v1
kind: ServiceAccount
metadata: {name: cloud-controller-manager, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "keelson:cloud-controller-manager"}
rules:
  # Initialising nodes, and removing those whose instance is gone.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, update, patch, delete]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [update, patch]
  # Services of type LoadBalancer.
  - apiGroups: [""]
    resources: [services, services/status]
    verbs: [get, list, watch, update, patch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, update, patch]
  # Checking callers of its own port.
  - apiGroups: [authentication.k8s.io, authorization.k8s.io]
    resources: [tokenreviews, subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "keelson:cloud-controller-manager"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "keelson:cloud-controller-manager"}
subjects:
  - {kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "keelson:cloud-controller-manager", namespace: kube-system}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ lease | json_encode() }}]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "keelson:cloud-controller-manager", namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "keelson:cloud-controller-manager"}
subjects:
  - {kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: aws-cloud-controller-manager
  namespace: kube-system
  labels: {k8s-app: aws-cloud-controller-manager}
spec:
  selector:
    matchLabels: {k8s-app: aws-cloud-controller-manager}
  template:
    metadata:
      labels: {k8s-app: aws-cloud-controller-manager}
{%- if config %}
      # The file is made from this, so a change of it restarts the pod.
      annotations: {keelson.io/cloud-config: {{ config | json_encode() }} }
{%- endif %}
    spec:
      serviceAccountName: cloud-controller-manager
      priorityClassName: system-cluster-critical
      # With a metadata hop limit of 1, only the host's network reaches the Master's credentials.
      hostNetwork: true
      dnsPolicy: Default
      nodeSelector: {{ masters | json_encode() }}
      # No node is initialised or ready until this runs.
      tolerations:
        - operator: Exists
      containers:
        - name: aws-cloud-controller-manager
          image: {{ image | json_encode() }}
          args:
            - --cloud-provider=aws
            - --cluster-name=$(CLUSTER_ID)
            - --bind-address=127.0.0.1
            # It can keep one route table only, so the Masters' agents write the pod routes.
            - --configure-cloud-routes=false
{%- if config %}
            - --cloud-config=/etc/cloud/cloud.conf
{%- endif %}
{%- for flag in flags %}
            - {{ flag | json_encode() }}
{%- endfor %}
          env: {{ aws_env | json_encode() }}
          livenessProbe:
            httpGet: {scheme: HTTPS, host: 127.0.0.1, port: 10258, path: /healthz}
            initialDelaySeconds: 30
            timeoutSeconds: 15
            failureThreshold: 8
          resources: {{ resources | json_encode() }}
          securityContext: {{ unprivileged | json_encode() }}
{%- if config %}
          volumeMounts:
            - {name: config, mountPath: /etc/cloud, readOnly: true}
      volumes:
        - name: config
          downwardAPI:
            items:
              - {path: cloud.conf, fieldRef: {fieldPath: "metadata.annotations['keelson.io/cloud-config']"} }
{%- endif %}
