//! What a Cluster says of every group, and an InstanceGroup of itself.

use super::kubelet;
use super::prelude::*;

pub const METADATA: &[Field] = &[
    field("generation", COUNT, "The stored spec that this was read from. `replace` refuses it once there is a newer one."),
    field("labels", Map(&LABEL_KEY, &Text), "Kept with the spec. A `kops.k8s.io/cluster` or `keelson.io/cluster` label must name this cluster."),
    field("annotations", Map(&LABEL_KEY, &Text), "Kept with the spec."),
    no_effect("creationTimestamp", "it is kops's own record"),
];

const PATCH_TARGETS: Shape =
    Choice(&["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubeletconfiguration", "corednsdeployment"]);
const ROLES: Shape = List(&Formatted(&ROLE));
const UNITS: Shape = List(&Formatted(&UNIT));
const OWN_CONTAINERD: &str = "remove it; keelson writes containerd's configuration";

pub const SHARED: &[Field] = &[
    field("kubelet", Object(kubelet::KUBELET), "A group's values override the cluster's."),
    field("containerd", Object(&[CONTAINERD]), "A group's values override the cluster's."),
    field("sysctlParameters", List(&Formatted(&SYSCTL)), "Sysctls, as `name=value`."),
    field("packages", List(&Formatted(&PACKAGE)), "Packages to install at boot."),
    field("fileAssets", List(&Object(&[&[
        field("name", Formatted(&WORD), "A group's asset replaces the cluster's of the same name."),
        field("path", FILE, "Default: /srv/kubernetes/assets/<name>."),
        field("content", Text, "Shown in rendered files and previews, unless it is recognised as a credential.").required(),
        field("isBase64", Bool, "Whether `content` is encoded."),
        field("mode", Formatted(&FILE_MODE), "In octal. Default: 0440."),
        field("roles", ROLES, "Default: all."),
    ]])), "Files to put on the machines."),
    field("hooks", List(&Object(&[&[
        field("name", Formatted(&UNIT), "A group's hook replaces the cluster's of the same name."),
        field("manifest", Text, "The lines of the unit's `[Service]` section.").required(),
        field("useRawManifest", Bool, "Takes `manifest` as the whole unit."),
        field("before", UNITS, "systemd's `Before=`."),
        field("requires", UNITS, "systemd's `Requires=`."),
        field("roles", ROLES, "Default: all."),
        only("disabled", &["false"], "to stop a unit of the image, run `systemctl mask --now` from a hook").essential(),
        unsupported("execContainer", "write a `manifest` that runs the container with `ctr`").essential(),
    ]])), "systemd units to run on the machines."),
    field("patches", List(&Object(&[&[
        field("target", PATCH_TARGETS, "What to patch, such as kube-apiserver.").required(),
        field("type", Choice(&["strategic", "merge", "json"]), "Default: strategic."),
        field("patch", Any, "The patch, or its YAML or JSON as text.").required(),
    ]])), "kubeadm-style patches. The cluster's apply first, then those of --patches, then the group's."),
    field("rollingUpdate", Object(&[&[
        field("maxSurge", Formatted(&AMOUNT), "How many extra machines a roll may start. Masters never surge."),
        field("maxUnavailable", Formatted(&AMOUNT), "How many machines a roll may take out at once. Masters always go one at a time."),
        field("drainAndTerminate", Bool, "`false` taints old machines and leaves them running."),
        field("strategy", Choice(&["Replace", "InPlace"]), "Default: Replace. InPlace changes a running machine's files, certificates and programs, and replaces it only where a change needs a new machine. Masters still go one at a time."),
    ]]), "A group's values override the cluster's.").aws(),
    only("updatePolicy", &["external"], "keelson leaves updates of the operating system to the image"),
    unsupported("warmPool", "remove it; keelson makes no warm pools"),
];

const CONTAINERD: &[Field] = &[
    field("version", Formatted(&VERSION), "In place of keelson's default."),
    field("runc", Object(&[&[
        field("version", Formatted(&VERSION), "In place of keelson's default."),
        unsupported("packages", "serve it from `assets.fileRepository`"),
    ]]), ""),
    field("skipInstall", Bool, "The image brings containerd and runc."),
    field("registryMirrors", Map(&REGISTRY, &List(&Formatted(&WORD))), "Mirrors for each registry, or for `*`."),
    field("restrictOOMScoreAdj", Bool, "For machines without CAP_SYS_RESOURCE."),
    only("logLevel", &["info"], "keelson writes containerd's configuration"),
    only("selinuxEnabled", &["false"], "keelson writes containerd's configuration"),
    only("useECRCredentialsForMirrors", &["false"], "mirrors are asked without credentials"),
    only("installCriCtl", &["false"], "install it with `packages`"),
    only("installNerdCtl", &["false"], "install it with `packages`"),
    unsupported("packages", "serve it from `assets.fileRepository`"),
    unsupported("address", OWN_CONTAINERD),
    unsupported("root", OWN_CONTAINERD),
    unsupported("state", OWN_CONTAINERD),
    unsupported("configOverride", OWN_CONTAINERD),
    unsupported("configAdditions", OWN_CONTAINERD),
    unsupported("sandboxImage", "set `assets.containerRegistry`"),
    unsupported("nri", OWN_CONTAINERD),
    unsupported("gvisor", OWN_CONTAINERD),
    unsupported("nvidiaGPU", "install NVIDIA's GPU operator through `addons`"),
];
