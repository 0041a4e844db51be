//! The Cluster document.

use super::prelude::*;
use super::{components, kubelet, machine, network};

pub const DOCUMENT: Tables = &[TYPE, &[
    field("metadata", Object(&[METADATA, machine::METADATA]), "The cluster's `name`.").required(),
    field("spec", Object(&[CORE, network::CLUSTER, AWS, machine::SHARED, MASTERS, ADDONS, KOPS_ONLY]), "The cluster's settings.").required(),
]];

pub const SSH_CREDENTIAL: Tables = &[TYPE, &[
    no_effect("metadata", "the key belongs to the Cluster beside it"),
    field("spec", Object(&[&[becomes("publicKey", Formatted(&PUBLIC_KEY), "sshPublicKey")]]), "The `publicKey`.").required(),
]];

const METADATA: &[Field] = &[field("name", Formatted(&CLUSTER_NAME), "A DNS name of at most 150 characters.").required()];

const CORE: &[Field] = &[
    field("cloudProvider", Choice(&["aws", "none"]), "`aws`, or `none` for machines that keelson does not create.").required(),
    field("kubernetesVersion", Formatted(&KUBERNETES_VERSION), "A full version, such as 1.34.3.").required(),
    field("controlPlaneEndpoint", Formatted(&ENDPOINT), "Where hosts reach the API. With one Master it defaults to that host.").hosts(),
    field("additionalSans", List(&Formatted(&SAN)), "More names and addresses for the API's certificate."),
    renamed("additionalSANs", "additionalSans"),
    field("exposeMetrics", Bool, "Serves the metrics of etcd, controller-manager, scheduler and kube-proxy on the node's address."),
    field("encryptionConfig", Bool, "Encrypts Secrets in etcd, with a key that keelson makes and stores with the CAs."),
    field("deletionProtection", Bool, "Makes `delete cluster` refuse."),
    field("kubeAPIServer", Object(components::API_SERVER), ""),
    field("kubeControllerManager", Object(components::CONTROLLER_MANAGER), ""),
    field("kubeScheduler", Object(components::SCHEDULER), ""),
    field("kubeProxy", Object(kubelet::KUBE_PROXY), ""),
    field("etcdClusters", List(&Object(&[ETCD_CLUSTER, components::POD, components::RESOURCES])), "Default: `main`, with a member on each Master."),
    field("externalEtcd", Object(&[EXTERNAL_ETCD]), "An etcd that keelson does not run."),
    field("assets", Object(&[&[
        field("containerRegistry", Formatted(&IMAGE), "Replaces `registry.k8s.io` in image names."),
        renamed("containerProxy", "containerRegistry"),
        field("fileRepository", Formatted(&URL), "Replaces the scheme and host of upstream download URLs."),
    ]]), "Mirrors, for air-gapped networks."),
    field("authorization", Object(&[&[
        field("rbac", EMPTY, "Node and RBAC authorisation, which is always on."),
        unsupported("alwaysAllow", "grant what is needed with RBAC"),
    ]]), ""),
    field("authentication", Object(&[&[
        unsupported("aws", "run aws-iam-authenticator through `addons`, and set `kubeAPIServer.authenticationTokenWebhookConfigFile`"),
        unsupported("kopeio", "use the `kubeAPIServer.oidc…` fields"),
    ]]), ""),
    only("containerRuntime", &["containerd"], "it is the one runtime that keelson installs"),
];

const MASTERS: &[Field] = &[
    field("masterKubelet", Object(kubelet::KUBELET), "Overrides `kubelet` on Masters and APIServers."),
    renamed("controlPlaneKubelet", "masterKubelet"),
];

const ETCD_CLUSTER: &[Field] = &[
    only("name", &["main", "events"], "keelson runs etcd for the API server alone").required().essential(),
    field("version", Formatted(&VERSION), "Default: the one in the tag of `image`, or the one that goes with the Kubernetes version."),
    field("dataDir", FILE, "Where the member's data lies on the host.").hosts(),
    field("etcdMembers", List(&Object(&[ETCD_MEMBER])), "One for each Master group. Default: named after the groups.").aws(),
    renamed("members", "etcdMembers"),
    field("heartbeatInterval", TIME, "Sets `--heartbeat-interval`."),
    field("leaderElectionTimeout", TIME, "Sets `--election-timeout`."),
    only("enableEtcdTLS", &["true"], "etcd always uses mutual TLS"),
    only("enableTLSAuth", &["true"], "etcd always uses mutual TLS"),
    no_effect("provider", "keelson's agent manages etcd"),
    field("backups", Object(&[&[
        field("enabled", Bool, "Default: true for `main`, and for `events` if any of its backup fields is set."),
        field("interval", Formatted(&BACKUP_INTERVAL), "Between snapshots. Default: 15m."),
        field("retention", Formatted(&RETENTION), "How long snapshots are kept, thinned with age. Default: 90d."),
        field("backupStore", Formatted(&LOCATION), "`s3://BUCKET/PREFIX`, or on hosts `file:///FOLDER`. Default: the cluster's store, or /var/lib/keelson/backups."),
    ]]), "Snapshots, and the changes between them."),
    field("manager", Object(&[&[
        no_effect("image", "there is no etcd-manager"),
        no_effect("logLevel", "there is no etcd-manager"),
        no_effect("discoveryPollInterval", "there is no etcd-manager"),
        unsupported("env", "move etcd's own variables to the etcd cluster's `env`"),
        field("backupInterval", Formatted(&BACKUP_INTERVAL), "Means `backups.interval`."),
        field("backupRetentionDays", Number(1, 36500), "Means `backups.retention`, in days."),
        unsupported("listenMetricsURLs", "set `exposeMetrics: true`"),
        unsupported("listenClientHTTPURLs", "put `listen-client-http-urls` in `extraArgs`"),
    ]]), ""),
];

