//! A group that leaves the store names its cluster in a label, so that `replace -f` cannot write it into another.

use std::collections::HashSet;

use crate::layout::tags::CLUSTER_NAME as LABEL;
use crate::yaml::{Entry, Node, Value};

fn has_label(group: &Node) -> bool {
    group.entries_at("metadata.labels").iter().any(|label| label.key == LABEL)
}

pub fn add(group: &mut Node, cluster: &str) {
    if !has_label(group) {
        let mut labels = group.entries_at("metadata.labels").to_vec();
        labels.push(Entry::new(LABEL, Node::unplaced(Value::Text(cluster.into()))));
        group.set("metadata.labels", Node::unplaced(Value::Map(labels)));
    }
}

/// Undoes `add`, so that a group that comes back as it was printed is no change.
pub fn remove_added(groups: &mut [Node], stored: &[Node], cluster: &str) {
    let labelled: HashSet<_> =
        stored.iter().filter(|group| has_label(group)).filter_map(|group| group.text_at("metadata.name")).collect();
    for group in groups.iter_mut().filter(|group| has_label(group)) {
        if group.text_at("metadata.name").is_some_and(|name| labelled.contains(name)) {
            continue;
        }
        let Some(Node { value: Value::Map(labels), .. }) = group.get_mut("metadata.labels") else { continue };
        labels.retain(|label| label.key != LABEL || label.node.text() != Some(cluster));
        if labels.is_empty() {
            group.take("metadata.labels");
        }
    }
}
