//! Removing all that a cluster has on AWS.

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::aws::apply::{Applier, Pass};
use crate::aws::clients::Clients;
use crate::aws::observe::{Observer, Scope};
use crate::aws::{inventory, shared};
use crate::model::Cluster;
use crate::plan::names::Identity;
use crate::plan::{Change, Inventory};
use crate::ui::Ui;

/// One round for the machines, one for the rest, and some for what AWS lists late.
const ROUNDS: usize = 6;

pub struct Teardown<'a> {
    observer: Observer<'a>,
    inventory: Inventory,
}

impl<'a> Teardown<'a> {
    /// `specs` are the stored one and, if there is one, the applied one: either may have published a name.
    pub async fn observe(aws: &'a Clients, identity: &'a Identity, specs: &'a [Cluster]) -> Result<Self> {
        let Some(cluster) = specs.first() else { bail!("{} has no spec", identity.name) };
        let mut observer = Observer::new(aws, identity, cluster, Scope::Teardown);
        for spec in specs {
            observer.public_names.extend(shared::public_name(aws, spec).await?);
        }
        observer.public_names.dedup();
        Ok(Self { inventory: inventory(&observer).await?, observer })
    }

    pub fn changes(&self) -> Vec<Change> {
        self.inventory.iter().map(|found| Change::deletion(found, &self.inventory)).collect()
    }

    /// Machines go first, since Kubernetes makes load balancers and volumes for as long as it runs. It is over only
    /// when a fresh look finds nothing.
    pub async fn run(mut self, ui: &Ui) -> Result<()> {
        for _ in 0..ROUNDS {
            let mut changes = self.changes();
            if changes.is_empty() {
                return Ok(());
            }
            if changes.iter().any(|change| change.key.kind.is_compute()) {
                changes.retain(|change| change.key.kind.is_compute());
            }
            Applier::new(&self.observer, &self.inventory).run(Pass::Delete, &changes, ui).await?;
            self.inventory = inventory(&self.observer).await?;
        }
        match self.inventory.iter().map(|found| &found.key).join(", ") {
            left if left.is_empty() => Ok(()),
            left => bail!("AWS still lists {left}\n  fix: run the same command again in a minute"),
        }
    }
}
