//! The labels, taints and ConfigMaps that add-ons and agents agree on.

/// On a new worker until other machines can reach its pods. The prefix tells Cluster Autoscaler to wait for it too.
pub const ROUTES_TAINT: &str = "startup-taint.cluster-autoscaler.kubernetes.io/keelson-pod-routes";
/// On every applied object, with its add-on's name.
pub const ADDON_LABEL: &str = "keelson.io/addon";
pub const API_SERVER_LABEL: &str = "node-role.kubernetes.io/api-server";
pub const CONTROL_PLANE_LABEL: &str = "node-role.kubernetes.io/control-plane";
pub const WORKER_LABEL: &str = "node-role.kubernetes.io/node";

/// In `kube-system`. Holds the cluster's `id`, which the manifests cannot know when they are rendered.
pub const CLUSTER_CONFIG_MAP: &str = "keelson-cluster";
/// In `kube-system`. Its `failures` has a line for each object that could not be applied.
pub const STATUS_CONFIG_MAP: &str = "keelson-addons";
/// In `kube-system`. Lists the machines for the agents.
pub const DIRECTORY_CONFIG_MAP: &str = "keelson-machines";

/// On a chart's hook, with the events at which it runs. helm's own annotation is not read, since it also comes with
/// manifests that were made by `helm template` and are plain objects.
pub const HOOK_ANNOTATION: &str = "keelson.io/hook";
/// The audience of the tokens for which AWS gives credentials, as in kops.
pub const AWS_AUDIENCE: &str = "amazonaws.com";
