//! kubeadm's documents, v1beta1 to v1beta4. A field of any of these versions is read in all of them.

use super::cluster::EXTERNAL_ETCD;
use super::components::{ENV, EXTRA_ARGS, VOLUMES};
use crate::schema::prelude::*;

const KUBEADM_RUN_ONLY: &str = "it configures a run of kubeadm, not the cluster";
const BUNDLES: &str = "hosts join with the bundle from `keelson export node`";
const OWN_PKI: &str = "remove it; keelson chooses its certificates' keys and lifetimes";
const ETCD_NAMES: &str = "remove it; etcd's certificates cover each host's name and address";

pub const CLUSTER: Tables = &[TYPE, &[
    field("clusterName", Formatted(&CLUSTER_NAME), "Becomes `metadata.name`. Default: kubernetes."),
    Field { doc: "A full version, such as 1.34.3, unless --kubernetes-version gives it.", ..becomes("kubernetesVersion", Formatted(&KUBERNETES_VERSION), "kubernetesVersion").required() },
    becomes("controlPlaneEndpoint", Formatted(&ENDPOINT), "controlPlaneEndpoint"),
    field("imageRepository", Formatted(&IMAGE), "Becomes `assets.containerRegistry`."),
    field("networking", Object(&[&[
        becomes("podSubnet", Formatted(&RANGES), "podCIDR"),
        becomes("serviceSubnet", Formatted(&RANGES), "serviceClusterIPRange"),
        becomes("dnsDomain", Formatted(&DNS_NAME), "clusterDNSDomain"),
    ]]), ""),
    field("apiServer", Object(&[&[
        becomes("certSANs", List(&Formatted(&SAN)), "additionalSans"),
        becomes("extraArgs", EXTRA_ARGS, "kubeAPIServer.extraArgs"),
        becomes("extraEnvs", ENV, "kubeAPIServer.env"),
        becomes("extraVolumes", VOLUMES, "kubeAPIServer.extraVolumes"),
        no_effect("timeoutForControlPlane", KUBEADM_RUN_ONLY),
    ]]), ""),
    field("controllerManager", Object(&[&[
        becomes("extraArgs", EXTRA_ARGS, "kubeControllerManager.extraArgs"),
        becomes("extraEnvs", ENV, "kubeControllerManager.env"),
        becomes("extraVolumes", VOLUMES, "kubeControllerManager.extraVolumes"),
    ]]), ""),
    field("scheduler", Object(&[&[
        becomes("extraArgs", EXTRA_ARGS, "kubeScheduler.extraArgs"),
        becomes("extraEnvs", ENV, "kubeScheduler.env"),
        becomes("extraVolumes", VOLUMES, "kubeScheduler.extraVolumes"),
    ]]), ""),
    field("etcd", Object(&[&[
        field("local", Object(&[IMAGE_PARTS, &[
            field("dataDir", FILE, "Becomes `dataDir` of the etcd cluster `main`."),
            field("extraArgs", EXTRA_ARGS, "Becomes its `extraArgs`."),
            field("extraEnvs", ENV, "Becomes its `env`."),
            unsupported("serverCertSANs", ETCD_NAMES),
            unsupported("peerCertSANs", ETCD_NAMES),
        ]]), ""),
        becomes("external", Object(&[EXTERNAL_ETCD]), "externalEtcd"),
    ]]), ""),
    field("dns", Object(&[IMAGE_PARTS, &[
        field("disabled", Bool, "Becomes `kubeDNS.enabled`."),
        only("type", &["CoreDNS"], "it is the one DNS server that keelson installs"),
    ]]), ""),
    field("proxy", Object(&[&[field("disabled", Bool, "Becomes `kubeProxy.enabled`.")]]), ""),
    only("certificatesDir", &["/etc/kubernetes/pki"], "keelson keeps certificates there"),
    only("useHyperKubeImage", &["false"], "Kubernetes no longer publishes that image"),
    kubeadm_default("encryptionAlgorithm", &["RSA-2048"]),
    kubeadm_default("certificateValidityPeriod", &["8760h0m0s", "8760h"]),
    kubeadm_default("caCertificateValidityPeriod", &["87600h0m0s", "87600h"]),
    field("featureGates", Object(&[&[
        no_effect("ControlPlaneKubeletLocalMode", "a Master's kubelet always uses its own API server"),
        no_effect("EtcdLearnerMode", KUBEADM_RUN_ONLY),
        no_effect("NodeLocalCRISocket", KUBEADM_RUN_ONLY),
        no_effect("UpgradeAddonsBeforeControlPlane", KUBEADM_RUN_ONLY),
        no_effect("WaitForAllControlPlaneComponents", KUBEADM_RUN_ONLY),
        no_effect("IPv6DualStack", "two ranges make a cluster dual-stack"),
        only("PublicKeysECDSA", &["false"], "keelson chooses its certificates' keys"),
        only("RootlessControlPlane", &["false"], "set a `securityContext` with a patch"),
    ]]), ""),
]];

