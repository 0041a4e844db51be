//! What a roll does to Node objects and their pods. Each mark says that it is keelson's, so that only those are undone.

use anyhow::{Context, Result};
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::{Node, NodeCondition, Pod, Taint};
use kube::ResourceExt;
use serde_json::{Value, json};

use super::{Client, status_of};

const TAINT: &str = "keelson.io/scheduled-for-update";
/// Says whether the roll set the cordon (`roll`) or found it there (`operator`).
const CORDON: &str = "keelson.io/cordoned-by";
/// The cloud controller takes a node with this label out of Services' load balancers.
pub const NO_LOAD_BALANCERS: &str = "node.kubernetes.io/exclude-from-external-load-balancers";
const OURS: &str = "keelson";

pub fn taints(node: &Node) -> &[Taint] {
    node.spec.as_ref().and_then(|spec| spec.taints.as_deref()).unwrap_or_default()
}

pub fn condition<'a>(node: &'a Node, kind: &str) -> Option<&'a NodeCondition> {
    node.status.as_ref()?.conditions.as_ref()?.iter().find(|condition| condition.type_ == kind)
}

pub fn is_ready(node: &Node) -> bool {
    condition(node, "Ready").is_some_and(|ready| ready.status == "True")
}

pub fn has_taint(node: &Node, key: &str) -> bool {
    taints(node).iter().any(|taint| taint.key == key)
}

pub fn is_tainted(node: &Node) -> bool {
    has_taint(node, TAINT)
}

pub fn is_cordoned(node: &Node) -> bool {
    node.spec.as_ref().and_then(|spec| spec.unschedulable).unwrap_or_default()
}

pub fn is_departing(node: &Node) -> bool {
    cordoned_by(node).is_some()
}

fn cordoned_by(node: &Node) -> Option<&str> {
    node.metadata.annotations.as_ref()?.get(CORDON).map(String::as_str)
}

fn exclusion(node: &Node) -> Option<&str> {
    node.metadata.labels.as_ref()?.get(NO_LOAD_BALANCERS).map(String::as_str)
}

/// Static pods, DaemonSets' pods and finished pods stay where they are.
pub fn must_move(pod: &Pod) -> bool {
    let mirror =
        pod.metadata.annotations.as_ref().is_some_and(|notes| notes.contains_key("kubernetes.io/config.mirror"));
    !(mirror || is_daemon(pod) || super::has_finished(pod))
}

fn is_daemon(pod: &Pod) -> bool {
    pod.metadata.owner_references.iter().flatten().any(|owner| owner.kind == "DaemonSet")
}

pub fn tolerates_cordon(pod: &Pod) -> bool {
    pod.spec.iter().flat_map(|spec| spec.tolerations.iter().flatten()).any(|toleration| {
        matches!(toleration.key.as_deref(), None | Some("" | "node.kubernetes.io/unschedulable"))
            && matches!(toleration.effect.as_deref(), None | Some("" | "NoSchedule"))
    })
}

impl Client {
    pub async fn nodes(&self) -> Result<Vec<Node>> {
        self.list("/api/v1/nodes", None).await
    }

    pub async fn pods_on(&self, node: &str) -> Result<Vec<Pod>> {
        self.list("/api/v1/pods", Some(&format!("spec.nodeName={node}"))).await
    }

    pub async fn taint(&self, name: &str) -> Result<()> {
        self.change_node(name, &|node| {
            let mut taints = foreign_taints(node);
            taints.push(Taint { key: TAINT.into(), effect: "PreferNoSchedule".into(), ..Taint::default() });
            json!({"spec": {"taints": taints}})
        })
        .await
    }

    pub async fn cordon(&self, name: &str) -> Result<()> {
        self.change_node(name, &cordon).await
    }

    pub async fn unmark(&self, name: &str) -> Result<()> {
        self.change_node(name, &unmark).await
    }

    pub async fn delete_node(&self, name: &str) -> Result<()> {
        self.delete("/api/v1/nodes", name).await
    }

