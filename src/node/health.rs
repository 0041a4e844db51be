//! A Master's report to the store, where a roll can read it while the API is down.

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::future::join_all;
use jiff::Timestamp;
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::etcd::Flags;
use super::volume::HasRun;
use crate::config::{Health, MachineConfig, MemberHealth};
use crate::etcd::{self, ANSWER_TIME};
use crate::kube::{Client, endpoints};
use crate::layout::paths;
use crate::model::EtcdKind;
use crate::node::retry_log::RetryLog;
use crate::state::ClusterState;

const PERIOD: Duration = Duration::from_secs(2);

pub async fn publish(state: &ClusterState, machine: &MachineConfig) -> Result<()> {
    let files = machine.files();
    let members =
        machine.config.agent.etcd.iter().map(|own| MemberProbe::new(own.cluster, Flags::new(own.cluster, &files)?));
    let mut members = members.collect::<Result<Vec<_>>>()?;
    let kubernetes = Client::of_agent().await?;

    let mut failures = RetryLog::default();
    let mut ticks = interval(PERIOD);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let time = Timestamp::now();
        let (reports, api_servers) =
            tokio::join!(join_all(members.iter().map(MemberProbe::check)), api_servers(&kubernetes));
        let (instance, group) = (machine.node.name.clone(), machine.config.group.clone());
        let health = Health { instance, group, time, members: reports, api_servers };
        let stored = async {
            // Marked first: a roll that sees a healthy member may go on to replace its machine.
            for member in &mut members {
                member.mark_once(state, &health.instance).await?;
            }
            state.put_health(&health).await
        };
        failures.note(stored.await);
    }
}

struct MemberProbe {
    cluster: EtcdKind,
    name: String,
    peers: Vec<(String, String)>,
    client: etcd::Client,
    flags: Flags,
    marked: bool,
}

impl MemberProbe {
    fn new(cluster: EtcdKind, flags: Flags) -> Result<Self> {
        let (name, peers, client) = (flags.name()?.into(), flags.peers()?, flags.client()?);
        Ok(Self { cluster, name, peers, client, flags, marked: false })
    }

    async fn check(&self) -> MemberHealth {
        let (health, leader) = tokio::join!(self.client.check_health(), self.client.leader_id());
        // The member still answers, but a roll that counted on it would lose the quorum seconds later.
        let is_leaving = Path::new(paths::LEAVING).exists();
        let health = if is_leaving { Err(anyhow!("its machine is shutting down")) } else { health };
        // A peer logs each bare connection as a fault, so they are tried only when there is no quorum to ask.
        let unreachable_peers = if health.is_ok() { Vec::new() } else { self.unreachable_peers().await };
        MemberHealth {
            cluster: self.cluster,
            member: self.name.clone(),
            healthy: health.is_ok(),
            leader: leader.is_ok_and(|id| id.is_some()),
            error: health.err().map(|error| format!("{error:#}")),
            unreachable_peers,
        }
    }

    async fn unreachable_peers(&self) -> Vec<String> {
        let attempts = self.peers.iter().map(async |(name, address)| {
            let answers = matches!(timeout(ANSWER_TIME, TcpStream::connect(address)).await, Ok(Ok(_)));
            (!answers).then(|| name.clone())
        });
        join_all(attempts).await.into_iter().flatten().collect()
    }

    async fn mark_once(&mut self, state: &ClusterState, instance: &str) -> Result<()> {
        // A volume that cannot be read must not silence the report that says so.
        if !self.marked && self.flags.has_data().unwrap_or(false) {
            HasRun::mark(state, self.cluster, &self.name, instance).await?;
            self.marked = true;
        }
        Ok(())
    }
}

/// The endpoints of the `kubernetes` Service, or none if this machine's API server does not answer.
async fn api_servers(client: &Client) -> Vec<IpAddr> {
    let slice = timeout(ANSWER_TIME, client.get::<Value>(endpoints::SLICES, endpoints::NAME)).await;
    let Ok(Ok(Some(slice))) = slice else { return Vec::new() };
    endpoints::addresses(&slice)
}
