//! A member's name in the private zone.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::lookup_host;
use tokio::time::{sleep, timeout};

use crate::aws::clients::Clients;
use crate::aws::members;
use crate::config::MachineConfig;
use crate::node::retry_log::RetryLog;
use crate::state::ClusterState;

const PERIOD: Duration = Duration::from_secs(10);

pub(super) async fn publish(clients: &Clients, state: &ClusterState, host: &str, address: IpAddr) -> Result<()> {
    let zone = state.live().await?.and_then(|live| live.zone_id).context("the store names no zone yet")?;
    Box::pin(members::publish_name(clients, &zone, host, address)).await?;
    tracing::info!("published {host} as {address}");
    Ok(())
}

/// Publishes a name again when it no longer leads here, for as long as this machine holds the member's volume.
pub async fn keep(clients: &Clients, state: &ClusterState, machine: &MachineConfig) -> Result<()> {
    let (MachineConfig { node, config, .. }, mut failures) = (machine, RetryLog::default());
    loop {
        sleep(PERIOD).await;
        for (cluster, volume) in config.agent.volumes() {
            let found = timeout(PERIOD, lookup_host((volume.host.as_str(), 0))).await;
            if matches!(found.map(|it| it.map(|mut all| all.any(|one| one.ip() == node.address))), Ok(Ok(true))) {
                continue;
            }
            let mend = async {
                let volumes = members::volumes(clients, &config.cluster_id).await?;
                if volumes.iter().any(|it| it.is_of(cluster, &volume.member) && it.is_held_by(&node.name)) {
                    publish(clients, state, &volume.host, node.address).await?;
                }
                anyhow::Ok(())
            };
            // A deleted zone is not waited for, since the store will name the new one.
            let mended = timeout(PERIOD, mend).await.context("AWS has not taken it").flatten();
            failures.note(mended.with_context(|| format!("cannot publish {}", volume.host)));
        }
    }
}
