//! A Node's labels and taints, as a patch from what it has to what its group asks for.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use kube::ResourceExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::layout::addons::ROUTES_TAINT;
use crate::model::Taint;
use crate::objects::{has_taint, taints};

/// Remembers what was last set, so that keelson removes only its own.
const ANNOTATION: &str = "keelson.io/marks";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
}

impl Marks {
    pub fn last_set_on(node: &core::Node) -> Option<Self> {
        serde_json::from_str(node.annotations().get(ANNOTATION)?).ok()
    }
}

pub fn awaits_routes(node: &core::Node) -> bool {
    has_taint(node, ROUTES_TAINT)
}

/// A merge patch, or `None` if the Node is as it should be.
///
/// Labels are put back if they are changed. A taint is set once, when the group first asks for it: many are
/// meant to be lifted by a controller when the node is ready for work.
pub fn patch(node: &core::Node, wanted: &Marks, routed: bool) -> Option<Value> {
    let last = Marks::last_set_on(node);
    let previous = last.clone().unwrap_or_default();

    let dropped = previous.labels.keys().filter(|key| !wanted.labels.contains_key(*key)).map(|key| (key, None));
    let labels: BTreeMap<&String, Option<&String>> = dropped
        .chain(wanted.labels.iter().map(|(key, value)| (key, Some(value))))
        .filter(|(key, value)| node.labels().get(*key) != *value)
        .collect();

    let added: Vec<&Taint> = wanted.taints.iter().filter(|taint| !previous.taints.contains(taint)).collect();
    let removed = previous.taints.iter().filter(|taint| !wanted.taints.contains(taint));
    let replaced: Vec<&Taint> = removed.chain(added.iter().copied()).collect();
    let mut new_taints = taints(node).to_vec();
    new_taints.retain(|has| !replaced.iter().any(|taint| taint.key == has.key && taint.effect == has.effect));
    new_taints.retain(|has| !(routed && has.key == ROUTES_TAINT));
    new_taints.extend(added.into_iter().map(|taint| core::Taint {
        key: taint.key.clone(),
        value: taint.value.clone(),
        effect: taint.effect.clone(),
        ..core::Taint::default()
    }));

    if labels.is_empty() && new_taints == taints(node) && last.as_ref() == Some(wanted) {
        return None;
    }
    // Taints are replaced as a whole; the version keeps that from undoing somebody else's.
    Some(json!({
        "metadata": {
            "resourceVersion": node.resource_version(),
            "labels": labels,
            "annotations": {ANNOTATION: json!(wanted).to_string()},
        },
        "spec": {"taints": new_taints},
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(labels: &[&str], taints: &[&str]) -> Marks {
        Marks {
            labels: labels.iter().map(|key| (key.to_string(), "x".into())).collect(),
            taints: taints
                .iter()
                .map(|key| Taint { key: key.to_string(), value: None, effect: "NoSchedule".into() })
                .collect(),
        }
    }

    fn node(has: &Marks) -> core::Node {
        serde_json::from_value(json!({"metadata": {"labels": has.labels}, "spec": {"taints": has.taints}})).unwrap()
    }

    /// Applies the patch, and checks that no second one follows.
    fn settle(node: &mut core::Node, wanted: &Marks, routed: bool) -> (Vec<String>, Vec<String>) {
        let mut value = json!(node);
        json_patch::merge(&mut value, &patch(node, wanted, routed).unwrap());
        *node = serde_json::from_value(value).unwrap();
        assert_eq!(patch(node, wanted, routed), None);
        (node.labels().keys().cloned().collect(), taints(node).iter().map(|taint| taint.key.clone()).collect())
    }

    #[test]
    fn what_the_group_drops_is_removed_and_what_others_set_stays() {
        let mut node = node(&marks(&["theirs"], &["theirs", "old"]));
        settle(&mut node, &marks(&["old"], &["old"]), true);
        let (labels, taints) = settle(&mut node, &marks(&["new"], &["new"]), true);
        assert_eq!(labels, ["new", "theirs"]);
        assert_eq!(taints, ["theirs", "new"]);
    }

    #[test]
    fn a_removed_label_comes_back_and_a_lifted_taint_does_not() {
        let (mut node, wanted) = (node(&Marks::default()), marks(&["role"], &["startup"]));
        settle(&mut node, &wanted, true);
        node.labels_mut().clear();
        node.spec = None;
        assert_eq!(settle(&mut node, &wanted, true), (vec!["role".to_string()], vec![]));
    }

    #[test]
    fn the_routes_taint_holds_until_the_node_is_routed() {
        let mut node = node(&marks(&[], &[ROUTES_TAINT]));
        settle(&mut node, &Marks::default(), false);
        assert!(awaits_routes(&node));
        settle(&mut node, &Marks::default(), true);
        assert!(!awaits_routes(&node));
    }
}
