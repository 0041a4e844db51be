# keelson check N1 --ignore-unsupported
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: rack.example.test
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.example.test:6443
certificatesDir: /srv/pki
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: {clientCAFile: /srv/pki/ca.crt}
