apiVersion: v1
kind: ServiceAccount
metadata: {name: pod-identity-webhook, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "keelson:pod-identity-webhook"}
rules:
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "keelson:pod-identity-webhook"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "keelson:pod-identity-webhook"}
subjects:
  - {kind: ServiceAccount, name: pod-identity-webhook, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "keelson:pod-identity-webhook", namespace: kube-system}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "keelson:pod-identity-webhook", namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "keelson:pod-identity-webhook"}
subjects:
  - {kind: ServiceAccount, name: pod-identity-webhook, namespace: kube-system}
---
# With this, the service accounts that the spec lists need no annotation.
apiVersion: v1
kind: ConfigMap
metadata: {name: pod-identity-webhook, namespace: kube-system}
data:
  config: {{ roles | json_encode() }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: pod-identity-webhook, namespace: kube-system}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: pod-identity-webhook, namespace: kube-system}
spec:
  secretName: pod-identity-webhook-cert
  dnsNames: [pod-identity-webhook.kube-system.svc]
  issuerRef: {name: pod-identity-webhook}
---
apiVersion: v1
kind: Service
metadata: {name: pod-identity-webhook, namespace: kube-system}
spec:
  selector: {k8s-app: pod-identity-webhook}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: pod-identity-webhook, namespace: kube-system}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {k8s-app: pod-identity-webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pod-identity-webhook
  namespace: kube-system
  labels: {k8s-app: pod-identity-webhook}
spec:
  replicas: {{ replicas }}
  selector:
    matchLabels: {k8s-app: pod-identity-webhook}
  template:
    metadata:
      labels: {k8s-app: pod-identity-webhook}
    spec:
      serviceAccountName: pod-identity-webhook
      priorityClassName: system-cluster-critical
      nodeSelector: {{ pod_network_nodes | json_encode() }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {k8s-app: pod-identity-webhook}
      containers:
        - name: webhook
          image: public.ecr.aws/eks/amazon-eks-pod-identity-webhook:v0.6.17
          command:
            - /webhook
            - --port=8443
            # It reads its certificate from files.
            - --in-cluster=false
            - --namespace=kube-system
            - --watch-config-map
            - --token-audience={{ audience }}
            - --sts-regional-endpoint
            - --aws-default-region={{ region }}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext: {{ unprivileged | json_encode() }}
          volumeMounts:
            - {name: certificate, mountPath: /etc/webhook/certs, readOnly: true}
      volumes:
        - name: certificate
          secret: {secretName: pod-identity-webhook-cert}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: pod-identity-webhook
  annotations: {cert-manager.io/inject-ca-from: kube-system/pod-identity-webhook}
webhooks:
  - name: pod-identity-webhook.amazonaws.com
    admissionReviewVersions: [v1beta1]
    sideEffects: None
    # Otherwise the pods that the webhook itself needs could not start while it is down.
    failurePolicy: Ignore
    clientConfig:
      service: {name: pod-identity-webhook, namespace: kube-system, path: /mutate}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
