//! Faults for which the kubelet would reject a static pod, or its program would stop at once.

use itertools::Itertools;
use serde_json::Value;

use super::finding::Finding;
use super::rendered_node::{Program, words};
use crate::objects::items;
use crate::quantity;

const HANDLERS: [&str; 4] = ["exec", "grpc", "httpGet", "tcpSocket"];

pub fn check(program: &Program, findings: &mut Vec<Finding>) {
    let mut fault = |setting: &str, cause: String, fix: &str| {
        findings.push(Finding::new([program.setting(setting)], format!("in {}, {cause}", program.title()), fix));
    };
    let spec = &program.document["spec"];
    if spec["hostNetwork"] != true {
        fault("", "hostNetwork is off, so the node's addresses cannot be bound".into(), "leave hostNetwork on");
    }
    let command: Vec<String> = words(&program.container).collect();
    if command.is_empty() {
        let fix =
            "keep the command; a merge patch replaces the whole list of containers, where a strategic one merges it";
        fault("", format!("container {} has no command", program.name), fix);
    }
    // After a complete flag comes another flag or, behind a wrapper, the program.
    for (_, word) in command.iter().tuple_windows().filter(|(flag, _)| flag.starts_with("--") && flag.contains('=')) {
        if !word.starts_with('-') && !word.ends_with(&program.name) {
            fault("", format!("`{word}` is not a flag, and the program takes no other argument"), "write --name=value");
        }
    }
    let volumes = items(&spec["volumes"]);
    for name in texts(volumes, "name").duplicates() {
        fault(&format!("volume {name}"), format!("two volumes are named {name}"), "rename one");
    }
    for volume in volumes {
        let name = volume["name"].as_str().unwrap_or_default();
        if let Some(kind) =
            ["configMap", "secret", "persistentVolumeClaim"].into_iter().find(|kind| volume.get(kind).is_some())
        {
            fault("", format!("volume {name} is a {kind}, which a static pod cannot use"), "use a hostPath");
        }
    }
    let containers: Vec<Value> = [items(&spec["containers"]), items(&spec["initContainers"])].concat();
    for name in texts(&containers, "name").duplicates() {
        fault("", format!("two containers are named {name}"), "rename one, or use a strategic patch to merge them");
    }
    for container in &containers {
        check_container(container, volumes, &mut fault);
    }
    if program.name == "etcd" {
        for variable in texts(items(&program.container["env"]), "name") {
            let flag = variable.strip_prefix("ETCD_").unwrap_or_default().to_lowercase().replace('_', "-");
            if program.flag(&flag).is_some() {
                let cause = format!("both {variable} and --{flag} are set, and etcd refuses to start with both");
                fault(&format!("env {variable}"), cause, "set the flag in extraArgs instead");
            }
        }
    }
}

fn check_container(container: &Value, volumes: &[Value], fault: &mut dyn FnMut(&str, String, &str)) {
    let name = container["name"].as_str().unwrap_or_default();
    if container["image"].as_str().is_none_or(str::is_empty) {
        let fix = "to change a container that is there, spell its name as the manifest does";
        fault("", format!("container `{name}` has no image"), fix);
    }
    let mounts = items(&container["volumeMounts"]);
    for volume in texts(mounts, "name").filter(|wanted| !texts(volumes, "name").contains(wanted)) {
        fault("", format!("container {name} mounts volume {volume}, which the pod lacks"), "add it to spec.volumes");
    }
    for mount in mounts.iter().duplicates_by(|mount| mount["mountPath"].as_str()) {
        let setting = format!("volume {}", mount["name"].as_str().unwrap_or_default());
        fault(&setting, format!("container {name} has two mounts at {}", mount["mountPath"]), "remove one");
    }
    for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let handlers = HANDLERS.iter().filter(|handler| container[probe].get(handler).is_some()).count();
        if container.get(probe).is_some() && handlers != 1 {
            let fix = "give it exactly one; a patch removes the old one with `httpGet: null`";
            fault(probe, format!("{probe} has {handlers} of {}", HANDLERS.join(", ")), fix);
        }
    }
    let resources = &container["resources"];
    let amounts = ["requests", "limits"].into_iter().flat_map(|side| resources[side].as_object().into_iter().flatten());
    for (resource, amount) in amounts.filter_map(|(resource, amount)| Some((resource, amount.as_str()?))) {
        if quantity::parse(amount).is_none() {
            fault("", format!("`{amount}` is no quantity of {resource}"), "write one such as 250m, 2 or 512Mi");
        } else if let Some(limit) =
            resources["limits"][resource].as_str().filter(|limit| quantity::exceeds(amount, limit))
        {
            fault(
                "",
                format!("container {name} requests {amount} of {resource}, above its limit of {limit}"),
                "lower the request",
            );
        }
    }
}

fn texts<'a>(items: &'a [Value], key: &'a str) -> impl Iterator<Item = &'a str> {
    items.iter().filter_map(move |item| item[key].as_str())
}
