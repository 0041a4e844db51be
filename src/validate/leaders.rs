//! Which node leads a component.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::snapshot::{ObservedMachine, Snapshot};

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
    pub fn new(component: &'static str, found: Result<&ObservedMachine>) -> Self {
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

/// A lease names its holder `HOSTNAME_UUID`, and a node's name need not be its host name.
pub fn lease_holder<'a>(snapshot: &'a Snapshot, lease: &Value) -> Result<&'a ObservedMachine> {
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
    let like = |machine: &&ObservedMachine| {
        let from_address = machine.address.map(|address| format!("ip-{}", address.to_string().replace('.', "-")));
        label(&machine.name) == label(hostname) || from_address == Some(label(hostname))
    };
    let exact = snapshot.machines.iter().find(|machine| machine.name == hostname);
    exact
        .or_else(|| snapshot.machines.iter().find(like))
        .with_context(|| format!("its lease is held by the host {hostname}"))
}
