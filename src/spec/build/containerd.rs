//! A group's settings for containerd.

use serde_json::{Value, json};

use super::machine::last;
use crate::diagnostics::Diagnostics;
use crate::model::Containerd;
use crate::schema::formats::toml_path;
use crate::yaml::{self, Node};

/// Fields that are one value of the configuration, each with its path there.
const VALUES: [(&str, &str); 6] = [
    ("root", "root"),
    ("state", "state"),
    ("logLevel", "debug.level"),
    ("selinuxEnabled", r#"plugins."io.containerd.grpc.v1.cri".enable_selinux"#),
    ("nri.pluginRegistrationTimeout", r#"plugins."io.containerd.nri.v1.nri".plugin_registration_timeout"#),
    ("nri.pluginRequestTimeout", r#"plugins."io.containerd.nri.v1.nri".plugin_request_timeout"#),
];
const NRI_OFF: &str = r#"plugins."io.containerd.nri.v1.nri".disable"#;

/// From the Cluster's spec and then the group's. `control_plane` is `masterKubelet`, where that applies.
pub fn build(layers: [&Node; 2], control_plane: Option<&Node>, found: &mut Diagnostics) -> Containerd {
    let get = |field: &str| last(layers, &format!("containerd.{field}"));
    let text = |field: &str| Some(get(field)?.text()?.to_owned());
    let is_true = |field: &str| get(field).and_then(Node::boolean) == Some(true);
    let mirrors = layers.iter().flat_map(|layer| layer.entries_at("containerd.registryMirrors"));
    let addresses = |list: &Node| list.items().iter().filter_map(Node::text).map(str::to_owned).collect();

    let given = VALUES.iter().filter_map(|(field, path)| Some((*path, get(field)?.to_json())));
    let mut additions: Vec<_> = given.filter(|(_, value)| ![json!("info"), json!(false)].contains(value)).collect();
    additions.extend(get("nri").map(|_| (NRI_OFF, json!(false))));
    for entry in layers.iter().flat_map(|layer| layer.entries_at("containerd.configAdditions")) {
        if entry.key.contains("io.containerd.cri.v1.") {
            let message = "this is a plugin of version 3 of containerd's configuration, and keelson writes version 2";
            found.error(&entry.node.origin, message, r#"set it under `plugins."io.containerd.grpc.v1.cri"`"#);
        }
        additions.push((&entry.key, addition(&entry.node)));
    }
    let kubelets = [layers[1].get("kubelet"), control_plane, layers[0].get("kubelet")];
    let pause = kubelets.into_iter().flatten().find_map(|kubelet| kubelet.string_at("podInfraContainerImage"));
    Containerd {
        version: text("version").and_then(|text| text.parse().ok()),
        runc_version: text("runc.version").and_then(|text| text.parse().ok()),
        skip_install: is_true("skipInstall"),
        registry_mirrors: mirrors.map(|entry| (entry.key.clone(), addresses(&entry.node))).collect(),
        restrict_oom_score_adj: is_true("restrictOOMScoreAdj"),
        sandbox_image: text("sandboxImage").or(pause),
        additions: additions.into_iter().filter_map(|(path, value)| Some((toml_path(path)?, value))).collect(),
        config_override: text("configOverride"),
    }
}

/// kops takes only numbers and text, and reads the text `true` as a boolean.
fn addition(node: &Node) -> Value {
    match &node.value {
        yaml::Value::Text(text) => text.parse::<bool>().map_or_else(|_| json!(text), Value::from),
        _ => node.to_json_as_typed(),
    }
}