const ETCD_MEMBER: &[Field] = &[
    field("name", Formatted(&DNS_LABEL), "The member's name, which cannot change later.").required(),
    field("instanceGroup", Text, "The Master group that runs it.").required(),
    field("volumeSize", VOLUME_SIZE, "In GiB. Default: 20."),
    field("volumeType", VOLUME_TYPE, "Default: gp3."),
    field("volumeIops", COUNT, "For gp3, io1 and io2."),
    renamed("volumeIOPS", "volumeIops"),
    field("volumeThroughput", COUNT, "In MiB/s, for gp3."),
    field("kmsKeyId", Formatted(&WORD), "The KMS key of the volume."),
    renamed("kmsKeyID", "kmsKeyId"),
    only("encryptedVolume", &["true"], ENCRYPTED),
];

pub const EXTERNAL_ETCD: &[Field] = &[
    field("endpoints", List(&Formatted(&URL)), "The members' client URLs.").required(),
    field("caFile", FILE, "A file on each machine with an API server."),
    field("certFile", FILE, "The API server's client certificate."),
    field("keyFile", FILE, "That certificate's key."),
];

const AWS: &[Field] = &[
    field("sshKeyName", Text, "An existing EC2 key pair. Empty: none.").aws(),
    field("sshPublicKey", Formatted(&PUBLIC_KEY), "An OpenSSH public key to import.").aws(),
    field("cloudLabels", TAGS, "Tags for every resource.").aws(),
    field("additionalPolicies", Map(&ROLE, &Either(&[Text, List(&Any)])), "More IAM statements for each role: a list, or JSON text. Not for groups with `iam.profile`.").aws(),
    field("externalPolicies", Map(&ROLE, &List(&Formatted(&ARN))), "Managed policies to attach to each role. Not for groups with `iam.profile`.").aws(),
    field("iam", Object(&[&[
        field("allowContainerRegistry", Bool, "Lets machines read from ECR. Not for groups with `iam.profile`."),
        field("permissionsBoundary", Formatted(&ARN), "For every IAM role that keelson makes, and so not for groups with `iam.profile`."),
        only("legacy", &["false"], "IAM roles have least privilege; add to that with `additionalPolicies`"),
        only("useServiceAccountExternalPermissions", &["false"], "add-ons that call AWS run on Masters, with their role"),
        unsupported("serviceAccountExternalPermissions", "make the service accounts' IAM roles yourself"),
    ]]), "").aws(),
];

