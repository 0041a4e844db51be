//! The kubelet's configuration and flags.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use super::flags::{self, Flags};
use super::template::Document;
use super::{Context, addons, dropped, machine, patch};
use crate::diagnostics::Diagnostics;
use crate::layout::{self, pki};
use crate::model::{FlagChange, FlagEdit, NetworkPlugin, PatchTarget, PodNetworkAccess, Role, Taint};
use crate::placeholder::NODE_ADDRESS;

const LABELS_FLAG: &str = "node-labels";
const TAINTS_FLAG: &str = "register-with-taints";

pub fn configuration(context: &Context, found: &mut Diagnostics) -> Document {
    let network = &context.cluster.network;
    let mut body = json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {
            "anonymous": {"enabled": false},
            "webhook": {"enabled": true},
            "x509": {"clientCAFile": pki::CA.cert},
        },
        "authorization": {"mode": "Webhook"},
        "cgroupDriver": "systemd",
        "clusterDNS": [network.dns_service_address()],
        "clusterDomain": network.dns_domain,
        "containerRuntimeEndpoint": format!("unix://{}", layout::CONTAINERD_SOCKET),
        "healthzBindAddress": "127.0.0.1",
        "healthzPort": 10248,
        "readOnlyPort": 0,
        "resolvConf": machine::paths::RESOLVER,
        "staticPodPath": layout::MANIFESTS_DIR,
        "tlsCertFile": pki::KUBELET_SERVER.cert,
        "tlsPrivateKeyFile": pki::KUBELET_SERVER.key,
    });
    if context.group.role.serves_api() {
        // A mirror pod that a starting API server refuses is tried again only at the next sync, by default a minute later.
        body["syncFrequency"] = "5s".into();
    }
    let overlay = &context.group.kubelet.config;
    json_patch::merge(&mut body, &overlay.values.clone().into());

    let mut document = Document { origins: overlay.origins.clone(), ..Document::new(layout::KUBELET_CONFIG, body) };
    for patch in context.patches(PatchTarget::KubeletConfiguration) {
        let mut patched = document.body.clone();
        if let Err(errors) = patch::apply_one(patch, &mut patched) {
            found.extend(errors);
            break;
        }
        let changed = patched.as_object().into_iter().flatten().filter(|(key, value)| document.body[key] != **value);
        document.origins.extend(changed.map(|(key, _)| (key.clone(), patch.origin.clone())));
        document.last_patch = Some(patch.origin.clone());
        document.body = patched;
    }
    add_taints(&mut document.body, context, found);
    review(context, &document, found);
    document
}

/// Refuses or warns of final settings that undo what the rest of keelson relies on.
fn review(context: &Context, document: &Document, found: &mut Diagnostics) {
    let (cluster, body) = (context.cluster, &document.body);
    let origin =
        |field: &str| document.origins.get(field).or(document.last_patch.as_ref()).unwrap_or(&context.group.origin);
    if body["authentication"]["anonymous"]["enabled"] == true {
        let fix = "leave its anonymous authentication off";
        found.warning(origin("authentication"), "the kubelet will take anonymous requests", fix);
    }
    if body["authentication"]["webhook"]["enabled"] == false {
        let message = "the kubelet will refuse tokens, such as metrics-server's";
        found.warning(origin("authentication"), message, "leave its webhook authentication on");
    }
    if context.group.role.serves_api()
        && body["staticPodPath"].as_str().map(Path::new) != Some(Path::new(layout::MANIFESTS_DIR))
    {
        let message =
            format!("the kubelet would not start the control plane, whose manifests are in {}", layout::MANIFESTS_DIR);
        found.error(origin("staticPodPath"), message, "leave staticPodPath as it is");
    }
    let port_is_fixed = cluster.aws().is_some() || cluster.network.pod_access == PodNetworkAccess::Gateway;
    if port_is_fixed && body.get("port").is_some_and(|port| *port != layout::KUBELET_PORT) {
        let message = format!(
            "security groups and gateways let API servers reach a kubelet on port {} alone",
            layout::KUBELET_PORT
        );
        found.error(origin("port"), message, "leave the kubelet's port as it is");
    }
}

