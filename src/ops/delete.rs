//! Removing all that a cluster has on AWS.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::{built, stored};
use crate::aws::apply::{Applier, Pass};
use crate::aws::clients::Clients;
use crate::aws::observe::{Observer, Scope};
use crate::aws::{inventory, shared};
use crate::plan::names::Identity;
use crate::plan::{Built, Change, Inventory};
use crate::record::unless_damaged;
use crate::state::{ClusterState, StoredSpec};
use crate::ui::Ui;
use crate::yaml;

/// One round for the machines, one for the rest, and some for what AWS lists late.
const ROUNDS: usize = 6;

/// By the spec's own words, so that a spec which is no longer valid still protects.
pub fn check_unprotected(state: &ClusterState, spec: &StoredSpec) -> Result<()> {
    let documents = yaml::documents(state.name(), &spec.text).unwrap_or_default();
    ensure!(
        !documents
            .iter()
            .any(|document| document.get("spec.deletionProtection").and_then(yaml::Node::boolean) == Some(true)),
        "{} has `deletionProtection: true`\n  fix: remove that with `keelson edit cluster` or `keelson replace` first",
        state.name()
    );
    Ok(())
}

/// Where the cluster may have resources. What was applied comes first, whatever was stored since; the stored spec
/// follows, since an interrupted update may have begun to build it. Empty if nothing on AWS can be the cluster's.
pub async fn footprint(state: &ClusterState, spec: &StoredSpec) -> Result<Vec<Built>> {
    let applied = state.applied().await?;
    let mut known = Vec::from_iter(applied.as_ref().and_then(|applied| built::as_applied(state, applied)));
    match stored::model(state, spec) {
        Ok(cluster) => known.push(Built::of(&cluster)),
        Err(_) if !known.is_empty() => {}
        Err(cause) => {
            let cluster = stored::documents(state, spec).ok().and_then(|input| input.cluster);
            let on_hosts = cluster.is_some_and(|cluster| cluster.text_at("spec.cloudProvider") == Some("none"));
            // The first update makes the authorities as it starts.
            if applied.is_some() || (!on_hosts && state.has_trust().await?) {
                bail!(
                    "cannot tell where {} runs\n{cause}\n  fix: store a valid spec with `keelson replace -f FILE` first",
                    state.name()
                );
            }
        }
    }
    // An interrupted update may have made what neither spec has.
    if let Some(aws) = known.first_mut().and_then(|built| built.aws.as_mut()) {
        unless_damaged(state.ledger(&spec.id).await)?.iter().for_each(|ledger| aws.services.extend(&ledger.services));
    }
    Ok(known)
}

pub struct Teardown<'a> {
    observer: Observer<'a>,
    inventory: Inventory,
}

impl<'a> Teardown<'a> {
    /// `specs` come from `footprint`. Each may have published a name.
    pub async fn observe(aws: &'a Clients, identity: &'a Identity, specs: &'a [Built]) -> Result<Self> {
        let Some(built) = specs.first() else { bail!("{} has no spec", identity.name) };
        let mut observer = Observer::new(aws, identity, built, Scope::Teardown);
        for spec in specs {
            observer.public_names.extend(shared::public_names(aws, spec).await?);
            spec.aws.iter().for_each(|aws| observer.services.extend(&aws.services));
        }
        observer.public_names.sort();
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
