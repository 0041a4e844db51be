//! The kubelet's flags, and the file that brings them to its unit.

use itertools::Itertools;
use serde_json::Value;

use crate::diagnostics::Diagnostics;
use crate::layout;
use crate::model::{FlagChange, FlagEdit};
use crate::placeholder::NODE_ADDRESS;
use crate::render::context::{Context, has_cloud_controller};
use crate::render::document::Document;
use crate::render::flags::{self, Flags};
use crate::render::machine::ecr;

pub const TAINTS_FLAG: &str = "register-with-taints";
const LABELS_FLAG: &str = "node-labels";

/// The flags, as a list of strings.
pub fn render(context: &Context, found: &mut Diagnostics) -> Document {
    let labels = context.group.all_labels();
    let own_labels = labels.iter().filter(|(key, _)| may_set_label(key)).map(|(key, value)| format!("{key}={value}"));
    let mut flags = Flags::new([
        ("config", layout::KUBELET_CONFIG),
        ("hostname-override", ""),
        ("kubeconfig", layout::KUBELET_KUBECONFIG),
        ("node-ip", NODE_ADDRESS),
    ]);
    if has_cloud_controller(context.cluster) {
        flags.set("cloud-provider", "external");
    }
    if ecr::is_provided(context.cluster, context.group) {
        ecr::KUBELET_FLAGS.into_iter().for_each(|(name, value)| flags.set(name, value));
    }
    flags.set(LABELS_FLAG, own_labels.format(","));
    let edits: Vec<FlagEdit> = context.group.kubelet.extra_args.iter().filter_map(keep_own_marks).collect();
    flags.edit(&edits);

    let arguments: Vec<String> = flags.arguments().collect();
    for (name, value) in arguments.iter().filter_map(|argument| flags::split(argument)) {
        let Some(origin) = flags.origins.get(&name) else { continue };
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
    match &edit.change {
        _ if edit.is_of(TAINTS_FLAG) => None,
        FlagChange::Set(labels) if edit.is_of(LABELS_FLAG) => {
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
