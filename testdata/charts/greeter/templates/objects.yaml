# As in many charts, no object names its namespace.
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {generated: {{ randAlphaNum 24 | printf "generated-%s" }}}
---
apiVersion: greeter.example.test/v1
kind: Greeting
metadata: {name: {{ .Release.Name }}}
text: {{ .Values.greeting | quote }}
kubernetes: {{ .Capabilities.KubeVersion.Version }}
followsAnother: {{ .Capabilities.APIVersions.Has "greeter.example.test/v1/Greeting" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ .Release.Name }}-greets}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ .Release.Name }}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      serviceAccountName: {{ .Release.Name }}
      terminationGracePeriodSeconds: 1
      containers:
        - name: greeter
          image: {{ .Values.imageName }}
          command: [sh, -c, 'echo "$GREETING"; sleep 100000']
          env:
            - {name: GREETING, value: {{ .Values.greeting | quote }}}
            - {name: PASSWORD, value: {{ .Values.password | quote }}}
