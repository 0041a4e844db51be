apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshotclasses.snapshot.storage.k8s.io
  # The API server takes a group under k8s.io only with its approval.
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/814"}
spec:
  group: snapshot.storage.k8s.io
  scope: Cluster
  names: {kind: VolumeSnapshotClass, plural: volumesnapshotclasses, shortNames: [vsclass]}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [driver, deletionPolicy]
          properties:
            driver: {type: string}
            deletionPolicy: {type: string, enum: [Delete, Retain]}
            parameters: {type: object, additionalProperties: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshots.snapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/814"}
spec:
  group: snapshot.storage.k8s.io
  scope: Namespaced
  names: {kind: VolumeSnapshot, plural: volumesnapshots, shortNames: [vs]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: boolean, jsonPath: .status.readyToUse}
        - {name: Claim, type: string, jsonPath: .spec.source.persistentVolumeClaimName}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [source]
              properties:
                volumeSnapshotClassName: {type: string, minLength: 1}
                source:
                  type: object
                  minProperties: 1
                  maxProperties: 1
                  x-kubernetes-validations: [{rule: self == oldSelf, message: a snapshot keeps its source}]
                  properties:
                    persistentVolumeClaimName: {type: string}
                    volumeSnapshotContentName: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshotcontents.snapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/955"}
spec:
  group: snapshot.storage.k8s.io
  scope: Cluster
  names: {kind: VolumeSnapshotContent, plural: volumesnapshotcontents, shortNames: [vsc]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [driver, deletionPolicy, source, volumeSnapshotRef]
              properties:
                driver: {type: string}
                deletionPolicy: {type: string, enum: [Delete, Retain]}
                sourceVolumeMode: {type: string}
                volumeSnapshotClassName: {type: string}
                volumeSnapshotRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
                source:
                  type: object
                  minProperties: 1
                  maxProperties: 1
                  x-kubernetes-validations: [{rule: self == oldSelf, message: a snapshot keeps its source}]
                  properties:
                    snapshotHandle: {type: string}
                    volumeHandle: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: snapshot-controller, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "keelson:snapshot-controller"}
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch]
  # It keeps a claim from going while its snapshot is taken.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [get, list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots, volumesnapshots/status, volumesnapshotcontents, volumesnapshotcontents/status]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [list, watch, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "keelson:snapshot-controller"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "keelson:snapshot-controller"}
subjects:
  - {kind: ServiceAccount, name: snapshot-controller, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "keelson:snapshot-controller", namespace: kube-system}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "keelson:snapshot-controller", namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "keelson:snapshot-controller"}
subjects:
  - {kind: ServiceAccount, name: snapshot-controller, namespace: kube-system}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: snapshot-controller
  namespace: kube-system
  labels: {k8s-app: snapshot-controller}
spec:
  replicas: 2
  selector:
    matchLabels: {k8s-app: snapshot-controller}
  template:
    metadata:
      labels: {k8s-app: snapshot-controller}
    spec:
      serviceAccountName: snapshot-controller
      priorityClassName: system-cluster-critical
      nodeSelector: {{ pod_network_nodes | json_encode() }}
      containers:
        - name: snapshot-controller
          image: {{ image | json_encode() }}
          args: [--leader-election=true]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext: {{ unprivileged | json_encode() }}
{%- if default_class %}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  name: csi-aws-vsc
  annotations: {snapshot.storage.kubernetes.io/is-default-class: "true"}
driver: ebs.csi.aws.com
deletionPolicy: Delete
{%- endif %}
