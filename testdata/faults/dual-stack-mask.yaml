# keelson check N1
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: rack.example.test
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example.test:6443
networking:
  podSubnet: 10.244.0.0/16,2001:db8:42::/56
  serviceSubnet: 10.96.0.0/16,2001:db8:43::/112
controllerManager:
  extraArgs:
    - {name: node-cidr-mask-size, value: "24"}