/// `kubeadm config print` writes these values, which therefore ask for nothing.
const fn kubeadm_default(name: &'static str, values: &'static [&'static str]) -> Field {
    Field { shape: Choice(values), ..unsupported(name, OWN_PKI) }
}

const IMAGE_PARTS: &[Field] = &[
    field("imageRepository", Formatted(&IMAGE), "With `imageTag`, becomes the image's name."),
    field("imageTag", Formatted(&IMAGE), "The image's tag."),
];

const API_ENDPOINT: Shape = Object(&[&[
    field("advertiseAddress", Formatted(&BIND_ADDRESS), "Becomes the host's address, unless --node is given."),
    field("bindPort", PORT, "Becomes `kubeAPIServer.securePort`."),
]]);

const NODE: &[Field] = &[
    field("nodeRegistration", Object(&[&[
        field("name", Formatted(&NODE_NAME), "Becomes the host's name, unless --node is given."),
        field("kubeletExtraArgs", EXTRA_ARGS, "Becomes the group's `kubelet.extraArgs`; `node-ip` gives a worker's address."),
        field("taints", List(&Object(&[&[
            field("key", Formatted(&LABEL_KEY), "The taint's key.").required(),
            field("value", Formatted(&LABEL_VALUE), "Its value."),
            field("effect", Choice(&["NoSchedule", "PreferNoSchedule", "NoExecute"]), "Its effect.").required(),
        ]])), "Becomes the group's `taints`."),
        only("criSocket", &[
            "unix:///run/containerd/containerd.sock", "unix:///var/run/containerd/containerd.sock",
            "/run/containerd/containerd.sock", "/var/run/containerd/containerd.sock",
        ], "hosts run containerd"),
        no_effect("ignorePreflightErrors", KUBEADM_RUN_ONLY),
        no_effect("imagePullPolicy", KUBEADM_RUN_ONLY),
        no_effect("imagePullSerial", KUBEADM_RUN_ONLY),
    ]]), ""),
    field("patches", Object(&[&[field("directory", Text, "A path on the host: pass a copy of it as --patches.")]]), ""),
    field("skipPhases", TEXTS, "`addon/kube-proxy` and `addon/coredns` switch those off. Other phases but `preflight` are unsupported."),
    no_effect("timeouts", KUBEADM_RUN_ONLY),
    no_effect("dryRun", KUBEADM_RUN_ONLY),
];

pub const INIT: Tables = &[TYPE, NODE, &[
    field("localAPIEndpoint", API_ENDPOINT, ""),
    no_effect("bootstrapTokens", BUNDLES),
    no_effect("certificateKey", BUNDLES),
]];

pub const JOIN: Tables = &[TYPE, NODE, &[
    field("controlPlane", Object(&[&[
        field("localAPIEndpoint", API_ENDPOINT, ""),
        no_effect("certificateKey", BUNDLES),
    ]]), "Makes the host a Master."),
    no_effect("discovery", BUNDLES),
    no_effect("caCertPath", BUNDLES),
]];
