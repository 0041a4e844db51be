# What the drawn configurations are made of. Good and bad values are mixed, since the programs are the judges.

# Patterns of names that are never drawn.
leftOut:
  # keelson refuses more than the programs here, since these make a cluster that cannot work, or that it cannot run.
  - address|Address$|[-e]port$|Port$|^port$|-urls$|^initial-cluster$|^name$|^node-ip$|hostname-?[oO]verride
  - -range$|^cluster-cidr$|^allocate-node-cidrs$|^node-cidr-mask|node-?ipam|provider-?[iI][dD]|^node-labels$
  - ^anonymous-auth$|^apiserver-count$|^endpoint-reconciler-type$|^etcd-servers$|^force-new-cluster$|register-with
  - ^help$|^version$|^write-config-to$|^run[oO]nce$|^emulated-version$|^feature-?[gG]ates$
  # What a program makes of these depends on the machine's files, kernel or network.
  - '[fF]ile$|[dD]ir$|[pP]ath$|config$|-key$|certificate$|authority$|[eE]ndpoint$|^master$|filepath|^log-outputs$'
  - '[cC]group|^protect-?[kK]ernel|^fail-?[sS]wap|^resolv|^conntrack\.m|^containerd|^discovery|^proxy$|tlsConfig'
  - manifest$|^manifest-url$|^staticPodURL$|^container-hints$|^reserved-?[mM]emory

flags:
  bool: ["true", "False", "1", "T", "yes", "off"]
  int: &whole ["1", "10", "0x10", "1_0", "0", "-1", "1.5", "10k", "08"]
  int32: ["1", "10", "0x10", "1_0", "0", "-1", "1.5", "10k", "4294967296"]
  uint: ["100", "0x100", "1000", "0", "-1", "1Gi"]
  float: &real ["0.01", "1e-2", ".02", "5", "0", "1,5", "1%"]
  float32: *real
  duration: ["5s", "1m30s", "1.5h", "100ms", "0", "-1s", "2d", "30", "1h 5m"]
  string: [sample]
  strings: [sample, "a,b"]
  mapStringString: [sample, "a=b"]
  quantity: ["0", "1Ki", "1KB"]

fields:
  bool: [true, false, "true"]
  int32: &number [2, 10, 50, 0, -1, 1.5, "10", 4294967296]
  int: *number
  uint32: [2, -1, "2"]
  float: [0.5, 5, "0.5"]
  duration: ["5s", "1m30s", "1.5h", "0s", "-1s", "2d", 30]
  string: [sample, sample, 1.2]
  quantity: ["0", 1Ki, 1KB]
  "[]string": [[sample], sample]
  "{}string": [{sample: sample}, {cpu: 1}, sample]

# In place of those, for a flag or a field of this name.
byName:
  audit-log-format: [json, yaml]
  authorization-mode: ["Node,RBAC", "Node,Rbac", Webhook, AlwaysAllow]
  auto-compaction-mode: [periodic, revision, daily]
  auto-compaction-retention: ["8", 30m, 1d]
  containerLogMaxSize: [50Mi, 50MB]
  cpuManagerPolicy: [none, static, Static]
  detectLocalMode: [NodeCIDR, ClusterCIDR, BridgeInterface, node]
  enforceNodeAllocatable: [[pods], [none], [pods, kube-reserved], [all]]
  evictionHard: &thresholds [{memory.available: 100Mi}, {nodefs.available: 1%}, {memory.free: 1Gi}, {pid.available: 120%}]
  evictionSoft: *thresholds
  eviction-hard: [memory.available<100Mi, memory.available=100Mi]
  format: [text, json, logfmt]
  hairpinMode: [none, hairpin-veth, veth]
  kubeReserved: &reserved [{cpu: 100m, memory: 1Gi}, {memory: 1GB}, {disk: 1Gi}]
  systemReserved: *reserved
  kube-reserved: ["cpu=100m,memory=1Gi", "cpu=lots"]
  log-level: [warn, debug, verbose]
  logging-format: [text, json, logfmt]
  mode: [iptables, nftables, userspace, Webhook]
  nodePortAddresses: [[primary], [198.51.100.0/24], [198.51.100.1]]
  storage-media-type: [application/json, json]
  tls-min-version: &tls [VersionTLS12, VersionTLS13, TLS1.2, "1.2"]
  tlsMinVersion: *tls
  topologyManagerPolicy: [best-effort, restricted, strict]

