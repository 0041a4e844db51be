//! The cluster that a command asks about, and the way to its machines.

use anyhow::Result;

use super::Observer;
use crate::aws::clients::Clients;
use crate::aws::fleet;
use crate::model::Cluster;
use crate::ops::stored;
use crate::state::ClusterState;
use crate::validate::Snapshot;

/// A cluster as it was last applied, or as it is stored if it is made of hosts.
pub struct Running {
    pub state: ClusterState,
    pub id: String,
    pub cluster: Cluster,
    /// `None` without a cloud.
    pub clients: Option<Clients>,
    pub applied: bool,
    /// The stored spec is newer than the applied one.
    behind: bool,
}

impl Running {
    pub async fn open(state: ClusterState) -> Result<Self> {
        let (newest, applied) = tokio::try_join!(state.spec(), state.applied())?;
        let spec = applied.as_ref().map_or(&newest, |applied| &applied.spec);
        let cluster = stored::model(&state, spec)?;
        let clients = match cluster.aws() {
            Some(aws) => Some(Box::pin(Clients::new(&aws.region)).await?),
            None => None,
        };
        Ok(Self {
            id: spec.id.clone(),
            behind: spec.text != newest.text,
            applied: applied.is_some(),
            state,
            cluster,
            clients,
        })
    }

    /// A warning, if the answer is about an older spec than the stored one.
    pub fn unapplied_changes(&self) -> Option<String> {
        let behind = self.clients.is_some() && (self.behind || !self.applied);
        behind.then(|| "the stored spec has changes that `keelson update cluster --yes` has not applied yet".into())
    }

    pub async fn snapshot(&self, observer: &Observer) -> Result<Snapshot> {
        let Some(clients) = &self.clients else { return observer.on_hosts(&self.cluster).await };
        let kubernetes = async { Ok(observer.kubernetes().await) };
        let statuses = observer.statuses.read(&self.state);
        let (fleet, health, statuses, kubernetes) =
            tokio::try_join!(fleet::observe_machines(clients, &self.id), self.state.health(), statuses, kubernetes)?;
        let launch_failures = fleet::launch_failures(clients, &fleet).await?;
        Ok(observer.on_aws(&self.cluster, &fleet, &launch_failures, (health, &statuses), kubernetes))
    }
}
