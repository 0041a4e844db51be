//! The user's part of the kubelet's, kube-proxy's and the scheduler's configuration files.

use serde_json::{Number, Value as Json, json};

use super::component;
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{Component, ConfigOverlay, FileAsset, FlagEdit, Group, KubeProxy, Kubelet, Lines, Role};
use crate::schema::formats::INTEGER;
use crate::schema::{Effect, Shape, Tables, rows, typed_flags};
use crate::spec::fields::kubelet::{KUBE_PROXY, KUBELET};
use crate::yaml::{self, Node};
use crate::{files, layout};

const SCHEDULER_CONFIG: &str = "/etc/kubernetes/scheduler-config.yaml";

/// Each layer overrides the one before.
pub fn kubelet<'a>(layers: impl IntoIterator<Item = &'a Node>, found: &mut Diagnostics) -> Kubelet {
    let mut kubelet = Kubelet::default();
    for layer in layers {
        add_layer(&mut kubelet.config, &mut kubelet.extra_args, layer, KUBELET, found);
    }
    kubelet
}

pub fn kube_proxy(node: Option<&Node>, found: &mut Diagnostics) -> KubeProxy {
    let Some(node) = node else { return KubeProxy { enabled: true, ..KubeProxy::default() } };
    let mut proxy = KubeProxy {
        enabled: node.bool_at("enabled") != Some(false),
        resources: component::resources(node),
        image: node.string_at("image"),
        ..KubeProxy::default()
    };
    add_layer(&mut proxy.config, &mut proxy.extra_args, node, KUBE_PROXY, found);
    if let Some(address) = component::node_address(node, found) {
        merge(&mut proxy.config, "bindAddress", address.to_json(), &address.origin);
    }
    proxy
}

/// The scheduler reads its configuration from a file on each Master.
pub fn configure_scheduler(spec: &Node, scheduler: &mut Component, groups: &mut [Group]) {
    let Some(node) = spec.get("kubeScheduler.config").filter(|node| node.is_map()) else { return };
    // Once it has a file, the scheduler takes its kubeconfig from there and not from the flag.
    let mut config = json!({
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": { "kubeconfig": layout::SCHEDULER_KUBECONFIG },
    });
    for (field, key) in [("kubeScheduler.kubeAPIQPS", "qps"), ("kubeScheduler.kubeAPIBurst", "burst")] {
        // `.5` is a number too, though not to JSON.
        if let Some(number) = spec.parsed_at(field).or_else(|| Number::from_f64(spec.parsed_at(field)?)) {
            config["clientConnection"][key] = number.into();
        }
    }
    for key in ["enableProfiling", "enableContentionProfiling"] {
        if let Some(enabled) = spec.bool_at(&format!("kubeScheduler.{key}")) {
            config[key] = enabled.into();
        }
    }
    json_patch::merge(&mut config, &node.to_json());
    scheduler.fields.push(component::set("config", SCHEDULER_CONFIG, node));
    let content = yaml::to_string(&config).into_bytes();
    let (origin, lines) = (node.origin.clone(), Lines::Fields(node.origins("")));
    let asset = FileAsset { path: SCHEDULER_CONFIG.into(), content, mode: files::PUBLIC, origin, lines };
    for group in groups.iter_mut().filter(|group| group.role == Role::Master) {
        group.file_assets.push(asset.clone());
    }
}

fn add_layer(
    config: &mut ConfigOverlay,
    flags: &mut Vec<FlagEdit>,
    layer: &Node,
    tables: Tables,
    found: &mut Diagnostics,
) {
    for field in rows(tables) {
        if let (Effect::Config(path), Some(node)) = (field.effect, layer.get(field.name)) {
            merge(config, path, config_value(node, &field.shape, found), &node.origin);
            config.origins.extend(node.origins(path));
        }
    }
    for entry in layer.entries_at("config") {
        merge_key(config, &entry.key, &entry.node.to_json(), &entry.node.origin);
        config.origins.extend(entry.node.origins(&entry.key));
    }
    // The model has one list, in which a second value would repeat the flag instead of replacing it.
    for edits in [typed_flags(layer, tables), component::extra_args(layer, found)] {
        flags.retain(|earlier| !edits.iter().any(|edit| edit.is_of(&earlier.name) && edit.change.replaces()));
        flags.extend(edits);
    }
}

fn merge(config: &mut ConfigOverlay, path: &str, value: Json, origin: &Origin) {
    match path.rsplit_once('.') {
        Some((parent, key)) => merge(config, parent, json!({ key: value }), origin),
        None => merge_key(config, path, &value, origin),
    }
}

fn merge_key(config: &mut ConfigOverlay, key: &str, value: &Json, origin: &Origin) {
    if !value.is_null() {
        json_patch::merge(config.values.entry(key).or_insert(Json::Null), value);
        config.origins.insert(key.into(), origin.clone());
    }
}

/// kops writes some lists and mappings as they are written in a flag.
fn config_value(node: &Node, shape: &Shape, found: &mut Diagnostics) -> Json {
    let Some(text) = node.text() else { return node.to_json() };
    let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
    match shape {
        Shape::Formatted(format) if format.name == INTEGER.name => json!(text.parse::<i64>().ok()),
        Shape::Either([Shape::List(_), ..]) => parts.collect(),
        Shape::Either([Shape::Map(..), ..]) => {
            let pairs: Option<Json> = parts.map(|part| part.split_once(['<', '='])).collect();
            pairs.unwrap_or_else(|| {
                let fix = "write signals and values, such as memory.available<100Mi,nodefs.available<10%";
                found.error(&node.origin, format!("`{text}` is not a list of eviction signals"), fix);
                Json::Null
            })
        }
        _ => node.to_json(),
    }
}
