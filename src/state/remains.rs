//! What the other records tell of a cluster whose spec or keys are lost.

use anyhow::{Result, bail};
use futures::future::try_join_all;

use super::{Applied, Bundles, ClusterState, Ledger, StoredSpec};
use crate::config::{GroupConfig, Live};
use crate::layout::keys::{self, APPLIED, AUTHORITIES, BUNDLES, LEDGER, LIVE, SPEC, TRUST};
use crate::record::{Record, unless_damaged};

/// None is written before the keys, and every keelson that deletes a cluster removes them before its spec.
const SIGNS_OF_LIFE: [&str; 4] = [APPLIED, LIVE, TRUST, AUTHORITIES];

impl ClusterState {
    /// A record that only a cluster has that was built or exported, and not deleted since.
    pub(super) async fn sign_of_life(&self) -> Result<Option<&'static str>> {
        // Not one listing of the folder, which may be somebody else's, and vast.
        let found = try_join_all(SIGNS_OF_LIFE.map(|key| self.store().list(key))).await?.concat();
        Ok(SIGNS_OF_LIFE.into_iter().find(|sign| found.iter().any(|key| key == sign)))
    }

    pub(super) fn lost_spec(&self) -> String {
        format!(
            "{}/{SPEC} is lost, but the cluster's other records are there\n  fix: restore it from a backup, or store \
             the spec again with `keelson create -f FILE`, which keeps the cluster's id and keys",
            self.location()
        )
    }

    /// The id of the cluster that lives here without a spec, and the last generation that it is known to have had.
    pub(super) async fn lost_identity(&self) -> Result<Option<(String, u64)>> {
        let Some(sign) = self.sign_of_life().await? else { return Ok(None) };
        let (configs, copies) =
            futures::try_join!(self.store().list(keys::CONFIGS), self.store().list(keys::GENERATIONS))?;
        let (applied, live, configs, bundles, ledger, copies) = futures::try_join!(
            self.salvage::<Applied>(APPLIED),
            self.salvage::<Live>(LIVE),
            try_join_all(configs.iter().take(3).map(|key| self.salvage::<GroupConfig>(key))),
            self.salvage::<Bundles>(BUNDLES),
            self.salvage::<Ledger>(LEDGER),
            try_join_all(copies.iter().map(|key| self.salvage::<StoredSpec>(key))),
        )?;
        let mut copies: Vec<StoredSpec> = copies.into_iter().flatten().collect();
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.time));

        // The last three may be a deleted cluster's, which keelson 0.1 leaves behind.
        let mut known = Vec::from_iter(applied.map(|applied| (applied.spec.id, applied.spec.generation)));
        known.extend(live.map(|live| (live.cluster_id, 1)));
        known.extend(configs.into_iter().flatten().map(|config| (config.cluster_id, 1)));
        known.extend(bundles.map(|bundles| (bundles.cluster_id, bundles.generation)));
        known.extend(ledger.map(|ledger| (ledger.cluster_id, 1)));
        // A generation is copied when the next takes its place.
        known.extend(copies.into_iter().map(|copy| (copy.id, copy.generation.saturating_add(1))));

        let Some((id, _)) = known.first() else {
            bail!(
                "{}/{SPEC} is lost: {sign} shows that the cluster was built, and no record has its id\n  fix: restore \
                 it from a backup or, if the cluster no longer exists, remove {} from that folder",
                self.location(),
                SIGNS_OF_LIFE.join(", ")
            );
        };
        Ok(known.iter().filter(|(other, _)| other == id).max().cloned())
    }

    async fn salvage<T: Record>(&self, key: &str) -> Result<Option<T>> {
        unless_damaged(self.read(key).await)
    }
}
