//! Which changes of version the machines that run can make.

use itertools::Itertools;

use super::Versions;
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, EtcdCluster, Role, Version};
use crate::render::{self, LAST_OF_3_5};

/// How many minor versions a kubelet may lag behind the API servers.
const KUBELET_SKEW: u32 = 3;
/// Older ones may keep members that were removed, and 3.6 would take those for real.
const FIRST_FIT_FOR_3_6: Version = Version::new(3, 5, 26);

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
    for etcd in wanted.etcd.clusters().iter().filter(|etcd| etcd.component.image.is_some()) {
        if let Some(step) = step_for(machines.iter().copied(), wanted, etcd) {
            let message =
                format!("etcd goes to 3.6 only from {FIRST_FIT_FOR_3_6} or later, and a Master runs an older one");
            found.error(&etcd.origin, message, format!("upgrade every Master to an image of {step} first"));
        }
    }
    found
}

/// The cluster that Masters must run before they can run `wanted`, if there is one, and words for that.
pub fn etcd_step(machines: &[Installed], wanted: &Cluster) -> Option<(Cluster, String)> {
    let step = |etcd: &EtcdCluster| step_for(machines.iter(), wanted, etcd);
    let (etcd, version) = wanted.etcd.clusters().iter().find_map(|etcd| Some((etcd, step(etcd)?)))?;
    let words =
        format!("etcd goes to {version} on every Master before it goes to {}", render::etcd_version(wanted, etcd));
    Some((wanted.with_etcd_versions(step), words))
}

/// Once a member runs 3.6, the way back would be the greater risk.
fn step_for<'a>(
    machines: impl Iterator<Item = &'a Installed>,
    wanted: &Cluster,
    etcd: &EtcdCluster,
) -> Option<Version> {
    let (oldest, newest) =
        machines.filter_map(|it| it.versions.etcd.get(&etcd.kind).copied()).minmax().into_option()?;
    let is_upgrade = render::etcd_version(wanted, etcd).at_least(3, 6) && !newest.at_least(3, 6);
    (is_upgrade && oldest.at_least(3, 5) && oldest < FIRST_FIT_FOR_3_6).then(|| newest.max(LAST_OF_3_5))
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
