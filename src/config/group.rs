use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::agent::AgentSettings;
use crate::diagnostics::Diagnostics;
use crate::diff::{self, FileChange};
use crate::files;
use crate::model::{Group, Node, Role, Version};
use crate::pki;
use crate::record::Record;
use crate::render::{self, NodeTemplate, Renderer};

/// All that a group's machines are made from. A machine is out of date exactly when this has changed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupConfig {
    pub cluster_name: String,
    pub cluster_id: String,
    pub group: String,
    pub role: Role,
    /// `None` on a Bastion, which runs no Kubernetes and so sits out an upgrade.
    pub version: Option<Version>,
    /// The launch settings that a running machine cannot take up, by the name that a reason gives them.
    pub machine: BTreeMap<String, String>,
    pub certificates: pki::Profile,
    pub agent: AgentSettings,
    pub template: NodeTemplate,
}

impl Record for GroupConfig {
    const FORMAT_VERSION: u32 = 1;
}

impl GroupConfig {
    pub fn new(
        renderer: &Renderer,
        cluster_id: &str,
        group: &Group,
        machine: BTreeMap<String, String>,
    ) -> Result<Self, Diagnostics> {
        let cluster = renderer.cluster;
        Ok(Self {
            cluster_name: cluster.name.clone(),
            cluster_id: cluster_id.to_owned(),
            group: group.name.clone(),
            role: group.role,
            version: group.role.runs_kubelet().then_some(cluster.version),
            machine,
            certificates: pki::Profile::new(cluster, group),
            agent: AgentSettings::new(cluster, group),
            template: renderer.template(group)?,
        })
    }

    /// Serialises all of it, so a caller that needs the hash often should keep it.
    pub fn hash(&self) -> String {
        files::sha256_hex(&self.to_bytes())
    }

    /// Why a machine made from `old` is out of date; never empty if the two differ.
    pub fn reasons_since(&self, old: &Self) -> Vec<String> {
        let mut reasons = self.setting_changes(old);
        let address = unused_address(&serde_json::json!([old.template, self.template]).to_string());
        let node = Node { name: self.group.clone(), address: address.into() };
        if let (Ok(before), Ok(after)) = (old.template.files(&node), self.template.files(&node)) {
            let name_address = |reason: String| reason.replace(&address.to_string(), "$NODE_IP_ADDRESS");
            reasons.extend(diff::changes(&before, &after).iter().flat_map(file_reasons).map(name_address));
        }
        if reasons.is_empty() && self.hash() != old.hash() {
            reasons.push("the node's files changed".into());
        }
        reasons
    }

    /// The unified diff of one node's files.
    pub fn diff_since(&self, old: &Self, sample: &Node) -> Result<String, Diagnostics> {
        let shown = |config: &Self| config.template.clone().redacted().files(sample);
        Ok(diff::changes(&shown(old)?, &shown(self)?).iter().map(FileChange::unified).collect())
    }

    /// What changed beside the files, one line for each setting.
    pub fn setting_changes(&self, old: &Self) -> Vec<String> {
        let (before, after) = (old.settings(), self.settings());
        let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        let show = |value: Option<&String>| value.map_or("(none)", String::as_str).to_owned();
        let changed = names.into_iter().filter(|name| before.get(*name) != after.get(*name));
        changed.map(|name| format!("{name}: {} -> {}", show(before.get(name)), show(after.get(name)))).collect()
    }

    fn settings(&self) -> BTreeMap<String, String> {
        let mut settings = self.machine.clone();
        settings.extend(self.version.map(|version| ("kubernetesVersion".to_owned(), version.to_string())));
        flatten("certificates", &serde_json::json!(self.certificates), &mut settings);
        flatten("agent", &serde_json::json!(self.agent), &mut settings);
        settings
    }
}

/// One that can be told from all that the user wrote. With three digits at its end, it is the start of no other.
fn unused_address(text: &str) -> Ipv4Addr {
    let address = |host| Ipv4Addr::new(192, 0, 2, host);
    (100..254).map(address).find(|address| !text.contains(&address.to_string())).unwrap_or(address(254))
}

fn flatten(name: &str, value: &Value, into: &mut BTreeMap<String, String>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => fields.iter().for_each(|(key, value)| flatten(&format!("{name}.{key}"), value, into)),
        Value::String(text) => drop(into.insert(name.to_owned(), text.clone())),
        other => drop(into.insert(name.to_owned(), other.to_string())),
    }
}

fn file_reasons(change: &FileChange<'_>) -> Vec<String> {
    match (change.old, change.new) {
        (Some(old), Some(new)) => match render::flag_changes(old, new) {
            flags if flags.is_empty() => vec![format!("{} changed", change.path)],
            flags => flags,
        },
        (None, _) => vec![format!("{} added", change.path)],
        (_, None) => vec![format!("{} removed", change.path)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workers(kubelet: &str) -> GroupConfig {
        let spec = format!("{}  kubelet: {kubelet}\n", include_str!("../../testdata/cases/small.yaml"));
        let cluster = crate::spec::load_text("spec.yaml", &spec, false).unwrap().cluster;
        GroupConfig::new(&Renderer::new(&cluster), "id", cluster.group("workers").unwrap(), BTreeMap::new()).unwrap()
    }

    #[test]
    fn a_reason_tells_the_nodes_address_from_the_users() {
        let flag = "lock-file: '/192.0.2.1/192.0.2.10/192.0.2.100/$NODE_IP_ADDRESS'";
        assert_eq!(
            workers(&format!("{{extraArgs: {{{flag}}}}}")).reasons_since(&workers("{}")),
            ["kubelet: --lock-file=/192.0.2.1/192.0.2.10/192.0.2.100/$NODE_IP_ADDRESS added"]
        );
    }
}
