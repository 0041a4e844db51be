{{- range $name, $events := dict "before" "pre-install,pre-upgrade" "after" "post-install" "never" "pre-delete,test" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  annotations:
    helm.sh/hook: {{ $events }}
    {{- if eq $name "after" }}
    helm.sh/hook-delete-policy: hook-succeeded
    {{- end }}
spec:
  ttlSecondsAfterFinished: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: hook, image: {{ $.Values.imageName | quote }}, command: [sleep, "3"]}
{{- end }}
