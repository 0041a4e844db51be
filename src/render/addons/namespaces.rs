//! What `helm install` does about namespaces and `helm template` does not.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::part::{Part, is_hook};

const ALWAYS_THERE: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

/// Kubernetes' own kinds that have no namespace. The API drops one that is given to any other such kind.
const CLUSTER_SCOPED: &str = "APIService CSIDriver ClusterRole ClusterRoleBinding CustomResourceDefinition DeviceClass \
    FlowSchema IngressClass MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration \
    Namespace PersistentVolume PriorityClass PriorityLevelConfiguration RuntimeClass StorageClass \
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttributesClass";

/// Puts a chart's objects in its namespace, and adds that namespace unless an add-on has it.
pub fn complete(parts: &mut [Part]) {
    let texts = |is_wanted: fn(&Value) -> bool, pointer: &str| -> BTreeSet<String> {
        let wanted = parts.iter().flat_map(|part| &part.objects).filter(|object| is_wanted(object));
        wanted.filter_map(|object| Some(object.pointer(pointer)?.as_str()?.to_owned())).collect()
    };
    let mut unscoped = texts(|object| object["spec"]["scope"] == "Cluster", "/spec/names/kind");
    unscoped.extend(CLUSTER_SCOPED.split_whitespace().map(String::from));
    let mut made = texts(|object| object["kind"] == "Namespace" && !is_hook(object), "/metadata/name");
    made.extend(ALWAYS_THERE.map(String::from));

    for Part { release, expansion, objects, .. } in parts {
        let Some(namespace) = release.as_ref().filter(|_| expansion.is_some()).map(|it| &it.chart.namespace) else {
            continue;
        };
        for object in objects.iter_mut() {
            let is_scoped = object["kind"].as_str().is_some_and(|kind| !unscoped.contains(kind));
            if is_scoped && object["metadata"]["namespace"].as_str().is_none_or(str::is_empty) {
                object["metadata"]["namespace"] = json!(namespace);
            }
        }
        if made.insert(namespace.clone()) {
            objects.insert(0, json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}));
        }
    }
}