const ADDONS: &[Field] = &[
    field("addons", List(&Object(&[&[
        field("name", Formatted(&DNS_LABEL), "Default: made from the file's name."),
        field("manifest", Text, "A file, relative to the spec, or the manifests themselves as text.").required(),
    ]])), "Manifests to apply, such as a CNI."),
    field("kubeDNS", Object(&[&[
        field("enabled", Bool, "Default: true."),
        field("coreDNSImage", Formatted(&IMAGE), "In place of the image that goes with the Kubernetes version."),
        only("provider", &["CoreDNS"], "it is the one DNS server that keelson installs"),
        unsupported("replicas", PATCH_COREDNS),
        unsupported("tolerations", PATCH_COREDNS),
        unsupported("affinity", PATCH_COREDNS),
        unsupported("podAnnotations", PATCH_COREDNS),
        unsupported("cpuRequest", PATCH_COREDNS),
        unsupported("memoryRequest", PATCH_COREDNS),
        unsupported("memoryLimit", PATCH_COREDNS),
        unsupported("externalCoreFile", OWN_COREDNS),
        unsupported("stubDomains", OWN_COREDNS),
        unsupported("upstreamNameservers", OWN_COREDNS),
        unsupported("serverIP", "remove it; DNS has the tenth address of the Service range"),
        unsupported("nodeLocalDNS", AS_ADDON),
        unsupported("cpaImage", "install a DNS autoscaler through `addons`"),
        no_effect("image", "it was for kube-dns"),
        no_effect("cacheMaxSize", "it was for kube-dns"),
        no_effect("cacheMaxConcurrent", "it was for kube-dns"),
    ]]), ""),
    renamed("kubeDNS.domain", "clusterDNSDomain"),
    field("cloudControllerManager", Object(&[&[
        field("enabled", Bool, "Default: true. Without it, something else must initialise the nodes."),
        field("image", Formatted(&IMAGE), "In place of the image that goes with the Kubernetes version."),
        only("cloudProvider", &["aws"], "it is the one cloud that keelson knows"),
        only("configureCloudRoutes", &["false"], "the Masters' agents write the pod routes"),
        only("useServiceAccountCredentials", &["true"], "each controller has its own credentials"),
        unsupported("logLevel", OWN_CONTROLLER),
        unsupported("clusterName", OWN_CONTROLLER),
        unsupported("clusterCIDR", OWN_CONTROLLER),
        unsupported("allocateNodeCIDRs", OWN_CONTROLLER),
        unsupported("controllers", OWN_CONTROLLER),
        unsupported("leaderElection", OWN_CONTROLLER),
        unsupported("cpuRequest", OWN_CONTROLLER),
        unsupported("concurrentNodeSyncs", OWN_CONTROLLER),
        unsupported("nodeStatusUpdateFrequency", OWN_CONTROLLER),
    ]]), "").aws(),
    field("cloudConfig", Object(&[&[
        field("awsEBSCSIDriver", Object(&[&[
            field("enabled", Bool, "Default: true."),
            field("managed", Bool, "`false` leaves the driver to you, as `enabled: false` does."),
            field("image", Formatted(&IMAGE), "In place of the driver's default image. Its sidecars keep theirs."),
            only("hostNetwork", &["true"], "the driver's controller runs in the Masters' network"),
            unsupported("version", OWN_DRIVER),
            unsupported("volumeAttachLimit", OWN_DRIVER),
            unsupported("podAnnotations", OWN_DRIVER),
            unsupported("kubeAPIQPS", OWN_DRIVER),
            unsupported("kubeAPIBurst", OWN_DRIVER),
        ]]), ""),
        only("manageStorageClasses", &["true"], "the driver comes with its storage class"),
        unsupported("disableSecurityGroupIngress", OWN_CONTROLLER),
        unsupported("elbSecurityGroup", OWN_CONTROLLER),
        unsupported("nodeIPFamilies", OWN_CONTROLLER),
    ]]), "").aws(),
    unsupported("awsLoadBalancerController", AS_ADDON),
    unsupported("certManager", AS_ADDON),
    unsupported("clusterAutoscaler", "install it through `addons`, or give the groups `scaling`"),
    unsupported("externalDns", AS_ADDON),
    unsupported("karpenter", AS_ADDON),
    unsupported("metricsServer", AS_ADDON),
    unsupported("nodeProblemDetector", AS_ADDON),
    unsupported("nodeTerminationHandler", AS_ADDON),
    unsupported("podIdentityWebhook", AS_ADDON),
    unsupported("snapshotController", AS_ADDON),
];

const PATCH_COREDNS: &str = "use a patch with the target `corednsdeployment`";
const OWN_COREDNS: &str = "set `kubeDNS.enabled: false` and bring your own CoreDNS in `addons`";
const OWN_CONTROLLER: &str = "set `cloudControllerManager.enabled: false` and bring your own in `addons`";
const OWN_DRIVER: &str = "set `enabled: false` and bring your own driver in `addons`";
const STORE: &str = "the store is chosen with --state";
const GOSSIP: &str = "machines find each other through a private zone";

const KOPS_ONLY: &[Field] = &[
    no_effect("channel", "defaults come with keelson itself"),
    no_effect("configBase", STORE),
    no_effect("configStore", STORE),
    no_effect("keyStore", STORE),
    no_effect("secretStore", STORE),
    no_effect("target", "keelson calls AWS itself and writes no Terraform"),
    no_effect("gossipConfig", GOSSIP),
    no_effect("dnsControllerGossipConfig", GOSSIP),
    no_effect("masterInternalName", "machines reach the API at a name in the cluster's private zone"),
    no_effect("docker", "machines run containerd"),
    no_effect("project", "it is for Google Cloud"),
    no_effect("nodeAuthorization", "the issuer checks each machine's identity"),
    unsupported("serviceAccountIssuerDiscovery", "publish the discovery documents yourself, and set `kubeAPIServer.serviceAccountIssuer`"),
    unsupported("serviceOIDCProvider", "make the IAM OIDC provider yourself"),
    unsupported("egressProxy", "use the mirrors in `assets` and `containerd.registryMirrors`"),
    unsupported("ntp", "set up time in the image, or with `fileAssets` and `hooks`"),
    only("isolateMasters", &["false"], "for that, set `podNetworkAccess: Gateway`"),
    only("useHostCertificates", &["true"], "control-plane pods always trust the machine's certificates"),
];
