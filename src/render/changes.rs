//! Naming the settings that differ between two renderings of a file.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use serde_json::Value;

use super::{check, flags};
use crate::files::File;
use crate::{layout, yaml};

/// One phrase for each flag, or field of a kubelet's or kube-proxy's configuration, that was added, removed or changed,
/// such as `kube-scheduler: --v=2 added`. Empty for any other file.
pub fn flag_changes(old: &File, new: &File) -> Vec<String> {
    let program = match new.path.as_str() {
        layout::KUBELET_CONFIG | layout::KUBELET_ENV => "kubelet",
        layout::KUBE_PROXY_CONFIG => "kube-proxy",
        path => path.rsplit('/').next().unwrap_or(path).trim_end_matches(".yaml"),
    };
    let phrase = |pair: EitherOrBoth<(String, String)>| match pair {
        EitherOrBoth::Left((name, _)) => Some(format!("{program}: {name} removed")),
        EitherOrBoth::Right((name, value)) => Some(format!("{program}: {name}={value} added")),
        EitherOrBoth::Both((name, old), (_, new)) => {
            (old != new).then(|| format!("{program}: {name} changed from {old} to {new}"))
        }
    };
    let pairs = settings_of(old).into_iter().merge_join_by(settings_of(new), |old, new| old.0.cmp(&new.0));
    pairs.filter_map(phrase).collect()
}

/// The fields of a kubelet's or kube-proxy's configuration, or else the file's flags with their dashes.
pub fn settings_of(file: &File) -> BTreeMap<String, String> {
    match file.path.as_str() {
        layout::KUBELET_CONFIG | layout::KUBE_PROXY_CONFIG => fields_of(file),
        _ => flags_of(file),
    }
}

fn flags_of(file: &File) -> BTreeMap<String, String> {
    let arguments = check::arguments(file);
    let flags = arguments.iter().filter_map(|argument| flags::split(argument));
    let grouped = flags.map(|(name, value)| (name, value.unwrap_or("true"))).into_group_map();
    grouped.into_iter().map(|(name, values)| (format!("--{name}"), values.join(" "))).collect()
}

fn fields_of(file: &File) -> BTreeMap<String, String> {
    let documents = yaml::read_rendered(&file.path, &file.text()).unwrap_or_default();
    let fields = documents.iter().filter_map(Value::as_object).flatten();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    fields.map(|(key, value)| (key.clone(), text(value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(path: &str, old: &str, new: &str) -> Vec<String> {
        flag_changes(&File::new(path, old), &File::new(path, new))
    }

    #[test]
    fn flags_and_fields_are_named_with_their_program() {
        let pod = |flags: &str| format!("spec: {{containers: [{{name: etcd, command: [etcd, {flags}]}}]}}");
        assert_eq!(
            changes("/etc/kubernetes/manifests/etcd-events.yaml", &pod("--a=1, --b=1, --c"), &pod("--b=2, --c, --d=3")),
            ["etcd-events: --a removed", "etcd-events: --b changed from 1 to 2", "etcd-events: --d=3 added"]
        );
        assert_eq!(
            changes(layout::KUBELET_ENV, "KUBELET_ARGS=\"--a=1\"", "KUBELET_ARGS=\"--a=1 --v=2\""),
            ["kubelet: --v=2 added"]
        );
        assert_eq!(
            changes(layout::KUBELET_CONFIG, "maxPods: 110", "maxPods: 50"),
            ["kubelet: maxPods changed from 110 to 50"]
        );
        assert_eq!(changes("/etc/motd", "--a=1", "--a=2"), [""; 0]);
    }
}
