//! Which node leads the scheduler, the controller-manager and each etcd cluster.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use futures::future::join_all;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::snapshot::{Machine, Member, Snapshot};
use super::{Observer, cluster, hosts};
use crate::model::EtcdKind;

/// Allows for the difference between our clock and the leader's.
const LEASE_GRACE: Duration = Duration::from_secs(30);

#[derive(Debug, Serialize)]
pub struct Leader {
    pub component: &'static str,
    pub node: Option<String>,
    pub group: Option<String>,
    pub address: Option<IpAddr>,
    /// Why no node is named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Leader {
    fn new(component: &'static str, found: Result<&Machine>) -> Self {
        let machine = found.as_ref().ok();
        Self {
            component,
            node: machine.map(|machine| machine.name.clone()),
            group: machine.map(|machine| machine.group.clone()),
            address: machine.and_then(|machine| machine.address),
            error: found.err().map(|error| format!("{error:#}")),
        }
    }
}

pub async fn leaders(observer: &Observer, snapshot: &Snapshot) -> Vec<Leader> {
    let mut leaders = Vec::new();
    for component in ["kube-scheduler", "kube-controller-manager"] {
        leaders.push(Leader::new(component, lease_holder(observer, snapshot, component).await));
    }
    for etcd in [EtcdKind::Main, EtcdKind::Events] {
        if snapshot.members.iter().any(|member| member.cluster == etcd) {
            leaders.push(Leader::new(etcd.pod_name(), etcd_leader(observer, snapshot, etcd).await));
        }
    }
    leaders
}

async fn lease_holder<'a>(observer: &Observer, snapshot: &'a Snapshot, component: &str) -> Result<&'a Machine> {
    snapshot.kubernetes.as_ref().map_err(|cause| anyhow!("{cause}"))?;
    let lease = observer.client.get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases", component).await?;
    holder(snapshot, &lease.context("it has never held an election")?)
}

/// A lease names its holder `HOSTNAME_UUID`, and a node's name need not be its host name.
pub(super) fn holder<'a>(snapshot: &'a Snapshot, lease: &Value) -> Result<&'a Machine> {
    let identity = lease["spec"]["holderIdentity"]
        .as_str()
        .filter(|holder| !holder.is_empty())
        .context("nobody holds its lease")?;
    let hostname = identity.rsplit_once('_').map_or(identity, |(hostname, _)| hostname);
    let renewed: Timestamp =
        lease["spec"]["renewTime"].as_str().unwrap_or_default().parse().context("its lease has no time")?;
    let duration = lease["spec"]["leaseDurationSeconds"].as_u64().unwrap_or_default().min(u32::MAX.into());
    if renewed < snapshot.now - Duration::from_secs(duration) - LEASE_GRACE {
        bail!("{hostname} has not renewed its lease since {renewed:.0}");
    }
    let label = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    let like = |machine: &&Machine| {
        let from_address = machine.address.map(|address| format!("ip-{}", address.to_string().replace('.', "-")));
        label(&machine.name) == label(hostname) || from_address == Some(label(hostname))
    };
    let exact = snapshot.machines.iter().find(|machine| machine.name == hostname);
    exact
        .or_else(|| snapshot.machines.iter().find(like))
        .with_context(|| format!("its lease is held by the host {hostname}"))
}

async fn etcd_leader<'a>(observer: &Observer, snapshot: &'a Snapshot, etcd: EtcdKind) -> Result<&'a Machine> {
    let leads = async |member: &Member| -> Result<Option<&'a Machine>> {
        let machine = snapshot.machine_of(member).with_context(|| format!("member {} has no machine", member.name))?;
        let leads = match &snapshot.health {
            Some(health) => {
                let report = cluster::member_report(snapshot, health, member, machine);
                report.map_err(|cause| anyhow!("member {} {cause}", member.name))?.leader
            }
            None => {
                hosts::leads_etcd(&observer.authorities, etcd, machine.address.context("a host has no address")?)
                    .await?
            }
        };
        Ok(leads.then_some(machine))
    };
    let mut obstacle = anyhow!("no member leads; it may have lost its quorum");
    for answer in join_all(snapshot.members.iter().filter(|member| member.cluster == etcd).map(leads)).await {
        match answer {
            Ok(Some(machine)) => return Ok(machine),
            Ok(None) => {}
            Err(error) => obstacle = error,
        }
    }
    Err(obstacle)
}
