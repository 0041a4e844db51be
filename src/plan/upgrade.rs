//! Which changes of Kubernetes version a running cluster can make.

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::model::{Role, Version};
use crate::plan::FoundInstance;

/// How many minor versions a kubelet may lag behind the API servers.
const KUBELET_SKEW: u32 = 3;

/// Judges by the machines that run, so a version that no machine has started with can still be taken back.
pub fn check_upgrade(machines: &[FoundInstance], wanted: Version) -> Result<()> {
    let live = machines.iter().filter(|machine| !machine.shutting_down);
    let live = live.sorted_by_key(|machine| (machine.role, &machine.group, &machine.id)).collect_vec();
    let running = || live.iter().filter_map(|machine| Some((machine.version?, machine)));
    if let Some((version, machine)) =
        running().filter(|(version, _)| *version > wanted).max_by_key(|(version, _)| *version)
    {
        bail!(
            "cannot downgrade Kubernetes to {wanted}: {} ({}) already runs {version}\n  fix: set kubernetesVersion to {version} or later",
            machine.id,
            machine.group
        );
    }
    for (version, machine) in running() {
        let steps = if machine.role.is_some_and(Role::serves_api) { 1 } else { KUBELET_SKEW };
        if version.major != wanted.major || wanted.minor > version.minor + steps {
            bail!(
                "cannot upgrade Kubernetes to {wanted} while {} ({}) runs {version}: upgrades go one minor version at a time\n  \
                 fix: go to {}.{} first, and finish its roll",
                machine.id,
                machine.group,
                version.major,
                version.minor + 1
            );
        }
    }
    Ok(())
}
