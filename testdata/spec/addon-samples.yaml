# For `scripts/test charts`: fields to put in cases/small.yaml. Together they set every field of each built-in add-on.

cilium-defaults:
  networking: {cilium: {}}
  metricsServer: &on {enabled: true}
  clusterAutoscaler: *on
  awsLoadBalancerController: *on
  externalDns: {provider: external-dns}
  nodeTerminationHandler: *on
  nodeProblemDetector: *on
  snapshotController: *on
  kubeDNS: {nodeLocalDNS: *on}

cilium-settings:
  networking:
    cilium:
      registry: mirror.example.test
      ipam: cluster-pool
      enableNodePort: true
      tunnel: geneve
      disableMasquerade: false
      metrics: [+cilium_bpf_map_pressure]
      labels: [app, team]
      agentPodAnnotations: &notes {example.test/note: "yes"}
      agentPrometheusPort: 9090
      autoDirectNodeRoutes: false
      bpfCTGlobalAnyMax: 262144
      bpfCTGlobalTCPMax: 524288
      bpfLBAlgorithm: maglev
      bpfLBMaglevTableSize: 16381
      bpfLBMapMax: 65536
      bpfLBSock: true
      bpfLBSockHostNSOnly: true
      bpfNATGlobalMax: 524288
      bpfNeighGlobalMax: 524288
      bpfPolicyMapMax: 16384
      chainingMode: portmap
      clusterID: 7
      clusterName: mesh
      cniExclusive: false
      cpuRequest: 25m
      debug: true
      disableEndpointCRD: false
      enableBPFMasquerade: true
      enableEncryption: true
      enableEndpointHealthChecking: false
      enableHostFirewall: true
      enableL7Proxy: true
      enableLocalRedirectPolicy: true
      enablePolicy: always
      enablePrometheusMetrics: true
      enableServiceTopology: true
      encryptionType: wireguard
      extraConfig: {enable-unreachable-routes: "true"}
      identityChangeGracePeriod: 5s
      memoryRequest: 128Mi
      monitorAggregation: low
      nodeEncryption: true
      operatorPodAnnotations: *notes
      preallocateBPFMaps: true
      toFqdnsDnsRejectResponseCode: nameError
      hubble: {enabled: true, metrics: [drop, dns]}
      ingress:
        enabled: true
        enforceHttps: false
        enableSecretsSync: false
        defaultLoadBalancerMode: shared
        sharedLoadBalancerServiceName: ingress
        loadBalancerAnnotationPrefixes: service.beta.kubernetes.io example.test
      gatewayAPI: {enabled: false, enableSecretsSync: false}

cilium-eni:
  networking: {cilium: {ipam: eni}}
  kubeProxy: {enabled: false}
  nodeTerminationHandler: {enableSQSTerminationDraining: false}

calico-defaults:
  networking: {calico: {}}

calico-settings:
  egressProxy: {httpProxy: {host: proxy.example.test, port: 3128}}
  podNetworkAccess: Gateway
  networking:
    calico:
      registry: mirror.example.test
      encapsulationMode: vxlan
      ipipMode: Never
      vxlanMode: Always
      crossSubnet: true
      awsSrcDstCheck: DoNothing
      allowIPForwarding: true
      bpfEnabled: true
      cpuRequest: 100m
      ipv4AutoDetectionMethod: interface=ens.*
      nftablesMode: Disabled
      prometheusMetricsEnabled: true
      prometheusMetricsPort: 9191
      typhaPrometheusMetricsEnabled: true
      typhaPrometheusMetricsPort: 9193
      mtu: 8951
      bpfExternalServiceMode: DSR
      bpfKubeProxyIptablesCleanupEnabled: true
      bpfLogLevel: Info
      chainInsertMode: Append
      iptablesBackend: NFT
      logSeverityScreen: Warning
      prometheusGoMetricsEnabled: false
      prometheusProcessMetricsEnabled: false
      wireguardEnabled: true

