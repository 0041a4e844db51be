//! The rendered settings that a running cluster's data and network hang on, however the spec has set them.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::IpNet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::check::Program;
use super::context::Context;
use super::{flags, renderer, versions};
use crate::diagnostics::{Diagnostics, Origin};
use crate::files::sha256_hex;
use crate::layout::pki;
use crate::model::{Cluster, Group, Version};
use crate::objects::items;

const NO_KEY: &str = "no key";
const REBUILD: &str = "change it back, or build a new cluster and move the workloads there";

/// Stored with what was built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Vitals {
    /// Each with the values that the groups have for it.
    settings: BTreeMap<String, BTreeSet<String>>,
    /// Each resource with a key that the API servers write it with. A key is told by its name and a part of its hash.
    writing_keys: BTreeSet<(String, String)>,
}

struct Setting {
    title: String,
    value: String,
    /// What a change would do.
    loss: &'static str,
    origin: Origin,
    /// The spec has a field for it, whose own guard knows which changes are safe.
    may_change: bool,
}

/// How one group's API servers encrypt: for each resource, its keys, of which the first writes.
struct Encryption {
    keys: Vec<(String, Vec<String>)>,
    origin: Origin,
}

impl Vitals {
    pub const POD_RANGE: &str = "kube-controller-manager's --cluster-cidr";
    pub const SERVICE_RANGE: &str = "kube-apiserver's --service-cluster-ip-range";

    pub fn of(cluster: &Cluster) -> Self {
        let (settings, encryptions) = read(cluster);
        let mut vitals = Self::default();
        for Setting { title, value, .. } in settings {
            vitals.settings.entry(title).or_default().insert(value);
        }
        let resources = encryptions.iter().flat_map(|encryption| &encryption.keys);
        vitals.writing_keys = resources.filter_map(|(it, keys)| Some((it.clone(), keys.first()?.clone()))).collect();
        vitals
    }

    pub fn has(&self, title: &str, value: &str) -> bool {
        self.settings.get(title).is_some_and(|values| values.contains(value))
    }

    /// Of going from these to `wanted`.
    pub fn refusals(&self, wanted: &Cluster) -> Diagnostics {
        let (mut found, (settings, encryptions)) = (Diagnostics::new(), read(wanted));
        let changed = settings.iter().filter(|it| !it.may_change && !self.has(&it.title, &it.value));
        for Setting { title, value, loss, origin, .. } in changed {
            let change = match self.settings.get(title) {
                Some(old) => format!("change from {} to {value}", old.iter().join(" or ")),
                None => format!("be set to {value} on a cluster that runs"),
            };
            found.error(origin, format!("{title} cannot {change}: {loss}"), REBUILD);
        }
        for (encryption, (resource, key)) in encryptions.iter().cartesian_product(&self.writing_keys) {
            let covering = encryption.keys.iter().find(|(listed, _)| listed == resource || listed.starts_with('*'));
            if !covering.map_or(key == NO_KEY, |(_, keys)| keys.contains(key)) {
                let message = format!(
                    "with this --encryption-provider-config, the API servers could not read the {resource} that were written with {key}"
                );
                let fix = if key == NO_KEY {
                    "end the providers with `identity: {}`"
                } else {
                    "keep that key beside the new one, until all is written again"
                };
                found.error(&encryption.origin, message, fix);
            }
        }
        found
    }
}

fn read(cluster: &Cluster) -> (Vec<Setting>, Vec<Encryption>) {
    let (mut settings, mut encryptions) = (Vec::new(), Vec::new());
    for group in &cluster.groups {
        let (template, _) = renderer::documents(&Context { cluster, group }, &mut Diagnostics::new());
        for program in &template.programs() {
            let origin = |names: &[&str]| {
                let places = names.iter().flat_map(|name| [(&program.path, *name), (&program.document_path, *name)]);
                let mut origins = places
                    .chain([(&program.document_path, "")])
                    .filter_map(|(path, name)| template.origins_of(path).remove(name));
                origins.next().unwrap_or_else(|| cluster.origin.clone())
            };
            for (name, value, loss) in settings_of(cluster, program) {
                let variable = format!("env ETCD_{}", name.to_uppercase().replace('-', "_"));
                let (title, origin) = match name {
                    "clusterDomain" => ("the kubelet's cluster domain".into(), origin(&["cluster-domain", name])),
                    "data-dir" => (program.describe(name), origin(&[name, "volume etcd-data"])),
                    "initial-advertise-peer-urls" => (program.describe(name), origin(&[name, "listen-peer-urls"])),
                    _ => (program.describe(name), origin(&[name, &variable])),
                };
                settings.extend(value.map(|value| Setting { title, value, loss, origin, may_change: false }));
            }
            settings.extend(minor_version(cluster, program, origin(&["image"])));
            if program.name == "kube-apiserver" {
                encryptions.push(encryption(group, program, origin(&["encryption-provider-config"])));
            }
        }
    }
    (settings, encryptions)
}

fn minor_version(cluster: &Cluster, program: &Program, origin: Origin) -> Option<Setting> {
    let of_spec = versions::etcd_version_of_pod(cluster, program.title()).unwrap_or(cluster.version);
    let tagged = Version::of_image(program.container["image"].as_str()?);
    // An image of one's own may be numbered in its own way.
    let tagged = tagged.filter(|it| it.major == of_spec.major && it.minor.abs_diff(of_spec.minor) < 10)?;
    Some(Setting {
        title: format!("the version in {}'s image", program.title()),
        value: format!("{}.{}", tagged.major, tagged.minor),
        loss: "only a change of the spec's own version upgrades in a safe order",
        origin,
        may_change: tagged.minor == of_spec.minor,
    })
}

