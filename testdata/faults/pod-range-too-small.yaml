# keelson check N3
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: rack.example.test
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example.test:6443
networking: {podSubnet: 10.244.0.0/24}
