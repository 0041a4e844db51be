use std::collections::BTreeMap;

use crate::diagnostics::{Origin, Origins};

/// The user's settings for one static pod.
#[derive(Clone, Debug, Default)]
pub struct Component {
    /// Flags from typed fields. `bindAddress` and `bindToNodeAddress` arrive as `bind-address`, for etcd too.
    pub fields: Vec<FlagEdit>,
    /// From `extraArgs`, in the user's order; applied after `fields`.
    pub extra_args: Vec<FlagEdit>,
    pub env: Vec<EnvVar>,
    pub volumes: Vec<HostMount>,
    pub resources: Resources,
    pub image: Option<String>,
    pub image_origin: Option<Origin>,
}

impl Component {
    /// The value that the user's last edit of the flag sets, if it sets one.
    pub fn flag(&self, name: &str) -> Option<&str> {
        match &self.fields.iter().chain(&self.extra_args).rfind(|edit| edit.is_of(name))?.change {
            FlagChange::Set(value) => Some(value),
            FlagChange::Append(_) | FlagChange::Remove => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct FlagEdit {
    /// Without leading dashes.
    pub name: String,
    pub change: FlagChange,
    pub origin: Origin,
    /// Where the items of a list, or the keys of a mapping, were written.
    pub parts: Origins,
}

impl FlagEdit {
    pub fn is_of(&self, flag: &str) -> bool {
        canonical_flag(&self.name) == canonical_flag(flag)
    }
}

/// Kubernetes reads `_` in a flag's name as `-`.
pub fn canonical_flag(name: &str) -> String {
    name.replace('_', "-")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagChange {
    /// Replaces an earlier layer's value. Within one layer, a second `Set` repeats the flag.
    Set(String),
    /// Adds to the comma-separated list that the flag holds.
    Append(String),
    Remove,
}

impl FlagChange {
    /// Whether nothing is left of the flag's earlier value.
    pub fn replaces(&self) -> bool {
        !matches!(self, Self::Append(_))
    }
}

#[derive(Clone, Debug)]
pub struct EnvVar {
    pub variable: k8s_openapi::api::core::v1::EnvVar,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct HostMount {
    pub name: String,
    pub host_path: String,
    pub mount_path: String,
    pub read_only: bool,
    pub path_type: Option<String>,
    pub origin: Origin,
}

/// Kubernetes quantities by resource name.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub requests: BTreeMap<String, String>,
    pub limits: BTreeMap<String, String>,
    /// By such as `limits.memory`.
    pub origins: Origins,
}

/// The user's part of a KubeletConfiguration or KubeProxyConfiguration, merged over keelson's defaults.
#[derive(Clone, Debug, Default)]
pub struct ConfigOverlay {
    pub values: serde_json::Map<String, serde_json::Value>,
    pub origins: Origins,
}

#[derive(Clone, Debug, Default)]
pub struct Kubelet {
    pub config: ConfigOverlay,
    pub extra_args: Vec<FlagEdit>,
    /// Each pod takes an address of the instance's interfaces, so the instance's type limits their number.
    pub limits_pods_to_addresses: bool,
}

#[derive(Clone, Debug, Default)]
pub struct KubeProxy {
    pub enabled: bool,
    pub config: ConfigOverlay,
    pub extra_args: Vec<FlagEdit>,
    pub resources: Resources,
    pub image: Option<String>,
}

/// One document of a patch file, or one entry of `patches`.
#[derive(Clone, Debug)]
pub struct Patch {
    pub target: PatchTarget,
    pub kind: PatchKind,
    /// A list of operations for `Json`, otherwise an object.
    pub body: serde_json::Value,
    pub origin: Origin,
    /// For `Json`, where each operation was written.
    pub operation_origins: Vec<Origin>,
    /// For the others, where each field was.
    pub field_origins: Origins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchTarget {
    Etcd,
    ApiServer,
    ControllerManager,
    Scheduler,
    KubeletConfiguration,
    CoreDnsDeployment,
}

impl PatchTarget {
    pub const ALL: [Self; 6] = [
        Self::Etcd,
        Self::ApiServer,
        Self::ControllerManager,
        Self::Scheduler,
        Self::KubeletConfiguration,
        Self::CoreDnsDeployment,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
            Self::KubeletConfiguration => "kubeletconfiguration",
            Self::CoreDnsDeployment => "corednsdeployment",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind {
    Strategic,
    Merge,
    Json,
}
