//! The programs that a node's files start, and what each is told.

use std::net::IpAddr;

use itertools::Itertools;
use serde_json::Value;

use super::finding::{Finding, Setting};
use crate::files::File;
use crate::model::Node;
use crate::objects::items;
use crate::{layout, yaml};

const STATIC_PROGRAMS: [&str; 4] = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

pub struct RenderedNode<'a> {
    pub node: &'a Node,
    pub programs: Vec<Program>,
    pub kubeconfigs: Vec<(String, Value)>,
}

pub struct Program {
    /// What runs: `etcd` for both etcd pods.
    pub name: String,
    /// The file with its flags.
    path: String,
    /// Its pod or its configuration.
    pub document: Value,
    document_path: String,
    /// Null outside a pod.
    pub container: Value,
    pub flags: Vec<(String, String)>,
}

impl<'a> RenderedNode<'a> {
    pub fn read(files: &[File], node: &'a Node, findings: &mut Vec<Finding>) -> Self {
        let mut rendered = Self { node, programs: Vec::new(), kubeconfigs: Vec::new() };
        for file in files.iter().filter(|file| file.path != layout::KUBELET_ENV) {
            let Some(document) = parse(file) else {
                let whole = Setting { path: file.path.clone(), name: String::new() };
                let cause = format!("{} cannot be read back as one YAML document", file.path);
                findings.push(Finding::new([whole], cause, "simplify the patches that change it"));
                continue;
            };
            let (name, container, flags_file) = match document["kind"].as_str() {
                Some("Pod") => {
                    let container = main_container(&document).clone();
                    (container["name"].as_str().unwrap_or_default().to_owned(), container, None)
                }
                Some("KubeletConfiguration") => {
                    ("kubelet".into(), Value::Null, files.iter().find(|file| file.path == layout::KUBELET_ENV))
                }
                Some("KubeProxyConfiguration") => ("kube-proxy".into(), Value::Null, None),
                Some("Config") => {
                    rendered.kubeconfigs.push((file.path.clone(), document));
                    continue;
                }
                _ => continue,
            };
            let words = flags_file.map_or_else(|| expand(&container, node.address), arguments);
            rendered.programs.push(Program {
                name,
                path: flags_file.unwrap_or(file).path.clone(),
                document,
                document_path: file.path.clone(),
                container,
                flags: read_flags(&words),
            });
        }
        rendered
    }

    pub fn program(&self, name: &str) -> Option<&Program> {
        self.programs.iter().find(|program| program.name == name)
    }
}

impl Program {
    pub fn is_pod(&self) -> bool {
        !self.container.is_null()
    }

    /// The pod's name, where there is one.
    pub fn title(&self) -> &str {
        self.document["metadata"]["name"].as_str().unwrap_or(&self.name)
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().rfind(|(found, _)| found == name).map(|(_, value)| &**value)
    }

    /// A flag, or else a top-level field of the configuration, where an empty string means the default.
    pub fn value(&self, name: &str) -> Option<String> {
        self.flag(name).map(String::from).or_else(|| match &self.document[name] {
            Value::Null => None,
            Value::String(text) => (!text.is_empty()).then(|| text.clone()),
            other => Some(other.to_string()),
        })
    }

    pub fn setting(&self, name: &str) -> Setting {
        let path = if self.flag(name).is_some() { &self.path } else { &self.document_path };
        Setting { path: path.clone(), name: name.into() }
    }

    pub fn describe(&self, name: &str) -> String {
        let dashes = if self.is_pod() || self.flag(name).is_some() { "--" } else { "" };
        format!("{}'s {dashes}{name}", self.title())
    }
}

/// The command line in a pod's manifest or in the kubelet's flags file; empty for any other file.
pub fn arguments(file: &File) -> Vec<String> {
    if file.path == layout::KUBELET_ENV {
        let text = file.text();
        let unquoted = text.strip_prefix("KUBELET_ARGS=").and_then(shlex::split).unwrap_or_default().concat();
        return shlex::split(&unquoted).unwrap_or_default();
    }
    let pod = file.path.starts_with(layout::MANIFESTS_DIR).then(|| parse(file)).flatten().unwrap_or_default();
    words(main_container(&pod)).collect()
}

fn parse(file: &File) -> Option<Value> {
    yaml::read_rendered(&file.path, &file.text()).ok()?.into_iter().exactly_one().ok()
}

fn main_container(pod: &Value) -> &Value {
    let component = pod["metadata"]["labels"]["component"].as_str().unwrap_or_default();
    let known = items(&pod["spec"]["containers"])
        .iter()
        .filter(|found| STATIC_PROGRAMS.iter().any(|name| found["name"] == *name));
    known.min_by_key(|found| found["name"] != component).unwrap_or(&Value::Null)
}

pub fn words(container: &Value) -> impl Iterator<Item = String> {
    items(&container["command"]).iter().chain(items(&container["args"])).filter_map(Value::as_str).map(String::from)
}

/// The command line after the kubelet has expanded `$(VARIABLE)`. In the host's network, a pod has the node's address.
fn expand(container: &Value, address: IpAddr) -> Vec<String> {
    let mut words: Vec<String> = words(container).collect();
    for variable in items(&container["env"]) {
        let value = match variable.pointer("/valueFrom/fieldRef/fieldPath").and_then(Value::as_str) {
            Some("status.hostIP" | "status.podIP") => address.to_string(),
            _ if variable["valueFrom"].is_null() => variable["value"].as_str().unwrap_or_default().into(),
            _ => continue,
        };
        let reference = format!("$({})", variable["name"].as_str().unwrap_or_default());
        words.iter_mut().for_each(|word| *word = word.replace(&reference, &value));
    }
    words
}

/// Takes `--name=value`, `--name value` and a bare `--name`; etcd also takes them with one dash.
fn read_flags(words: &[String]) -> Vec<(String, String)> {
    let mut flags = Vec::new();
    for (index, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('-')) {
        let next = words.get(index + 1).filter(|next| !next.starts_with('-')).map_or("true", String::as_str);
        let (name, value) = word.split_once('=').unwrap_or((word, next));
        flags.push((name.trim_start_matches('-').replace('_', "-"), value.to_owned()));
    }
    flags
}
