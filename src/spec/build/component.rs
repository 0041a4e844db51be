//! A static pod's flags, environment, volumes and resources.

use super::values::{report_duplicates, texts_of};
use crate::diagnostics::{Diagnostics, Origins};
use crate::model::{Component, EnvVar, FlagChange, FlagEdit, HostMount, Resources};
use crate::placeholder::NODE_ADDRESS;
use crate::schema::{Tables, typed_flags};
use crate::yaml::Node;

pub fn build(node: Option<&Node>, tables: Tables, found: &mut Diagnostics) -> Component {
    let Some(node) = node else { return Component::default() };
    let mut fields = typed_flags(node, tables);
    fields.extend(node_address(node, found).map(|address| set("bind-address", NODE_ADDRESS, &address)));
    report_duplicates(texts_of(node.items_at("env"), "name"), "variable", found);
    report_duplicates(texts_of(node.items_at("extraVolumes"), "name"), "volume", found);
    Component {
        fields,
        extra_args: extra_args(node, found),
        env: node.items_at("env").iter().filter_map(|variable| env_var(variable, found)).collect(),
        volumes: node.items_at("extraVolumes").iter().filter_map(host_mount).collect(),
        resources: resources(node),
        image: node.string_at("image"),
        image_origin: node.get("image").map(|image| image.origin.clone()),
    }
}

pub fn set(name: &str, value: impl Into<String>, by: &Node) -> FlagEdit {
    FlagEdit {
        name: name.into(),
        change: FlagChange::Set(value.into()),
        origin: by.origin.clone(),
        parts: Origins::new(),
    }
}

/// The placeholder that `bindToNodeAddress` stands for, unless `bindAddress` is set.
pub fn node_address(node: &Node, found: &mut Diagnostics) -> Option<Node> {
    let switch = node.get("bindToNodeAddress").filter(|switch| switch.boolean() == Some(true))?;
    let Some(address) = node.text_at("bindAddress") else { return Some(Node::string(&switch.origin, NODE_ADDRESS)) };
    if address.parse::<std::net::IpAddr>().is_ok() {
        let message = format!("`bindToNodeAddress` and `bindAddress: {address}` contradict each other");
        found.error(&switch.origin, message, "keep one of them");
    }
    None
}

pub fn extra_args(component: &Node, found: &mut Diagnostics) -> Vec<FlagEdit> {
    let listed = component.items_at("extraArgs").iter().filter_map(|item| Some((item.text_at("name")?, item)));
    let mapped = component.entries_at("extraArgs").iter().flat_map(|entry| {
        let values = if entry.node.is_list() { entry.node.items() } else { std::slice::from_ref(&entry.node) };
        values.iter().map(|value| (entry.key.as_str(), value))
    });
    let edit =
        |(name, node): (&str, &Node)| Some(FlagEdit { change: flag_change(name, node, found)?, ..set(name, "", node) });
    listed.chain(mapped).filter_map(edit).collect()
}

fn flag_change(name: &str, node: &Node, found: &mut Diagnostics) -> Option<FlagChange> {
    if node.is_null() || node.entries().iter().any(|entry| entry.node.is_null()) {
        return None;
    }
    match (node.text().or(node.text_at("value")), node.text_at("append"), node.is_true("remove")) {
        (Some(value), None, false) => Some(FlagChange::Set(value.into())),
        (None, Some(value), false) => Some(FlagChange::Append(value.into())),
        (None, None, true) => Some(FlagChange::Remove),
        _ => {
            let fix = "give it one of `value`, `append` and `remove: true`";
            found.error(&node.origin, format!("the flag `{name}` needs exactly one action"), fix);
            None
        }
    }
}

pub fn env_var(node: &Node, found: &mut Diagnostics) -> Option<EnvVar> {
    node.text_at("name")?;
    match serde_json::from_value(node.to_json()) {
        Ok(variable) => Some(EnvVar { variable, origin: node.origin.clone() }),
        Err(error) => {
            found.error(&node.origin, format!("this is not an environment variable: {error}"), "write it as in a Pod");
            None
        }
    }
}

fn host_mount(node: &Node) -> Option<HostMount> {
    let host_path = node.string_at("hostPath")?;
    Some(HostMount {
        name: node.string_at("name")?,
        mount_path: node.string_at("mountPath").unwrap_or_else(|| host_path.clone()),
        host_path,
        read_only: node.is_true("readOnly"),
        path_type: node.string_at("pathType"),
        origin: node.origin.clone(),
    })
}

pub fn resources(node: &Node) -> Resources {
    let mut origins = node.get("resources").map(|long| long.origins("")).unwrap_or_default();
    origins.remove("");
    let mut side = |side: &str, short: &str| {
        let mut quantities = node.string_map_at(&format!("resources.{side}"));
        for resource in ["cpu", "memory"] {
            let Some(amount) = node.get(&format!("{resource}{short}")) else { continue };
            quantities.extend(amount.text().map(|amount| (resource.into(), amount.into())));
            origins.insert(format!("{side}.{resource}"), amount.origin.clone());
        }
        quantities
    };
    Resources { requests: side("requests", "Request"), limits: side("limits", "Limit"), origins }
}
