apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: ebs.csi.aws.com}
spec: {attachRequired: true, podInfoOnMount: false, fsGroupPolicy: File}
{%- if storage_class %}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: gp3
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: ebs.csi.aws.com
parameters: {type: gp3, encrypted: "true"}
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
{%- endif %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: ebs-csi-controller, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "keelson:ebs-csi-controller"}
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumeclaims/status]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, storageclasses, volumeattributesclasses]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments, volumeattachments/status]
    verbs: [get, list, watch, patch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots, volumesnapshotcontents]
    verbs: [get, list]
{%- if snapshots %}
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses, volumesnapshots]
    verbs: [get, list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents, volumesnapshotcontents/status]
    verbs: [watch, update, patch]
{%- endif %}
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [list, watch, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "keelson:ebs-csi-controller"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "keelson:ebs-csi-controller"}
subjects:
  - {kind: ServiceAccount, name: ebs-csi-controller, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "keelson:ebs-csi-controller", namespace: kube-system}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "keelson:ebs-csi-controller", namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "keelson:ebs-csi-controller"}
subjects:
  - {kind: ServiceAccount, name: ebs-csi-controller, namespace: kube-system}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ebs-csi-controller
  namespace: kube-system
  labels: {k8s-app: ebs-csi-controller}
spec:
  replicas: {{ replicas }}
  selector:
    matchLabels: {k8s-app: ebs-csi-controller}
  # A Master has room for one, so an update cannot surge.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels: {k8s-app: ebs-csi-controller}
{%- if annotations %}
      annotations: {{ annotations | json_encode() }}
{%- endif %}
    spec:
      serviceAccountName: ebs-csi-controller
      priorityClassName: system-cluster-critical
      # With a metadata hop limit of 1, only the host's network reaches the Master's credentials.
      hostNetwork: true
      dnsPolicy: Default
      nodeSelector: {{ masters | json_encode() }}
      tolerations: {{ master_tolerations | json_encode() }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {k8s-app: ebs-csi-controller}
      containers:
        - name: ebs-plugin
          image: {{ images.driver | json_encode() }}
          args:
            - controller
            - --endpoint=unix:///csi/csi.sock
            - --k8s-tag-cluster-id=$(CLUSTER_ID)
            - --batching=true
          env: {{ aws_env | json_encode() }}
          resources:
            requests: {cpu: 10m, memory: 40Mi}
          securityContext: {{ unprivileged | json_encode() }}
          volumeMounts:
            - {name: socket, mountPath: /csi}
{%- for sidecar in sidecars %}
        - name: csi-{{ sidecar }}
          image: {{ images[sidecar] | json_encode() }}
          args:
            - --csi-address=/csi/csi.sock
            - --leader-election=true
{%- if sidecar == "provisioner" %}
            - --timeout=60s
            - --default-fstype=ext4
            - --extra-create-metadata
{%- elif sidecar == "attacher" %}
            - --timeout=6m
{%- elif sidecar == "snapshotter" %}
            - --extra-create-metadata
{%- else %}
            - --timeout=60s
            - --handle-volume-inuse-error=false
{%- endif %}
{%- for flag in sidecar_flags %}
            - {{ flag | json_encode() }}
{%- endfor %}
          env: {{ aws_env | json_encode() }}
          resources:
            requests: {cpu: 10m, memory: 40Mi}
          securityContext: {{ unprivileged | json_encode() }}
          volumeMounts:
            - {name: socket, mountPath: /csi}
{%- endfor %}
      volumes:
        - name: socket
          emptyDir: {}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: ebs-csi-node, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "keelson:ebs-csi-node"}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, volumeattachments]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "keelson:ebs-csi-node"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "keelson:ebs-csi-node"}
subjects:
  - {kind: ServiceAccount, name: ebs-csi-node, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ebs-csi-node
  namespace: kube-system
  labels: {k8s-app: ebs-csi-node}
spec:
  selector:
    matchLabels: {k8s-app: ebs-csi-node}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 25%}
  template:
    metadata:
      labels: {k8s-app: ebs-csi-node}
{%- if annotations %}
      annotations: {{ annotations | json_encode() }}
{%- endif %}
    spec:
      serviceAccountName: ebs-csi-node
      priorityClassName: system-node-critical
      # It counts the instance's free attachments from the metadata service, and opens no port.
      hostNetwork: true
      nodeSelector: {{ pod_network_nodes | json_encode() }}
      tolerations:
        - operator: Exists
      securityContext: {runAsUser: 0, runAsGroup: 0}
      containers:
        - name: ebs-plugin
          image: {{ images.driver | json_encode() }}
          args:
            - node
            - --endpoint=unix:///csi/csi.sock
            - --csi-mount-point-prefix=/var/lib/kubelet/plugins/kubernetes.io/csi/ebs.csi.aws.com/
{%- if attach_limit %}
            - --volume-attach-limit={{ attach_limit }}
{%- endif %}
          env:
            - name: CSI_NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            requests: {cpu: 10m, memory: 40Mi}
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
            - {name: devices, mountPath: /dev}
        - name: registrar
          image: {{ images.registrar | json_encode() }}
          args:
            - --csi-address=/csi/csi.sock
            - --kubelet-registration-path=/var/lib/kubelet/plugins/ebs.csi.aws.com/csi.sock
          resources:
            requests: {cpu: 10m, memory: 20Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: registration, mountPath: /registration}
      volumes:
        - name: socket
          hostPath: {path: /var/lib/kubelet/plugins/ebs.csi.aws.com, type: DirectoryOrCreate}
        - name: registration
          hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}
        - name: kubelet
          hostPath: {path: /var/lib/kubelet, type: Directory}
        - name: devices
          hostPath: {path: /dev, type: Directory}
