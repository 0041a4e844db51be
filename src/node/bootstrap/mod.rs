//! `keelson node bootstrap`: makes a machine what its configuration says. It changes only what differs, so it can
//! be run again, also after it was cut off.

mod aws;
mod disk;
mod download;
mod installed;
mod kernel;
mod packages;
mod preflight;
mod services;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use futures::future::try_join_all;
use jiff::Timestamp;

pub use self::aws::instance;
use self::installed::{Installed, all_exist};
use super::containers::Processes;
use super::{leave, machine, system};
use crate::config::{Bundle, GroupConfig, MachineConfig};
use crate::files::{self, File};
use crate::layout;
use crate::layout::paths;

/// Installs a bundle from `keelson export node`.
pub async fn host(bundle: Bundle) -> Result<()> {
    let addresses: Vec<_> = if_addrs::get_if_addrs()?.iter().map(if_addrs::Interface::ip).collect();
    bundle.check_fits(&addresses, machine::find()?.as_ref(), Timestamp::now())?;
    let run = Run::begin(bundle.machine)?;
    preflight::check(Path::new("/"), &run.files, &run.installed.files)?;
    let config = &run.machine.config;
    let (downloads, ()) = tokio::try_join!(run.download(), packages::install(config.role, &config.agent))?;
    disk::install_self()?;
    run.finish(downloads, bundle.credentials).await
}

/// The paths that each download gave, by its address.
type Downloads = BTreeMap<String, Vec<String>>;

/// What an instance's bootstrap and a host's have in common.
struct Run {
    machine: MachineConfig,
    files: Vec<File>,
    installed: Installed,
    start: Instant,
    _only_run: fs::File,
}

impl Run {
    fn begin(machine: MachineConfig) -> Result<Self> {
        let is_root = fs::metadata("/proc/self").is_ok_and(|process| process.uid() == 0);
        ensure!(is_root, "the bootstrap changes the whole machine\n  fix: run it as root, on Linux");
        ensure!(fs::exists("/run/systemd/system")?, "this machine does not run systemd, which keelson needs");
        let lock = fs::File::create("/run/keelson-bootstrap.lock")?;
        lock.try_lock().map_err(|_| anyhow!("another bootstrap is running\n  fix: wait for it to end"))?;

        let GroupConfig { role, group, cluster_name, template, .. } = &machine.config;
        tracing::info!("making this machine {role} {} of {group} in {cluster_name}", machine.node.name);
        let files = template.files(&machine.node)?;
        Ok(Self { machine, files, installed: Installed::load()?, start: Instant::now(), _only_run: lock })
    }

    async fn download(&self) -> Result<Downloads> {
        let GroupConfig { version, agent, .. } = &self.machine.config;
        let (Some(version), Some(releases)) = (version, &agent.releases) else { return Ok(Downloads::new()) };
        let client = download::client()?;
        let programs = releases.programs(*version, if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" });
        let downloads = programs.iter().map(async |program| {
            let paths = match self.installed.downloads.get(&program.url) {
                Some(paths) if all_exist(paths) => paths.clone(),
                _ => download::install(&client, program).await?,
            };
            anyhow::Ok((program.url.clone(), paths))
        });
        Ok(try_join_all(downloads).await?.into_iter().collect())
    }

    /// Writes the files, removes those that are no longer wanted, and starts the units.
    async fn finish(mut self, downloads: Downloads, credentials: Vec<File>) -> Result<()> {
        let (role, hooks) = (self.machine.config.role, &self.machine.config.agent.hooks);
        services::retire(&self.installed.units, hooks).await?;

        let own = self.machine.to_file();
        let wanted: Vec<&File> = credentials.iter().chain([&own]).chain(&self.files).collect();
        let paths: BTreeSet<String> = wanted.iter().map(|file| file.path.clone()).collect();
        // Recorded before they are written, so that no file is ever left that a later run does not know of.
        self.installed.files.extend(paths.iter().cloned());
        self.installed.downloads = downloads;
        self.installed.save()?;
        let outdated = disk::outdated(Path::new("/"), wanted)?;
        let stale: Vec<&String> = self.installed.files.difference(&paths).collect();
        self.replace_files(&outdated, &stale).await?;

        if role.runs_kubelet() {
            fs::create_dir_all(layout::MANIFESTS_DIR).context("cannot create the folder for static pods")?;
            disk::link_resolver(paths::RESOLVER)?;
            kernel::load_modules().await?;
        }
        if paths.contains(paths::SYSCTLS) {
            kernel::apply_settings(paths::SYSCTLS).await?;
        }
        if role.runs_kubelet() {
            kernel::check_forwarding()?;
        }

        let programs = self.installed.downloads.values().flatten();
        let all: Vec<&str> = paths.iter().chain(programs).map(String::as_str).chain([layout::AGENT_BINARY]).collect();
        let units = services::wanted(role, hooks, &all);
        services::start(role, hooks, &units, &self.installed.units).await?;

        let credentials = credentials.into_iter().map(|file| file.path).collect();
        Installed { files: paths, credentials, units, ..self.installed }.save()?;
        files::write_atomically(Path::new(paths::FINISHED), b"", files::PUBLIC)?;
        tracing::info!("the bootstrap is done after {:.1?}", self.start.elapsed());
        Ok(())
    }

    /// Also deals with the containers that have read the old files. Units are restarted later.
    async fn replace_files(&self, outdated: &[&File], stale: &[&String]) -> Result<()> {
        let is_running = !self.installed.units.is_empty();
        let changed = || outdated.iter().map(|file| &file.path).chain(stale.iter().copied());
        let touches = |prefix: &str| is_running && changed().any(|path| path.starts_with(prefix));
        // Static pods have single files mounted, and would go on with the old ones.
        if self.machine.config.role.serves_api() && touches("/etc/kubernetes/") {
            tracing::info!("stopping the control plane on this machine, to give it its new files");
            system::systemctl(&["stop"], &[paths::KUBELET_UNIT]).await?;
            leave::stop_control_plane(&self.machine).await;
        }
        if touches(paths::CNI_TEMPLATE) {
            disk::remove(paths::CNI_GENERATED)?;
        }
        disk::write(Path::new("/"), outdated)?;
        stale.iter().try_for_each(|path| disk::remove(path))?;
        tracing::info!("wrote {} files and removed {}", outdated.len(), stale.len());
        // kube-proxy watches its configuration, but not for a file that is replaced. The kubelet starts it again.
        if touches(layout::KUBE_PROXY_DIR) {
            system::systemctl(&["start"], &[paths::CONTAINERD_UNIT]).await?;
            Processes::of_component("kube-proxy").await?.terminate().await?;
        }
        Ok(())
    }
}
