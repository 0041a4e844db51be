# Many independent mistakes: one run reports each of them once.
apiVersion: keelson/v1
kind: Cluster
metadata:
  name: prod.example.test
spec:
  cloudProvider: aws
  kubernetesVersion: 1.30
  channel: stable
  networkCIDR: 172.20.0.0/16
  podCIDR: 172.20.128.0/17
  kubernetesApiAccess: [203.0.113.7]
  sshAccess: 203.0.113.0/24
  karpenter: {enabled: true}
  kubeAPIServer:
    bindAdress: $NODE_IP_ADDRESS
  kubeScheduler:
    extraArgs:
      --v: 2
  kubelet:
    anonymousAuth: true
    maxPod: 50
  etcdClusters:
    - name: main
      etcdMembers:
        - {name: a, instanceGroup: master-a}
        - {name: b, instanceGroup: master-b}
  subnets:
    - {name: public-a, type: Public, zone: us-east-1a, cidr: 172.20.32.0/19}
    - {name: private-b, type: Private, zone: us-east-1b, cidr: 172.20.48.0/20}
---
apiVersion: keelson/v1
kind: InstanceGroup
metadata: {name: master-a}
spec: {role: Master, subnets: [public-a], maxSize: 3}
---
apiVersion: keelson/v1
kind: InstanceGroup
metadata: {name: master-b}
spec: {role: control-plane, subnets: [private-b], scaling: 60}
---
apiVersion: keelson/v1
kind: InstanceGroup
metadata: {name: workers}
spec:
  role: Node
  minSize: 5
  maxSize: 3
  taints: [dedicated=gpu]
  hosts: [{name: w1, address: 192.0.2.1}]