/// Each flag or field, its value in one spelling unless it is harmless, and what a change would do.
fn settings_of(cluster: &Cluster, program: &Program) -> Vec<(&'static str, Option<String>, &'static str)> {
    let variable = |name: &str| program.etcd_variables().find(|(_, flag, _)| flag == name).map(|(.., value)| value);
    let flag = |name: &str| program.flag(name).or_else(|| variable(name)).filter(|value| !value.is_empty());
    let folder = |name: &str| {
        let on_machine = |path: &str| program.host_path(path).unwrap_or_else(|| format!("{path} in the container"));
        Some(flag(name).map_or("the default".into(), on_machine))
    };
    let ranges = |text: &str| {
        let range = |it: &str| it.trim().parse().map_or(it.into(), |range: IpNet| range.trunc().to_string());
        text.split(',').map(range).join(",")
    };
    let services = || {
        (
            "service-cluster-ip-range",
            Some(flag("service-cluster-ip-range").map_or("the default".into(), ranges)),
            "Services hold its addresses",
        )
    };
    match &*program.name {
        "etcd" => {
            let is_forced = flag("force-new-cluster").and_then(flags::boolean) == Some(true);
            let peers = flag("initial-advertise-peer-urls").unwrap_or_default().split(',');
            let ends =
                peers.filter_map(|url| Some(format!("{}://…:{}", url.split_once(':')?.0, url.rsplit_once(':')?.1)));
            vec![
                ("data-dir", folder("data-dir"), "the member would start without its data"),
                ("wal-dir", folder("wal-dir"), "the member would start without its log"),
                ("force-new-cluster", is_forced.then(|| "true".into()), "each member would drop the others"),
                ("config-file", flag("config-file").map(String::from), "etcd would skip every other flag"),
                ("initial-advertise-peer-urls", Some({ ends }.join(",")), "the other members know it by that"),
            ]
        }
        "kube-apiserver" => {
            let prefix = flag("etcd-prefix").unwrap_or("registry").trim_matches('/');
            let overrides = program.flags.iter().filter(|(name, _)| name == "etcd-servers-overrides");
            let moved = overrides.flat_map(|(_, list)| list.split(',')).filter_map(|item| item.split('#').next());
            // Events last an hour.
            let moved = moved.filter(|resource| !["", "/events"].contains(resource)).sorted().join(",");
            vec![
                ("etcd-prefix", Some(format!("/{prefix}")), "the API would start empty"),
                (
                    "etcd-servers-overrides",
                    Some(if moved.is_empty() { "none".into() } else { moved }),
                    "those objects would stay behind",
                ),
                services(),
            ]
        }
        "kube-controller-manager" => {
            vec![("cluster-cidr", flag("cluster-cidr").map(ranges), "every node holds a part of it"), services()]
        }
        "kube-proxy" => {
            let own = program.value("clusterCIDR").map(|text| ranges(&text));
            let own = own.filter(|own| *own != cluster.network.pods.iter().join(","));
            vec![("clusterCIDR", own, "it would take the pods for outsiders")]
        }
        "kubelet" => {
            let domain =
                flag("cluster-domain").map(String::from).or(program.value("clusterDomain")).unwrap_or_default();
            vec![("clusterDomain", Some(domain.trim_end_matches('.').into()), "pods and their tokens hold it")]
        }
        _ => Vec::new(),
    }
}

fn encryption(group: &Group, program: &Program, origin: Origin) -> Encryption {
    let path = program.flag("encryption-provider-config").and_then(|path| program.host_path(path));
    let file = path.as_ref().map(|path| {
        if path == pki::ENCRYPTION_CONFIG { "keelson's key".into() } else { format!("the keys in {path}") }
    });
    let Some(asset) = group.file_assets.iter().find(|asset| Some(&asset.path) == path.as_ref()) else {
        return Encryption {
            keys: vec![("secrets".into(), file.into_iter().chain([NO_KEY.into()]).collect())],
            origin,
        };
    };
    let (document, _) = asset.document().unwrap_or_default();
    let mut keys = Vec::new();
    for entry in items(&document["resources"]) {
        let providers = items(&entry["providers"]).iter().filter_map(Value::as_object).flatten();
        // The machines may have had the same file from elsewhere.
        let own: Vec<String> =
            providers.flat_map(|(kind, provider)| keys_of(kind, provider)).chain(file.clone()).collect();
        keys.extend(items(&entry["resources"]).iter().filter_map(Value::as_str).map(|it| (it.to_owned(), own.clone())));
    }
    if !keys.iter().any(|(resource, _)| resource == "secrets" || resource.starts_with('*')) {
        keys.push(("secrets".into(), vec![NO_KEY.into()]));
    }
    Encryption { keys, origin: asset.origin.clone() }
}

fn keys_of(kind: &str, provider: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().trim().to_owned();
    let key = |key: &Value| {
        format!(
            "the {kind} key `{}` (version {})",
            text(&key["name"]),
            &sha256_hex(text(&key["secret"]).as_bytes())[..6]
        )
    };
    match kind {
        "identity" => vec![NO_KEY.into()],
        "kms" => vec![format!("the KMS provider `{}`", text(&provider["name"]))],
        _ => items(&provider["keys"]).iter().map(key).collect(),
    }
}
