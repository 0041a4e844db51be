//! The cluster that a command asks about, and the way to its machines.

use anyhow::{Context, Result};
use futures::future::join_all;

use super::Observer;
use crate::aws::clients::Clients;
use crate::aws::fleet;
use crate::layout::paths;
use crate::location::Location;
use crate::model::{Cluster, EtcdCluster};
use crate::ops::stored;
use crate::state::{BackupFolder, ClusterState, StoredSpec};
use crate::validate::{BackupFacts, EtcdFacts, Snapshot};

/// A cluster as it was last applied, or as it is stored if it is made of hosts.
pub struct Running {
    pub state: ClusterState,
    pub id: String,
    pub spec: StoredSpec,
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
            spec: spec.clone(),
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
        let machines = fleet::observe_machines(clients, &self.id);
        let (fleet, health, statuses, kubernetes, etcd) =
            tokio::try_join!(machines, self.state.health(), statuses, kubernetes, self.etcd_facts(clients, observer))?;
        let launch_failures = fleet::launch_failures(clients, &fleet).await?;
        Ok(Snapshot {
            etcd,
            ..observer.on_aws(&self.cluster, &fleet, &launch_failures, (health, &statuses), kubernetes)
        })
    }

    async fn etcd_facts(&self, clients: &Clients, observer: &Observer) -> Result<EtcdFacts> {
        let backed_up = self.cluster.etcd.clusters().iter().filter(|etcd| etcd.backups.enabled);
        let backups = join_all(backed_up.map(async |etcd| {
            let head = async { self.backups(etcd).await?.head().await }.await;
            let head = head.map(|found| found.and_then(|(head, _)| head)).map_err(|error| format!("{error:#}"));
            BackupFacts { cluster: etcd.kind, interval: etcd.backups.interval, head }
        }));
        let (names, restore, backups) =
            tokio::join!(observer.names(clients, &self.state), self.state.restore(), backups);
        Ok(EtcdFacts { names: names?, restore: restore?, backups })
    }

    pub async fn backups(&self, etcd: &EtcdCluster) -> Result<BackupFolder> {
        self.state.backups(&self.id, etcd.kind, etcd.backups.store.as_ref()).await
    }

    /// Refuses a cluster whose backups the operator cannot reach.
    pub fn keeping_backups(&self) -> Result<&Clients> {
        let (name, main) = (&self.cluster.name, self.cluster.etcd.clusters().first());
        let main = main.with_context(|| format!("{name} has an external etcd\n  fix: use that etcd's own backups"))?;
        self.clients.as_ref().with_context(|| {
            let folder = main.backups.store.clone().unwrap_or_else(|| Location::File(paths::BACKUPS.into()));
            format!(
                "{name} runs on hosts, where each Master keeps its own backups in {}\n  \
                 fix: copy them from there, as docs/backups.md shows",
                folder.join(&self.id)
            )
        })
    }
}