/// Gathers the taints from every place, so that setting the field or the flag cannot take away the role's own.
fn add_taints(body: &mut Value, context: &Context, found: &mut Diagnostics) {
    let mut taints = context.group.all_taints();
    if context.group.role == Role::Node && context.cluster.network.plugin == NetworkPlugin::Kubenet {
        taints.push(Taint { key: addons::ROUTES_TAINT.into(), value: None, effect: "NoSchedule".into() });
    }
    for edit in context.group.kubelet.extra_args.iter().filter(|edit| flags::canonical(&edit.name) == TAINTS_FLAG) {
        let (FlagChange::Set(list) | FlagChange::Append(list)) = &edit.change else { continue };
        for text in list.split(',').filter(|text| !text.is_empty()) {
            match Taint::parse(text) {
                Some(taint) => taints.push(taint),
                None => found.error(&edit.origin, format!("`{text}` is not a taint"), "write key=value:NoSchedule"),
            }
        }
    }
    let users = body["registerWithTaints"].as_array().cloned().unwrap_or_default();
    let all = taints.iter().map(|taint| json!(taint)).chain(users);
    let all: Vec<Value> = all.unique_by(|taint| (taint["key"].to_string(), taint["effect"].to_string())).collect();
    if !all.is_empty() {
        body["registerWithTaints"] = all.into();
    }
}

/// The flags, as a list of strings.
pub fn arguments(context: &Context, found: &mut Diagnostics) -> Document {
    let labels = context.group.all_labels();
    let own_labels = labels.iter().filter(|(key, _)| may_set_label(key)).map(|(key, value)| format!("{key}={value}"));
    let mut flags = Flags::new([
        ("config", layout::KUBELET_CONFIG),
        ("hostname-override", ""),
        ("kubeconfig", layout::KUBELET_KUBECONFIG),
        ("node-ip", NODE_ADDRESS),
    ]);
    if super::has_cloud_controller(context.cluster) {
        flags.set("cloud-provider", "external");
    }
    flags.set(LABELS_FLAG, own_labels.format(","));
    let edits: Vec<FlagEdit> = context.group.kubelet.extra_args.iter().filter_map(keep_own_marks).collect();
    flags.edit(&edits);

    let arguments: Vec<String> = flags.arguments().collect();
    for (name, value) in arguments.iter().filter_map(|argument| flags::split(argument)) {
        let Some(origin) = flags.origins.get(&name) else { continue };
        dropped::check("kubelet", context.cluster.version, &name, origin, found);
        let value = value.unwrap_or_default();
        if value.contains(char::is_control) {
            found.error(origin, format!("the kubelet's --{name} holds a control character"), "write it on one line");
        }
        let keys = value.split(',').filter_map(|label| label.split('=').next());
        for key in keys.filter(|key| name == LABELS_FLAG && !may_set_label(key)) {
            let message = format!("a kubelet does not start if asked to give itself the label {key}");
            found.error(origin, message, "move the label to the group's nodeLabels");
        }
    }
    let name_slot = arguments.iter().position(|flag| flag == "--hostname-override=").map(|index| format!("/{index}"));
    Document { name_slot, origins: flags.origins, ..Document::new(layout::KUBELET_ENV, arguments.into()) }
}

/// The user's labels add to the group's. Their taints go into the configuration, which the flag would override.
fn keep_own_marks(edit: &FlagEdit) -> Option<FlagEdit> {
    match (flags::canonical(&edit.name).as_str(), &edit.change) {
        (TAINTS_FLAG, _) => None,
        (LABELS_FLAG, FlagChange::Set(labels)) => {
            Some(FlagEdit { change: FlagChange::Append(labels.clone()), ..edit.clone() })
        }
        _ => Some(edit.clone()),
    }
}

/// NodeRestriction keeps most of Kubernetes' own label names from kubelets. The Masters' agents set those.
fn may_set_label(key: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_under =
        |parent: &str| domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    ["kubelet.kubernetes.io", "node.kubernetes.io"].into_iter().any(is_under)
        || ["topology.kubernetes.io/region", "topology.kubernetes.io/zone"].contains(&key)
        || !["kubernetes.io", "k8s.io"].into_iter().any(is_under)
}

/// The unit's environment file. systemd unquotes twice: on reading the file, and on splitting `$KUBELET_ARGS`.
pub fn environment(arguments: &Value) -> String {
    let escape = |text: &str, special: &str| -> String {
        text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let words = arguments.as_array().into_iter().flatten().filter_map(Value::as_str);
    let line = words.map(|word| escape(word, " \"'\\")).join(" ");
    format!("KUBELET_ARGS=\"{}\"\n", escape(&line, "\"\\$`"))
}