# A section of the table, and the program, flag and form in which one of its names is given.
lists:
  - [admission plugins, kube-apiserver, enable-admission-plugins, "NodeRestriction,{}"]
  - [admission plugins, kube-apiserver, disable-admission-plugins, "{}"]
  - [API versions, kube-apiserver, runtime-config, "{}=true"]
  - [controllers, kube-controller-manager, controllers, "*,-{}"]
  - [cipher suites, kube-scheduler, tls-cipher-suites, "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,{}"]
  - [cipher suites, kubelet, tls-cipher-suites, "{}"]

# Settings that bear on each other. Null leaves one out.
combinations:
  - [kubelet, {imageGCHighThresholdPercent: [null, 60, 90], imageGCLowThresholdPercent: [50, 70, 85]}]
  - [kubelet, {shutdownGracePeriod: [null, 30s, 5s], shutdownGracePeriodCriticalPods: [10s, 500ms]}]
  - [kubelet, {cpuManagerPolicy: [static], kubeReserved: [null, {cpu: 500m}, {memory: 1Gi}], reservedSystemCPUs: [null, null, "0"]}]
  - [kubelet, {evictionSoft: [{memory.available: 200Mi}], evictionSoftGracePeriod: [null, {memory.available: 1m}, {pid.available: 1m}]}]
  - [kubelet, {serializeImagePulls: [null, true, false], maxParallelImagePulls: [1, 5]}]
  - [kubelet, {imageMaximumGCAge: [1m, 1h], imageMinimumGCAge: [null, 30s, 2h]}]
  - [kube-proxy, {iptables: [{minSyncPeriod: 10s}, {minSyncPeriod: 1m}, {minSyncPeriod: 10s, syncPeriod: 5s}]}]
  - [kube-scheduler, {podInitialBackoffSeconds: [2, 20], podMaxBackoffSeconds: [null, 1, 30]}]
  - [kube-scheduler, {leaderElection: [{leaseDuration: 30s}, {leaseDuration: 5s}, {retryPeriod: 9s}]}]
  - [kube-scheduler, {profiles: [
      [{schedulerName: a}, {schedulerName: a}],
      [{plugins: {score: {enabled: [{name: ImageLocality, weight: 2}]}}}],
      [{plugins: {score: {enabled: [{name: SelectorSpread}]}}}],
      [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}],
      [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: BinPack}}}]}],
      [{pluginConfig: [{name: InterPodAffinity, args: {hardWeight: 5}}]}]]}]
  - [kube-controller-manager, {leader-elect-lease-duration: [null, 8s, 60s], leader-elect-renew-deadline: [2s, 7s, 40s]}]
  - [kube-apiserver, {oidc-issuer-url: [null, "https://198.51.100.1", "http://198.51.100.1"], oidc-client-id: [null, kubernetes]}]
  - [kube-apiserver, {audit-log-path: [null, "-"], audit-log-mode: [blocking, async], audit-log-maxage: ["7", "-1"]}]
  - [etcd, {heartbeat-interval: [null, "150", "500"], election-timeout: ["400", "2500", "60000"]}]

apiVersions: [v1, v1beta1, v1alpha1, v2]

# By the API server's flag. Each is given as it is, or with one mistake.
files:
  audit-policy-file:
    apiVersion: audit.k8s.io/v1
    kind: Policy
    omitStages: [RequestReceived]
    rules:
      - {level: None, nonResourceURLs: ["/healthz*"]}
      - {level: Metadata, resources: [{group: "", resources: [secrets]}]}
  authentication-config:
    apiVersion: apiserver.config.k8s.io/v1beta1
    kind: AuthenticationConfiguration
    jwt:
      - issuer: {url: "https://198.51.100.1", audiences: [kubernetes]}
        claimMappings: {username: {claim: sub, prefix: "oidc:"}}
  authorization-config:
    apiVersion: apiserver.config.k8s.io/v1beta1
    kind: AuthorizationConfiguration
    authorizers: [{type: Node, name: node}, {type: RBAC, name: rbac}]
  admission-control-config-file:
    apiVersion: apiserver.config.k8s.io/v1
    kind: AdmissionConfiguration
    plugins:
      - name: PodSecurity
        configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          kind: PodSecurityConfiguration
          defaults: {enforce: baseline}
          exemptions: {namespaces: [kube-system]}
  encryption-provider-config:
    apiVersion: apiserver.config.k8s.io/v1
    kind: EncryptionConfiguration
    resources:
      - resources: [secrets]
        providers:
          - aescbc: {keys: [{name: first, secret: MDEyMzQ1Njc4OWFiY2RlZg==}]}
          - identity: {}
