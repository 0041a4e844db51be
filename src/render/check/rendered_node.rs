//! The programs that a node's files start, and what each is told.

use std::net::IpAddr;
use std::path::{Component, Path, PathBuf};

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
    pub path: String,
    /// Its pod or its configuration.
    pub document: Value,
    pub document_path: String,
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
            if document["kind"] == "Config" {
                rendered.kubeconfigs.push((file.path.clone(), document));
            } else {
                let kubelet_words =
                    || files.iter().filter(|it| it.path == layout::KUBELET_ENV).flat_map(arguments).collect();
                rendered.programs.extend(Program::new(&file.path, document, kubelet_words, node.address));
            }
        }
        rendered
    }

    pub fn program(&self, name: &str) -> Option<&Program> {
        self.programs.iter().find(|program| program.name == name)
    }
}

impl Program {
    /// `None` for a document that starts no program.
    pub fn new(path: &str, document: Value, kubelet_words: impl Fn() -> Vec<String>, node: IpAddr) -> Option<Self> {
        let container = main_container(&document).clone();
        let (name, flags_path, words) = match document["kind"].as_str()? {
            "Pod" => (container["name"].as_str().unwrap_or_default(), path, expand(&container, node)),
            "KubeletConfiguration" => ("kubelet", layout::KUBELET_ENV, kubelet_words()),
            "KubeProxyConfiguration" => ("kube-proxy", path, Vec::new()),
            _ => return None,
        };
        let (name, flags) = (name.into(), read_flags(&words));
        Some(Self { name, path: flags_path.into(), document, document_path: path.into(), container, flags })
    }

    /// etcd reads a flag from the environment too: each such variable, with its flag and its value.
    pub fn etcd_variables(&self) -> impl Iterator<Item = (&str, String, &str)> {
        items(&self.container["env"]).iter().filter(|_| self.name == "etcd").filter_map(|variable| {
            let name = variable["name"].as_str()?;
            let flag = name.strip_prefix("ETCD_")?.to_lowercase().replace('_', "-");
            Some((name, flag, variable["value"].as_str().filter(|value| !value.is_empty())?))
        })
    }

    /// The innermost mount that holds the path.
    pub fn mount_of(&self, path: &str) -> Option<&Value> {
        let mounts = items(&self.container["volumeMounts"]).iter();
        let mounts = mounts.filter_map(|mount| Some((mount["mountPath"].as_str()?, mount)));
        let path = resolved(path);
        mounts.filter(|(at, _)| path.starts_with(at)).max_by_key(|(at, _)| at.len()).map(|(_, mount)| mount)
    }

    /// Where on the machine the file is that the program finds at `path`.
    pub fn host_path(&self, path: &str) -> Option<String> {
        if !self.is_pod() {
            return Some(path.into());
        }
        let mount = self.mount_of(path)?;
        let volume = items(&self.document["spec"]["volumes"]).iter().find(|volume| volume["name"] == mount["name"])?;
        let inside = resolved(path).strip_prefix(mount["mountPath"].as_str()?).ok()?.display().to_string();
        let parts = [volume["hostPath"]["path"].as_str()?, mount["subPath"].as_str().unwrap_or_default(), &inside];
        Some(resolved(&parts.join("/")).display().to_string())
    }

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

fn resolved(path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in Path::new(path).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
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
