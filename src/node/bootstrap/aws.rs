//! The bootstrap of an EC2 instance, which gets its certificates and its etcd volumes by itself.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;
use futures::future::try_join_all;
use jiff::Timestamp;

use super::installed::all_exist;
use super::{Run, packages};
use crate::config::{GroupConfig, MachineConfig, Source};
use crate::files::File;
use crate::layout::paths;
use crate::location::Location;
use crate::model::Role;
use crate::node::cloud::{self, Instance};
use crate::node::etcd::Flags;
use crate::node::volume::Takeover;
use crate::node::{BOOT_TIMEOUT, issuer};
use crate::pki;
use crate::state::ClusterState;
use crate::wait::Wait;

pub async fn instance(config: GroupConfig, store: Location) -> Result<()> {
    let instance = Instance::this().await?;
    let state = cloud::state(&store, &config.cluster_name).await?;
    let source = Source::Aws { region: instance.region.clone(), store };
    let mut run = Run::begin(MachineConfig { node: instance.node.clone(), source, config })?;
    if run.machine.config.role.runs_kubelet() {
        let flag = format!("KUBELET_CLOUD_ARGS=--provider-id=aws:///{}/{}\n", instance.zone, instance.node.name);
        run.files.push(File::new(paths::KUBELET_CLOUD_ENV, flag));
    }

    let packages_then_volumes = async {
        packages::install(run.machine.config.role, &run.machine.config.agent).await?;
        take_over_members(&run, &state, &instance).await
    };
    let (downloads, credentials, ()) = tokio::try_join!(
        Box::pin(run.download()),
        Box::pin(credentials(&run, &state, &instance)),
        Box::pin(packages_then_volumes),
    )?;
    run.finish(downloads, credentials).await
}

async fn credentials(run: &Run, state: &ClusterState, instance: &Instance) -> Result<Vec<File>> {
    let (config, kept) = (&run.machine.config, &run.installed.credentials);
    if !kept.is_empty() && all_exist(kept) {
        return kept.iter().map(|path| read(path)).collect();
    }
    match &config.agent.issuer {
        Some(host) => issuer::request(state, config, &instance.node, &instance.region, host).await,
        None if config.role == Role::Master => {
            let authorities =
                Wait::new("the cluster's authorities", BOOT_TIMEOUT).retry(|| state.authorities()).await?;
            pki::issue_all(&authorities, &config.certificates, &instance.node, Timestamp::now())
        }
        None => Ok(Vec::new()),
    }
}

fn read(path: &str) -> Result<File> {
    let mode = fs::metadata(path)?.permissions().mode() & 0o777;
    Ok(File { path: path.into(), content: fs::read(path)?, mode })
}

async fn take_over_members(run: &Run, state: &ClusterState, instance: &Instance) -> Result<()> {
    let config = &run.machine.config;
    if config.agent.volumes().next().is_none() {
        return Ok(());
    }
    let clients = &cloud::clients(&instance.region).await?;
    let takeovers = config.agent.volumes().map(async |(cluster, volume)| {
        let flags = Flags::new(cluster, &run.files)?;
        Takeover { clients, state, cluster_id: &config.cluster_id, instance, cluster, volume, flags }.run().await
    });
    try_join_all(takeovers).await.map(drop)
}
