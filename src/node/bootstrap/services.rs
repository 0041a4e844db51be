//! Starts the machine's units, and restarts those whose files have changed since they started.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::Result;

use crate::files::sha256_hex;
use crate::layout;
use crate::layout::paths::{self, AGENT_UNIT, CONTAINERD_UNIT, KUBELET_UNIT, LEAVE_UNIT};
use crate::model::Role;
use crate::node::system::{self, systemctl};

/// Each of keelson's units that may be restarted, with the beginnings of the paths that it reads once, at its start.
/// keelson-leave is not among them: stopping it stops every container.
const INPUTS: [(&str, &[&str]); 3] = [
    (CONTAINERD_UNIT, &[paths::CONTAINERD_DIR, "/usr/local/bin/containerd"]),
    (
        KUBELET_UNIT,
        &[
            "/usr/local/bin/kubelet",
            "/var/lib/kubelet/",
            layout::KUBELET_KUBECONFIG,
            paths::CNI_TEMPLATE,
            layout::pki::CA.cert,
        ],
    ),
    (
        AGENT_UNIT,
        &[layout::AGENT_BINARY, paths::MACHINE, layout::AGENT_KUBECONFIG, "/etc/keelson/pki/", layout::pki::DIR],
    ),
];

/// Units by name, each with a digest of the state of its inputs.
pub type Units = BTreeMap<String, String>;

/// The units that a machine runs, given the paths that keelson has installed on it.
pub fn wanted(role: Role, hooks: &[String], installed: &[&str]) -> Units {
    let own = INPUTS.into_iter().filter(|_| role.runs_kubelet());
    let units = own.chain(hooks.iter().map(|hook| (hook.as_str(), &[][..])));
    units.map(|(unit, inputs)| (unit.to_string(), state_of(inputs_of(unit, inputs, installed)))).collect()
}

fn inputs_of<'a>(unit: &str, prefixes: &[&str], installed: &[&'a str]) -> Vec<&'a str> {
    // This prefix takes in the unit's drop-ins as well.
    let own = paths::unit(unit);
    let is_input = |path: &&str| path.starts_with(&own) || prefixes.iter().any(|prefix| path.starts_with(prefix));
    installed.iter().copied().filter(is_input).collect()
}

/// Taken from the disk and not from this run's writes, so that a run cut off before the restart is made good.
fn state_of(paths: Vec<&str>) -> String {
    let times = paths.into_iter().map(|path| (path, fs::metadata(path).map(|m| (m.mtime(), m.mtime_nsec())).ok()));
    sha256_hex(format!("{:?}", times.collect::<BTreeMap<_, _>>()).as_bytes())
}

/// Stops hooks that are no longer wanted, while their files are still there.
pub async fn retire(started: &Units, hooks: &[String]) -> Result<()> {
    let is_own = |unit: &str| INPUTS.iter().any(|(own, _)| *own == unit);
    let has_file = |unit: &str| fs::exists(paths::unit(unit)).unwrap_or(false);
    let old: Vec<_> = started.keys().filter(|unit| !is_own(unit) && !hooks.contains(unit) && has_file(unit)).collect();
    systemctl(&["disable", "--now", "--quiet"], &old).await
}

pub async fn start(role: Role, hooks: &[String], wanted: &Units, started: &Units) -> Result<()> {
    let changed = |unit: &str| wanted.get(unit) != started.get(unit);
    let own: &[&str] = if role.runs_kubelet() { &[CONTAINERD_UNIT, AGENT_UNIT, LEAVE_UNIT, KUBELET_UNIT] } else { &[] };
    let all: Vec<&str> = hooks.iter().map(String::as_str).chain(own.iter().copied()).collect();
    systemctl(&["enable", "--quiet", "--no-reload"], &all).await?;
    system::reload_units().await?;

    // Hooks are queued first, so that their `before` holds, and not awaited, since one may wait for the cluster.
    // A hook that has run is not run again until it changes. A template has nothing to start.
    let new_hooks: Vec<_> = hooks.iter().filter(|hook| changed(hook) && !hook.contains("@.")).collect();
    systemctl(&["restart", "--no-block"], &new_hooks).await?;
    for unit in own {
        let verb = if changed(unit) { "restart" } else { "start" };
        if changed(unit) {
            tracing::info!("starting {unit}");
        }
        systemctl(&[verb], &[unit]).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_restarts_for_its_own_files_alone() {
        let drop_in = "/etc/systemd/system/kubelet.service.d/proxy.conf";
        let installed =
            [layout::KUBELET_ENV, drop_in, "/etc/containerd/config.toml", "/etc/kubernetes/manifests/etcd.yaml"];
        let inputs = INPUTS.map(|(unit, prefixes)| inputs_of(unit, prefixes, &installed));
        assert_eq!(inputs, [vec!["/etc/containerd/config.toml"], vec![layout::KUBELET_ENV, drop_in], vec![]]);
    }

    #[test]
    fn a_bastion_runs_only_hooks_and_no_machine_restarts_the_leave_unit() {
        let hooks = ["audit.service".to_string()];
        assert_eq!(wanted(Role::Bastion, &hooks, &[]).into_keys().collect::<Vec<_>>(), hooks);
        assert!(!wanted(Role::Master, &hooks, &[]).contains_key(LEAVE_UNIT));
    }
}
