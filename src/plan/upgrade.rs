//! Which changes of version the machines that run can make.

use itertools::Itertools;

use super::Versions;
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, Role, Version};

/// How many minor versions a kubelet may lag behind the API servers.
const KUBELET_SKEW: u32 = 3;

/// What one instance or host runs.
#[derive(Clone, Debug)]
pub struct Installed {
    /// As a message names the machine.
    pub name: String,
    pub role: Option<Role>,
    pub versions: Versions,
}

/// Judges by the machines, so an upgrade that none of them runs can still be rolled back.
pub fn check_upgrade(machines: &[Installed], wanted: &Cluster) -> Diagnostics {
    let machines = machines.iter().sorted_by_key(|machine| (machine.role, &machine.name)).collect_vec();
    let mut found = Diagnostics::new();
    let kubernetes = machines.iter().map(|machine| {
        let skew = if machine.role.is_some_and(Role::serves_api) { 1 } else { KUBELET_SKEW };
        (&*machine.name, machine.versions.kubernetes, skew)
    });
    if let Some((message, fix)) = obstacle("Kubernetes", kubernetes.collect(), wanted.version) {
        found.error(wanted.origin_of("kubernetesVersion"), message, fix);
    }
    for (kind, version) in Versions::of(wanted).etcd {
        let members = machines.iter().filter_map(|one| Some((&*one.name, *one.versions.etcd.get(&kind)?, 1)));
        if let Some((message, fix)) = obstacle(kind.pod_name(), members.collect(), version) {
            found.error(wanted.origin_of("etcdClusters"), message, fix);
        }
    }
    found
}

/// The cause and the fix. Each machine comes with its version, and with how many minor versions it may lag.
fn obstacle(program: &str, running: Vec<(&str, Version, u32)>, wanted: Version) -> Option<(String, String)> {
    if let Some((name, version, _)) = running.iter().filter(|one| one.1 > wanted).max_by_key(|one| one.1) {
        return Some((
            format!("cannot downgrade {program} to {wanted}: {name} already runs {version}"),
            format!("use {version} or a later version"),
        ));
    }
    let (name, version, _) = running.iter().find(|(_, version, skew)| {
        version.major != wanted.major || wanted.minor > version.minor.saturating_add(*skew)
    })?;
    Some((
        format!(
            "cannot upgrade {program} to {wanted} while {name} runs {version}: upgrades go one minor version at a time"
        ),
        format!("finish the upgrade to {}.{} on every machine first", version.major, version.minor + 1),
    ))
}
