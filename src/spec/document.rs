//! The kinds of document that keelson reads, and the head of one that it writes.

use crate::diagnostics::{Diagnostics, Origin};
use crate::model::Role;
use crate::spelling::nearest;
use crate::yaml::{Node, Value};

pub const API_VERSION: &str = "keelson/v1";
const OWN: &[&str] = &[API_VERSION, "kops.k8s.io/v1alpha2", "kops/v1alpha2"];
const KUBEADM: &[&str] =
    &["kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta3", "kubeadm.k8s.io/v1beta2", "kubeadm.k8s.io/v1beta1"];
pub const SCHEDULER: &[&str] =
    &["kubescheduler.config.k8s.io/v1", "kubescheduler.config.k8s.io/v1beta3", "kubescheduler.config.k8s.io/v1beta2"];

/// Each kind of document, with the API versions in which it is read.
const KINDS: [(&str, &[&str]); 12] = [
    ("Cluster", OWN),
    ("InstanceGroup", OWN),
    ("SSHCredential", OWN),
    ("ClusterConfiguration", KUBEADM),
    ("InitConfiguration", KUBEADM),
    ("JoinConfiguration", KUBEADM),
    ("ClusterStatus", KUBEADM),
    ("ResetConfiguration", KUBEADM),
    ("UpgradeConfiguration", KUBEADM),
    ("KubeletConfiguration", &["kubelet.config.k8s.io/v1beta1"]),
    ("KubeProxyConfiguration", &["kubeproxy.config.k8s.io/v1alpha1"]),
    ("KubeSchedulerConfiguration", SCHEDULER),
];

/// An InstanceGroup with nothing but a name and a role.
pub fn bare_group(origin: &Origin, name: &str, role: Role) -> Node {
    let mut group = bare_document(origin, "InstanceGroup", Node::string(origin, name));
    group.set("spec.role", Node::string(origin, role.name()));
    group
}

pub fn bare_document(origin: &Origin, kind: &str, name: Node) -> Node {
    let mut document =
        Node::map(origin, [("apiVersion", Node::string(origin, API_VERSION)), ("kind", Node::string(origin, kind))]);
    document.set("metadata.name", name);
    document
}

/// Empty if the document has none.
pub fn name_of(document: &Node) -> &str {
    document.text_at("metadata.name").unwrap_or_default()
}

/// JSON has no `---`, so several documents come as an array or as a `List`.
pub fn unwrap_list(mut document: Node) -> Vec<Node> {
    if document.text_at("kind") == Some("List")
        && let Some(items) = document.take("items")
    {
        document = items;
    }
    match document.value {
        Value::List(items) => items.into_iter().filter(|item| !item.is_null()).collect(),
        _ => vec![document],
    }
}

pub fn as_keelson(mut document: Node) -> Node {
    if document.text_at("apiVersion") != Some(API_VERSION) {
        // This counts changes in kops's store, not in keelson's.
        document.take("metadata.generation");
        document.set("apiVersion", Node::string(document.origin_of("apiVersion"), API_VERSION));
    }
    document
}

pub fn kind_of(document: &Node, found: &mut Diagnostics) -> Option<&'static str> {
    let (Some(kind), Some(version)) = (document.text_at("kind"), document.text_at("apiVersion")) else {
        let fix = format!("start it with `apiVersion: {API_VERSION}` and `kind: Cluster` or `kind: InstanceGroup`");
        found.error(&document.origin, "this document lacks `apiVersion` or `kind`", fix);
        return None;
    };
    let Some((known, versions)) = KINDS.into_iter().find(|(known, _)| *known == kind) else {
        let fix = match nearest(kind, KINDS.map(|(known, _)| known)) {
            Some(name) => format!("did you mean `{name}`?"),
            _ => "use Cluster or InstanceGroup; manifests to apply belong in `addons`".to_owned(),
        };
        found.error(document.origin_of("kind"), format!("unknown kind `{kind}`"), fix);
        return None;
    };
    if !versions.contains(&version) {
        let message = format!("keelson does not read a {kind} of version `{version}`");
        found.error(document.origin_of("apiVersion"), message, format!("use {}", versions.join(", or ")));
        return None;
    }
    Some(known)
}
