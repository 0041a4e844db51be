# keelson check N1
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: rack.example.test
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example.test:6443
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
imageGCHighThresholdPercent: 60
imageGCLowThresholdPercent: 70
