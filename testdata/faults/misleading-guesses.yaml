# keelson check
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: prod.example.test}
spec:
  cloudProvider: aws
  kubernetesVersion: 1.34.3
  networkCIDR: 198.51.100.0/24
  kubernetesApiAccess: [203.0.113.0/24]
  subnets:
    - {name: a, type: Public, zone: us-east-1a, cidr: 198.51.100.0/25}
  additionalSecurityGroups: [sg-0123456789abcdef0]
  provider: aws
  nodePools: []
  region: us-east-1
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: master-a}
spec: {role: Master}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: workers}
spec:
  role: Node
  volumeSize: 50
  instanceType: t3.large
  instanceLifecycle: Spot
