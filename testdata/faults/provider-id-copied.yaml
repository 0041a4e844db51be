# keelson check N3
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
nodeRegistration:
  name: cp-1
  kubeletExtraArgs:
    - {name: provider-id, value: "example://rack/cp-1"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: rack.example.test
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example.test:6443