flannel:
  networking: {flannel: {iptablesResyncSeconds: 30}}
  metricsServer: {enabled: true, insecure: true}
  clusterAutoscaler: {enabled: true, expander: priority}

own-roles:
  serviceAccountIssuerDiscovery: {discoveryStore: "s3://state/discovery", enableAWSOIDCProvider: true}
  iam: {useServiceAccountExternalPermissions: true, serviceAccountExternalPermissions: [{name: a, namespace: b}]}
  podIdentityWebhook: {enabled: true, replicas: 3}
  networking:
    amazonvpc:
      imageName: mirror.example.test/cni:1
      initImageName: mirror.example.test/init:1
      networkPolicyAgentImage: mirror.example.test/agent:1
      env: [{name: ENABLE_PREFIX_DELEGATION, value: "true"}]
  certManager:
    enabled: true
    image: mirror.example.test/controller:1
    defaultIssuer: company
    nameservers: [192.0.2.53]
    hostedZoneIDs: [Z123]
    featureGates: {ServerSideApply: true}
  metricsServer: {enabled: true, image: mirror.example.test/metrics-server:1}
  clusterAutoscaler:
    enabled: true
    image: mirror.example.test/autoscaler:1
    createPriorityExpanderConfig: true
    customPriorityExpanderConfig: {"10": [.*]}
    cpuRequest: 50m
    memoryRequest: 200Mi
    podAnnotations: *notes
    awsUseStaticInstanceList: true
    balanceSimilarNodeGroups: true
    cordonNodeBeforeTerminating: false
    emitPerNodegroupMetrics: true
    expander: priority
    ignoreDaemonSetsUtilization: true
    maxNodeProvisionTime: 10m
    newPodScaleUpDelay: 5s
    scaleDownDelayAfterAdd: 5m
    scaleDownUnneededTime: 5m
    scaleDownUnreadyTime: 5m
    scaleDownUtilizationThreshold: "0.4"
    skipNodesWithCustomControllerPods: false
    skipNodesWithLocalStorage: false
    skipNodesWithSystemPods: false
  awsLoadBalancerController:
    enabled: true
    version: v3.5.0
    enableWAF: true
    enableWAFv2: true
    enableShield: true
    cpuRequest: 50m
    cpuLimit: 100m
    memoryRequest: 100Mi
    memoryLimit: 200Mi
  externalDns: {provider: external-dns, disable: false, watchIngress: false, watchNamespace: shop, priorityClassName: system-cluster-critical}
  nodeTerminationHandler:
    managedASGTag: drained
    excludeFromLoadBalancers: false
    cpuRequest: 25m
    memoryRequest: 32Mi
    memoryLimit: 64Mi
    version: v1.25.6
    deleteSQSMsgIfNodeNotFound: true
    enableOutOfServiceTaint: true
    enableRebalanceDraining: true
    enableRebalanceMonitoring: true
    enableScheduledEventDraining: true
    enableSpotInterruptionDraining: true
    podTerminationGracePeriod: 30
    prometheusEnable: true
    taintNode: true
    webhookTemplate: '{"text": "{{ .NodeName }}"}'
    webhookURL: https://chat.example.test/hook
  snapshotController: {enabled: true, installDefaultClass: true}
  nodeProblemDetector: {enabled: true, image: mirror.example.test/detector:1, cpuRequest: 10m, cpuLimit: 20m, memoryRequest: 10Mi, memoryLimit: 20Mi}
  kubeDNS:
    replicas: 3
    podAnnotations: *notes
    stubDomains: {corp.example.test: [192.0.2.53]}
    upstreamNameservers: [192.0.2.54]
    nodeLocalDNS: {enabled: true, localIP: 169.254.20.11, podAnnotations: *notes}
  cloudControllerManager: {logLevel: 4, cpuRequest: 200m}
  cloudConfig: {disableSecurityGroupIngress: true, awsEBSCSIDriver: {volumeAttachLimit: 20, podAnnotations: *notes}}
