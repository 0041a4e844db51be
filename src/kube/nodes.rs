//! What a roll does to Node objects and their pods. Each mark says that it is keelson's, so that only those are undone.

use anyhow::{Context, Result};
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::{Node, Pod, Taint};
use kube::ResourceExt;
use serde_json::{Value, json};

use super::{Client, status_of};
use crate::layout::ORDER_ANNOTATION;
use crate::objects::{has_taint, is_cordoned, taints};

const TAINT: &str = "keelson.io/scheduled-for-update";
/// Says whether the roll set the cordon (`roll`) or found it there (`operator`).
const CORDON: &str = "keelson.io/cordoned-by";
/// The cloud controller takes a node with this label out of Services' load balancers.
pub const NO_LOAD_BALANCERS: &str = "node.kubernetes.io/exclude-from-external-load-balancers";
const OURS: &str = "keelson";

pub fn is_tainted(node: &Node) -> bool {
    has_taint(node, TAINT)
}

pub fn is_departing(node: &Node) -> bool {
    cordoned_by(node).is_some()
}

pub fn is_called(node: &Node) -> bool {
    node.annotations().contains_key(ORDER_ANNOTATION)
}

fn cordoned_by(node: &Node) -> Option<&str> {
    node.metadata.annotations.as_ref()?.get(CORDON).map(String::as_str)
}

fn exclusion(node: &Node) -> Option<&str> {
    node.metadata.labels.as_ref()?.get(NO_LOAD_BALANCERS).map(String::as_str)
}

pub fn is_daemon(pod: &Pod) -> bool {
    pod.metadata.owner_references.iter().flatten().any(|owner| owner.kind == "DaemonSet")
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

    /// Makes the node's agent look for an order, so that no worker need poll the store.
    pub async fn call_agent(&self, name: &str) -> Result<()> {
        let patch = json!({"metadata": {"annotations": {ORDER_ANNOTATION: jiff::Timestamp::now()}}});
        self.merge("/api/v1/nodes", name, &patch).await.with_context(|| format!("cannot change node {name}"))
    }

    pub async fn unmark(&self, name: &str) -> Result<()> {
        self.change_node(name, &unmark).await
    }

    pub async fn delete_node(&self, name: &str) -> Result<()> {
        self.delete("/api/v1/nodes", name).await
    }

    /// For a Node that is deleted, so that none comes back. Left alone, they would stay in their Services for about
    /// a minute, until Kubernetes collects them.
    pub async fn delete_pods_on(&self, node: &str, is_chosen: fn(&Pod) -> bool) -> Result<()> {
        let pods = self.pods_on(node).await?;
        let deletions = pods.iter().filter(|pod| is_chosen(pod)).map(async |pod| {
            let namespace = pod.namespace().unwrap_or_default();
            self.delete(&format!("/api/v1/namespaces/{namespace}/pods"), &pod.name_any()).await
        });
        try_join_all(deletions).await.map(drop)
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
        "metadata": {"annotations": {CORDON: null, ORDER_ANNOTATION: null}, "labels": {NO_LOAD_BALANCERS: exclusion(node).filter(|&value| value != OURS)}},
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
