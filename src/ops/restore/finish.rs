//! Makes the restored Nodes and the machines agree, and waits for the cluster to validate.

use std::time::Duration;

use ::kube::ResourceExt;
use anyhow::{Result, anyhow};
use itertools::Itertools;
use tokio::time::Instant;

use super::Restorer;
use crate::aws::fleet;
use crate::config::Restore;
use crate::fleet::{Fleet, Instance};
use crate::kube::nodes;
use crate::model::Role;
use crate::ops::{Observer, Running, update};
use crate::validate::{self, Check};
use crate::wait::{Seen, Wait};

const START_TIME: Duration = Duration::from_mins(15);
/// For a kubelet that has been waiting for the API to register.
const REGISTRATION_TIME: Duration = Duration::from_secs(30);

impl Restorer<'_> {
    pub(super) async fn finish(&self, restore: &Restore) -> Result<()> {
        let Running { state, cluster, .. } = self.running;
        let observer = Observer::new(state, cluster).await?;
        let settled = async {
            Wait::new("the API", START_TIME).retry(|| self.remove_stale_nodes(&observer)).await?;
            self.replace_unknown_workers(&observer, restore).await?;
            self.await_valid(&observer).await
        };
        // A roll may be the cure, and no roll runs beside a restore.
        let settled = Box::pin(settled).await;
        for group in self.fleet().await?.groups.iter().filter(|group| group.role == Role::Master) {
            if !restore.groups.contains(&group.group) {
                Box::pin(update::remove_master_group(self.clients, state, &group.group, self.ui)).await?;
            }
        }
        if settled.is_ok() {
            self.back_up("the restored state").await;
        }
        self.withdraw().await?;
        settled.map_err(|error| {
            anyhow!("the data is restored, but keelson {error:#}\n  fix: see `keelson validate cluster`")
        })
    }

    async fn fleet(&self) -> Result<Fleet> {
        fleet::observe_machines(self.clients, &self.running.id).await
    }

    /// The Nodes are read first, so each one's machine is in the listing if it exists.
    async fn remove_stale_nodes(&self, Observer { client, .. }: &Observer) -> Result<()> {
        let (found, fleet) = (client.nodes().await?, self.fleet().await?);
        for node in &found {
            let name = node.name_any();
            if fleet.live().all(|instance| instance.id != name) {
                client.delete_pods_on(&name, |_| true).await?;
                client.delete_node(&name).await?;
                self.ui.say(format_args!("Node {name} has no machine, and is removed"));
            } else if nodes::is_tainted(node) || nodes::is_departing(node) {
                client.unmark(&name).await?;
            }
        }
        Ok(())
    }

    /// A kubelet registers once, and its pod range may be another Node's now.
    async fn replace_unknown_workers(&self, Observer { client, .. }: &Observer, restore: &Restore) -> Result<()> {
        let deadline = Instant::now() + REGISTRATION_TIME;
        let look = async || {
            let (fleet, found, statuses) =
                tokio::try_join!(self.fleet(), client.nodes(), self.running.state.statuses())?;
            let is_unknown = |it: &&Instance| {
                let is_booting = statuses.get(&it.id).is_some_and(|status| status.bootstrap.is_some());
                let is_older = it.certificates_issued < restore.began;
                it.role == Role::Node && is_older && !is_booting && found.iter().all(|node| node.name_any() != it.id)
            };
            let unknown = fleet.live().filter(is_unknown).cloned().collect_vec();
            match unknown.first().filter(|_| Instant::now() < deadline) {
                Some(worker) => Err(anyhow!("{} has no Node", worker.id)),
                None => Ok((fleet, unknown)),
            }
        };
        let (mut fleet, unknown) = Wait::new("the workers", START_TIME).retry(look).await?;
        for worker in unknown {
            let group = fleet.groups.iter_mut().find(|group| group.group == worker.group);
            fleet::terminate(self.clients, group, &worker, false).await?;
            self.ui.say(format_args!(
                "{} ({}) is unknown to the restored cluster, and is replaced",
                worker.id, worker.group
            ));
        }
        Ok(())
    }

    async fn await_valid(&self, observer: &Observer) -> Result<()> {
        let look = async || {
            let verdict = validate::judge(&Box::pin(self.running.snapshot(observer)).await?);
            let failure = verdict.failures.into_iter().find(|failure| failure.check != Check::Restore);
            Ok(failure.map_or(Seen::Ready(()), |failure| Seen::Pending(failure.message)))
        };
        Wait::new("the cluster to validate", START_TIME).every(Duration::from_secs(2)).until(look).await
    }
}
