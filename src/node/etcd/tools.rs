//! etcd's own programs, from its makers' release.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::flags::Flags;
use crate::config::MachineConfig;
use crate::files;
use crate::layout::paths::ETCD_TOOLS;
use crate::model::Version;
use crate::node::install;
use crate::node::system;

/// The first of each minor version that can raise the revision.
const OLDEST: [Version; 2] = [Version::new(3, 4, 27), Version::new(3, 5, 10)];
const RESTORE_TIME: Duration = Duration::from_hours(1);

pub struct Tools(Version);

impl Tools {
    /// Those that go with the member, downloaded unless they are there.
    pub async fn fetch(machine: &MachineConfig, flags: &Flags) -> Result<Self> {
        let own = flags.version()?;
        let version = OLDEST.into_iter().filter(|oldest| oldest.minor == own.minor).fold(own, Version::max);
        let releases = machine.config.agent.releases.as_ref().context("this machine downloads no programs")?;
        let (program, stamp) = (releases.etcd(version, install::ARCHITECTURE), Path::new(ETCD_TOOLS).join("version"));
        if files::read_if_present(&stamp)? != Some(version.to_string().into()) {
            install::disk::remove(&stamp)?;
            install::fetch(&program).await?;
            files::write_atomically(&stamp, version.to_string().as_bytes(), files::PUBLIC)?;
        }
        Ok(Self(version))
    }

    pub fn etcd(&self) -> PathBuf {
        Path::new(ETCD_TOOLS).join("etcd")
    }

    /// Makes a data directory of a snapshot.
    pub async fn restore(&self, snapshot: &Path, flags: &[String]) -> Result<()> {
        let program = format!("{ETCD_TOOLS}/{}", if self.0.at_least(3, 5) { "etcdutl" } else { "etcdctl" });
        let snapshot = snapshot.to_string_lossy();
        let arguments: Vec<_> =
            ["snapshot", "restore", &snapshot].into_iter().chain(flags.iter().map(|it| &**it)).collect();
        let output = system::output(&program, &arguments, RESTORE_TIME).await?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "etcd cannot restore the snapshot: {}",
            crate::node::programs::cause_in(&said)
        );
        Ok(())
    }
}
