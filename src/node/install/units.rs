//! The systemd units that a machine runs.

use std::fs;

use anyhow::Result;
use serde_json::json;

use super::disk;
use crate::config::GroupConfig;
use crate::files::File;
use crate::layout;
use crate::layout::paths::{self, AGENT_UNIT, CONTAINERD_UNIT, KUBELET_UNIT, LEAVE_UNIT, REVERT_UNIT};
use crate::node::system::{self, systemctl};
use crate::templates::fill;

/// In the order in which they start.
pub fn own(config: &GroupConfig) -> &'static [&'static str] {
    if config.role.runs_kubelet() { &[CONTAINERD_UNIT, AGENT_UNIT, LEAVE_UNIT, KUBELET_UNIT] } else { &[] }
}

pub fn all(config: &GroupConfig) -> Vec<&str> {
    config.agent.hooks.iter().map(String::as_str).chain(own(config).iter().copied()).collect()
}

pub async fn enable(config: &GroupConfig) -> Result<()> {
    systemctl(&["enable", "--quiet", "--no-reload"], &all(config)).await?;
    system::reload_units().await
}

/// Stops the hooks that only `from` has, while their files are still there.
pub async fn retire(from: &GroupConfig, to: &GroupConfig) -> Result<()> {
    let has_file = |unit: &str| fs::exists(paths::unit(unit)).unwrap_or(false);
    let old: Vec<_> = from.agent.hooks.iter().filter(|unit| !to.agent.hooks.contains(unit) && has_file(unit)).collect();
    systemctl(&["disable", "--now", "--quiet"], &old).await
}

/// Hooks are queued before the other units, so that their `before` holds, and not awaited, since one may wait for
/// the cluster.
pub async fn queue_hooks<'a>(hooks: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let hooks: Vec<_> = hooks.into_iter().filter(|hook| !is_template(hook)).collect();
    systemctl(&["restart", "--no-block"], &hooks).await
}

pub fn is_template(unit: &str) -> bool {
    unit.contains("@.")
}

/// The program that `REVERT_UNIT` runs: this one, whichever is installed by then.
pub fn reverting_program() -> std::path::PathBuf {
    disk::beside(layout::AGENT_BINARY, "revert")
}

/// It belongs to the installer and not to a configuration, so no change can break it.
pub async fn install_revert_unit() -> Result<()> {
    let values = json!({"undo": paths::UNDO, "program": reverting_program()});
    let text = fill(include_str!("../../../templates/machine/keelson-revert.service"), &values);
    let unit = File::new(paths::unit(REVERT_UNIT), text);
    if disk::stage(&unit)? {
        disk::Side::New.put_in_place(&unit.path)?;
    }
    systemctl(&["enable", "--quiet", "--no-reload"], &[REVERT_UNIT]).await?;
    disk::sync([unit.path.as_str(), &paths::unit(&format!("multi-user.target.wants/{REVERT_UNIT}"))])
}
