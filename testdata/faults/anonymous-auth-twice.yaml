# keelson check
apiVersion: keelson/v1
kind: Cluster
metadata: {name: rack.example.test}
spec:
  cloudProvider: none
  kubernetesVersion: 1.34.3
  controlPlaneEndpoint: api.example.test:6443
  kubeAPIServer:
    anonymousAuth: true
    extraArgs: {authentication-config: /srv/authn/config.yaml}
  fileAssets:
    - name: authn
      path: /srv/authn/config.yaml
      content: |
        apiVersion: apiserver.config.k8s.io/v1
        kind: AuthenticationConfiguration
        anonymous:
          enabled: true
          conditions: [{path: /livez}, {path: /readyz}]
---
apiVersion: keelson/v1
kind: InstanceGroup
metadata: {name: masters}
spec:
  role: Master
  hosts: [{name: cp-1, address: "192.0.2.11"}]