    /// For a Node that is deleted, so that none comes back. Left alone, they would stay in their Services for about
    /// a minute, until Kubernetes collects them.
    pub async fn delete_daemons_on(&self, node: &str) -> Result<()> {
        let pods = self.pods_on(node).await?;
        let deletions = pods.iter().filter(|pod| is_daemon(pod)).map(async |pod| {
            let namespace = pod.namespace().unwrap_or_default();
            self.delete(&format!("/api/v1/namespaces/{namespace}/pods"), &pod.name_any()).await
        });
        try_join_all(deletions).await.map(drop)
    }

    /// Asks the API to evict a pod. The answer is the cause of a refusal, if it refused.
    pub async fn evict(&self, namespace: &str, name: &str, uid: &str) -> Result<Option<String>> {
        let eviction = json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": name, "namespace": namespace},
            "deleteOptions": {"preconditions": {"uid": uid}},
        });
        let Err(error) = self.create(&format!("/api/v1/namespaces/{namespace}/pods/{name}/eviction"), &eviction).await
        else {
            return Ok(None);
        };
        let Some(status) = status_of(&error) else { return Err(error) };
        // A conflict means that another pod has taken the name.
        if matches!(status.code, 404 | 409) {
            return Ok(None);
        }
        let causes = status.details.iter().flat_map(|details| &details.causes);
        Ok(Some(causes.map(|cause| &cause.message).next().unwrap_or(&status.message).clone()))
    }

    /// A list of taints can only be replaced whole, so the patch names the version that it is based on.
    async fn change_node(&self, name: &str, change: &(dyn Fn(&Node) -> Value + Sync)) -> Result<()> {
        const ATTEMPTS: u32 = 5;
        let mut attempt = 1;
        loop {
            let Some(node) = self.get::<Node>("/api/v1/nodes", name).await? else { return Ok(()) };
            let mut patch = change(&node);
            patch["metadata"]["resourceVersion"] = json!(node.metadata.resource_version);
            match self.merge("/api/v1/nodes", name, &patch).await {
                Err(error) if attempt < ATTEMPTS && status_of(&error).is_some_and(|status| status.code == 409) => {
                    attempt += 1
                }
                outcome => return outcome.with_context(|| format!("cannot change node {name}")),
            }
        }
    }
}

fn foreign_taints(node: &Node) -> Vec<Taint> {
    taints(node).iter().filter(|taint| taint.key != TAINT).cloned().collect()
}

fn cordon(node: &Node) -> Value {
    let author = if is_cordoned(node) { cordoned_by(node).unwrap_or("operator") } else { "roll" };
    json!({
        "metadata": {"annotations": {CORDON: author}, "labels": {NO_LOAD_BALANCERS: exclusion(node).unwrap_or(OURS)}},
        "spec": {"unschedulable": true},
    })
}

fn unmark(node: &Node) -> Value {
    let stays_cordoned = is_cordoned(node) && cordoned_by(node) != Some("roll");
    json!({
        "metadata": {"annotations": {CORDON: null}, "labels": {NO_LOAD_BALANCERS: exclusion(node).filter(|&value| value != OURS)}},
        "spec": {"unschedulable": stays_cordoned.then_some(true), "taints": foreign_taints(node)},
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(node: &Node, change: fn(&Node) -> Value) -> Node {
        let mut value = serde_json::to_value(node).unwrap();
        json_patch::merge(&mut value, &change(node));
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn unmarking_undoes_a_cordon_and_keeps_what_the_operator_set() {
        for (labels, spec) in [
            (json!({}), json!({"taints": []})),
            (
                json!({NO_LOAD_BALANCERS: ""}),
                json!({"unschedulable": true, "taints": [{"key": "gpu", "effect": "NoSchedule"}]}),
            ),
        ] {
            let node = json!({"metadata": {"annotations": {}, "labels": labels}, "spec": spec});
            let node: Node = serde_json::from_value(node).unwrap();
            let cordoned = patched(&patched(&node, cordon), cordon);
            assert!(is_cordoned(&cordoned) && is_departing(&cordoned));
            assert_eq!(patched(&cordoned, unmark), node);
        }
    }
}
