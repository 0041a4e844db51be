//! What it takes to bring a machine from one configuration to another.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use super::{GroupConfig, Service, StaticPod};
use crate::diff::{self, FileChange};
use crate::files::File;
use crate::layout::{self, paths, pki};
use crate::model::{Node, Role, Strategy};
use crate::render;

/// The kubelet keeps state by these, or its pods do, and refuses to start or loses them when they change.
const KUBELET_SETTINGS_FOR_LIFE: [&str; 13] = [
    "cgroupDriver",
    "cgroupRoot",
    "cgroupsPerQOS",
    "cpuManagerPolicy",
    "memoryManagerPolicy",
    "--cgroup-driver",
    "--cgroup-root",
    "--cgroups-per-qos",
    "--cloud-provider",
    "--cpu-manager-policy",
    "--hostname-override",
    "--memory-manager-policy",
    "--root-dir",
];

const MEMBER_FLAGS: [&str; 3] = ["initial-cluster=", "etcd-servers=", "etcd-servers-overrides="];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// What differs, one phrase for each setting or file.
    pub reasons: Vec<String>,
    /// Why a running machine cannot take it up.
    pub needs_new_machine: Option<String>,
    pub restarts: BTreeSet<Service>,
    /// Pods would be disturbed.
    pub drains: bool,
    /// Nothing differs but the list of etcd's members.
    pub follows_members: bool,
}

impl Change {
    /// Compares what the two give a machine, not how they are stored. `None` if that is the same.
    pub fn between(old: &GroupConfig, new: &GroupConfig) -> Option<Self> {
        let node = sample_node(old, new);
        let (before, after) = (old.template.unchecked_files(&node), new.template.unchecked_files(&node));
        let files = diff::changes(&before, &after);
        let name_address = |reason: String| reason.replace(&node.address.to_string(), "$NODE_IP_ADDRESS");
        let mut reasons = new.setting_changes(old);
        reasons.extend(files.iter().flat_map(file_reasons).map(name_address));
        let is_same_group = (&old.cluster_id, &old.group, old.role) == (&new.cluster_id, &new.group, new.role);
        if !is_same_group {
            reasons.push(format!("it was built as a {} of {}", old.role, old.group));
        }
        if reasons.is_empty() {
            return None;
        }

        let programs = changed_programs(old, new);
        let certificates = changed_certificates(old, new, &node);
        let mut changed: BTreeSet<&str> = files.iter().map(|file| file.path).chain(certificates).collect();
        changed.extend(programs.iter().map(String::as_str));
        changed.extend((!new.agent.has_same_tasks(&old.agent)).then_some(paths::MACHINE));
        let restarts = Self::restarts(old, new, changed, [&before, &after]);
        let drains = changes_minor(old, new)
            || restarts.contains(&Service::Containerd)
            || programs.iter().any(|path| path.ends_with("/runc"));
        let needs_new_machine =
            if is_same_group { obstacle(old, new, &files) } else { Some("its group or role changes".into()) };
        let follows_members = is_same_group
            && new.certificates.own_etcd
            && new.setting_changes(old).is_empty()
            && files.iter().all(follows_members);
        Some(Self { reasons, needs_new_machine, restarts, drains, follows_members })
    }

    /// Whether it is made in place, if nothing stands in the way.
    pub fn goes_in_place(&self, strategy: Strategy) -> bool {
        strategy == Strategy::InPlace || self.follows_members
    }

    /// A static pod's uid is a hash that differs between the kubelet's minor versions. The new kubelet would start
    /// each pod a second time and then kill the first, so they all restart in order beforehand.
    pub fn restarts(
        old: &GroupConfig,
        new: &GroupConfig,
        changed: BTreeSet<&str>,
        files: [&[File]; 2],
    ) -> BTreeSet<Service> {
        let renamed = if changes_minor(old, new) { StaticPod::all_in(files[0]) } else { Vec::new() };
        let changed = changed.into_iter().chain(renamed.iter().map(|pod| pod.path.as_str())).collect();
        Service::restarted_by(&changed, files, &new.agent.hooks)
    }

    /// What new certificates restart.
    pub fn renewal(config: &GroupConfig) -> BTreeSet<Service> {
        let files = config.template.unchecked_files(&sample_node(config, config));
        let changed = config.certificates.purposes().into_iter().map(|purpose| purpose.paths().cert).collect();
        Service::restarted_by(&changed, [&files, &files], &config.agent.hooks)
    }
}

fn follows_members(change: &FileChange<'_>) -> bool {
    let rest = |file: &File| {
        let text = file.text();
        let lists_members =
            |line: &&str| MEMBER_FLAGS.iter().any(|flag| line.trim_start_matches([' ', '-', '"']).starts_with(flag));
        text.lines().filter(|line| !lists_members(line)).map(String::from).collect::<Vec<_>>()
    };
    change.path.starts_with(layout::MANIFESTS_DIR) && change.old.map(rest) == change.new.map(rest)
}

