//! Keeping the credentials that users bring as file assets out of rendered output and previews.

use serde_json::Value;

use super::components::control_plane_of;
use super::document::Document;
use super::flags;
use super::template::NodeTemplate;
use crate::files::{File, sha256_hex};
use crate::layout::paths;
use crate::model::{Cluster, Group};
use crate::objects::items;

/// What gives a file away: a PEM key, a kubeconfig's key, the keys that encrypt Secrets, or registries' logins.
const MARKS: [&str; 4] = ["PRIVATE KEY-----", "client-key-data", "EncryptionConfiguration", "\"auths\""];
/// How the paths end at which a kubelet looks for registries' logins.
const LOGIN_FILES: [&str; 3] = [paths::REGISTRY_CREDENTIALS, "/.docker/config.json", "/.dockercfg"];

const CREDENTIAL_FLAGS: [&str; 5] = [
    "audit-webhook-config-file",
    "authentication-token-webhook-config-file",
    "authorization-webhook-config-file",
    "encryption-provider-config",
    "token-auth-file",
];

impl NodeTemplate {
    /// The template as people may see it. A file with credentials keeps just enough of its hash to show a change.
    pub fn redacted(mut self) -> Self {
        let named = named_in(&self.documents);
        let holds_credentials = |file: &File| {
            named.contains(&file.path)
                || self.others_credentials.contains(&file.path)
                || LOGIN_FILES.iter().any(|end| file.path.ends_with(end))
                || MARKS.iter().any(|mark| file.text().contains(mark))
        };
        for file in self.fixed.iter_mut().filter(|file| holds_credentials(file)) {
            file.content = format!("(hidden: holds credentials; version {})\n", &sha256_hex(&file.content)[..6]).into();
        }
        self
    }
}

/// The files that any of the cluster's API servers reads credentials from.
pub fn named_by_api_servers(cluster: &Cluster) -> Vec<String> {
    let servers = cluster.groups.iter().filter(|group| group.role.serves_api());
    servers.flat_map(|group| named_in(&control_plane_of(cluster, group).documents)).collect()
}

/// An asset without `roles` also reaches groups that run no API server, where no flag gives it away.
pub fn named_by_others(group: &Group, own: &[Document], in_cluster: &[String]) -> Vec<String> {
    let own = named_in(own);
    let paths = group.file_assets.iter().map(|asset| &asset.path);
    paths.filter(|path| in_cluster.contains(path) && !own.contains(path)).cloned().collect()
}

/// The values of the pods' credential flags, whether after `=` or in the next word.
fn named_in(documents: &[Document]) -> Vec<String> {
    let containers = documents.iter().flat_map(|document| items(&document.body["spec"]["containers"]));
    let words = containers.flat_map(|container| items(&container["command"]).iter().chain(items(&container["args"])));
    let words: Vec<&str> = words.filter_map(Value::as_str).collect();
    let named = words.iter().enumerate().filter_map(|(index, word)| {
        let (_, value) = flags::split(word).filter(|(name, _)| CREDENTIAL_FLAGS.contains(&name.as_str()))?;
        value.or(words.get(index + 1).copied())
    });
    named.map(String::from).collect()
}
