//! Kernel modules and settings, applied now as systemd applies them at each boot.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::sysctl_names;
use crate::files::File;
use crate::node::system::{self, QUICK};

/// Loads the modules that containers and their network need, unless the kernel has them already.
pub async fn load_modules() -> Result<()> {
    let has_overlay = fs::read_to_string("/proc/filesystems")?.split_whitespace().any(|name| name == "overlay");
    let has_bridge_filter = fs::exists("/proc/sys/net/bridge")?;
    for (module, present) in [("overlay", has_overlay), ("br_netfilter", has_bridge_filter)] {
        if !present {
            system::run("modprobe", &[module], QUICK)
                .await
                .with_context(|| format!("Kubernetes needs the kernel module {module}"))?;
        }
    }
    Ok(())
}

/// Values by their file under `/proc/sys`.
#[derive(Default, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// The present values of what `file` sets.
    pub fn named_in(file: &File) -> Self {
        let paths = sysctl_names(file).into_iter().map(|name| path_of(&name));
        Self(paths.filter_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?))).collect())
    }

    pub fn restore(&self) {
        let changed = self.0.iter().filter(|(path, value)| fs::read_to_string(path).ok().as_ref() != Some(value));
        for (path, value) in changed {
            if let Err(error) = fs::write(path, value) {
                tracing::warn!("cannot restore {path}: {error}");
            }
        }
    }
}

/// A name is written with dots or with slashes, and the other sign then stands for a dot in an interface's name.
fn path_of(name: &str) -> String {
    let has_dots = name.chars().find(|sign| matches!(sign, '.' | '/')) == Some('.');
    let parts = name.split(if has_dots { '.' } else { '/' }).map(|part| part.replace('/', "."));
    parts.fold("/proc/sys".into(), |path, part| format!("{path}/{part}"))
}

pub async fn apply_settings(file: &Path) -> Result<()> {
    let applied = system::output("/lib/systemd/systemd-sysctl", &[&file.to_string_lossy()], QUICK).await?;
    let refusal = String::from_utf8_lossy(&applied.stderr);
    ensure!(
        applied.status.success(),
        "the kernel refuses a setting: {}\n  fix: check sysctlParameters",
        refusal.trim()
    );
    Ok(())
}

/// systemd passes over a setting that it may not write, and pods have no network without this one.
pub fn check_forwarding() -> Result<()> {
    let forwarding = fs::read_to_string("/proc/sys/net/ipv4/ip_forward")?;
    ensure!(forwarding.trim() == "1", "net.ipv4.ip_forward is off, and pods need it; check sysctlParameters");
    Ok(())
}

#[test]
fn a_setting_is_found_in_either_spelling() {
    for name in ["net.ipv4.conf.eth0/1.rp_filter", "net/ipv4/conf/eth0.1/rp_filter"] {
        assert_eq!(path_of(name), "/proc/sys/net/ipv4/conf/eth0.1/rp_filter");
    }
}