fn changes_minor(old: &GroupConfig, new: &GroupConfig) -> bool {
    let minor = |config: &GroupConfig| config.version.map(|version| (version.major, version.minor));
    minor(old) != minor(new)
}

/// A machine changed in place must equal a new one, so whatever cannot be taken off it counts too.
fn obstacle(old: &GroupConfig, new: &GroupConfig, files: &[FileChange<'_>]) -> Option<String> {
    let mut names = old.machine.keys().chain(new.machine.keys());
    if let Some(name) = names.find(|name| old.machine.get(*name) != new.machine.get(*name)) {
        return Some(format!("{name} is a launch setting"));
    }
    let brings_runtime = |config: &GroupConfig| programs_of(config).iter().any(|(path, _)| path.ends_with("/runc"));
    let is_network = |path: &str| path == paths::CNI_TEMPLATE || path.starts_with("/etc/cni/net.d/");
    let obstacles = [
        (new.role == Role::Bastion, "a Bastion runs no agent"),
        (old.agent.etcd != new.agent.etcd, "its etcd members or their volumes change"),
        (old.agent.routes != new.agent.routes || files.iter().any(|it| is_network(it.path)), "its pod network changes"),
        (old.agent.mounts != new.agent.mounts, "volumeMounts change"),
        (old.agent.proxy != new.agent.proxy, "its user data has the proxy"),
        (brings_runtime(old) != brings_runtime(new), "containerd.skipInstall changes"),
        (old.agent.packages.iter().any(|name| !new.agent.packages.contains(name)), "a package is removed"),
    ];
    let general = obstacles.into_iter().find(|(applies, _)| *applies).map(|(_, obstacle)| obstacle.to_owned());
    general.or_else(|| files.iter().find_map(file_obstacle))
}

fn file_obstacle(change: &FileChange<'_>) -> Option<String> {
    let sides = [change.old, change.new];
    match change.path {
        paths::SYSCTLS => {
            let [old, new] = sides.map(|file| file.map(sysctl_names).unwrap_or_default());
            old.difference(&new).next().map(|name| format!("only a boot resets {name}"))
        }
        layout::KUBELET_CONFIG | layout::KUBELET_ENV => {
            let [old, new] = sides.map(|file| file.map(render::settings_of).unwrap_or_default());
            let name = KUBELET_SETTINGS_FOR_LIFE.into_iter().find(|name| old.get(*name) != new.get(*name))?;
            Some(format!("a kubelet cannot change {name} under its pods"))
        }
        "/etc/containerd/config.toml" => {
            let [old, new] = sides.map(|file| file?.text().parse::<toml_edit::DocumentMut>().ok());
            let folder =
                |config: &Option<toml_edit::DocumentMut>, key| Some(config.as_ref()?.get(key)?.as_str()?.to_owned());
            let key = ["root", "state"].into_iter().find(|key| folder(&old, key) != folder(&new, key))?;
            Some(format!("containerd would lose its containers with another {key}"))
        }
        _ => None,
    }
}

pub fn sysctl_names(file: &File) -> BTreeSet<String> {
    let name = |line: &str| Some(line.split_once('=')?.0.trim().trim_start_matches('-').to_owned());
    file.text().lines().filter_map(name).collect()
}

/// Each download's main path and its address.
fn programs_of(config: &GroupConfig) -> Vec<(String, String)> {
    let programs = config.programs("amd64").into_iter();
    programs.map(|program| (format!("{}/{}", program.directory, program.name), program.url)).collect()
}

fn changed_programs(old: &GroupConfig, new: &GroupConfig) -> Vec<String> {
    let had = programs_of(old);
    programs_of(new).into_iter().filter(|program| !had.contains(program)).map(|(path, _)| path).collect()
}

fn changed_certificates(old: &GroupConfig, new: &GroupConfig, node: &Node) -> Vec<&'static str> {
    let (old, new) = (&old.certificates, &new.certificates);
    let changed = new.purposes().into_iter().filter(|&purpose| !new.keeps(old, purpose, node));
    let encryption = (old.encrypt_secrets != new.encrypt_secrets).then_some(pki::ENCRYPTION_CONFIG);
    changed.map(|purpose| purpose.paths().cert).chain(encryption).collect()
}

/// Its address can be told from all that the user wrote. With three digits at its end, it is the start of no other.
fn sample_node(old: &GroupConfig, new: &GroupConfig) -> Node {
    let text = serde_json::json!([old.template, new.template]).to_string();
    let address = |host| Ipv4Addr::new(192, 0, 2, host);
    let unused = (100..254).map(address).find(|address| !text.contains(&address.to_string()));
    Node { name: new.group.clone(), address: unused.unwrap_or(address(254)).into() }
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
