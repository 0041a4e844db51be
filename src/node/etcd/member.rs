//! A member on this machine, and the way to its cluster while it is down.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::select_ok;

use super::flags::Flags;
use crate::config::{MachineConfig, StaticPod};
use crate::etcd::Client;
use crate::model::EtcdKind;
use crate::node::containers::{Container, Processes};
use crate::state::ClusterState;

const GRACE: Duration = Duration::from_secs(5);

pub struct LocalMember {
    pub cluster: EtcdKind,
    pub name: String,
    pub flags: Flags,
    pub client: Client,
    container: Option<Container>,
}

impl LocalMember {
    pub fn new(machine: &MachineConfig, cluster: EtcdKind) -> Result<Self> {
        let files = machine.files();
        let flags = Flags::new(cluster, &files)?;
        let pod = StaticPod::all_in(&files).into_iter().find(|pod| pod.etcd_cluster() == Some(cluster));
        let container = pod.map(|pod| Container::of(&pod, &machine.node.name));
        Ok(Self { cluster, name: flags.name()?.into(), client: flags.client()?, flags, container })
    }

    pub fn all(machine: &MachineConfig) -> Result<Vec<Self>> {
        machine.config.agent.etcd.iter().map(|own| Self::new(machine, own.cluster)).collect()
    }

    /// Another member that has a quorum. The manifest may list other members than there are, and the store has all.
    pub async fn peer(&self, state: &ClusterState) -> Result<Client> {
        let mut names = state.marked_members().await?.remove(&self.cluster).unwrap_or_default();
        names.retain(|name| *name != self.name);
        ensure!(!names.is_empty(), "etcd {} has no other member", self.cluster);
        let asks = names.iter().map(|name| {
            Box::pin(async {
                let peer = self.client.at(&self.flags.url_of(name, "advertise-client-urls")?);
                peer.members().await.map(|_| peer)
            })
        });
        let found = select_ok(asks).await.map(|(peer, _)| peer);
        found.map_err(|error| error.context(format!("no other member of etcd {} has a quorum", self.cluster)))
    }

    /// The kubelet must not be running.
    pub async fn stop(&self) -> Result<()> {
        let Some(container) = &self.container else { return Ok(()) };
        Processes::of(container).await?.stop(GRACE).await.map(drop)
    }
}
