//! What earlier updates have left in the store, and what of it is damaged.

use std::collections::BTreeSet;

use anyhow::Result;

use super::agent::{Agents, Sources};
use crate::config::Live;
use crate::layout::keys::{self, APPLIED, LEDGER, LIVE};
use crate::plan::{Inventory, Plan};
use crate::record::{is_damaged, unless_damaged};
use crate::state::{Applied, BootFiles, ClusterState, Contents, Keys, Ledger};

pub(super) struct Records {
    pub applied: Option<Applied>,
    pub live: Option<Live>,
    pub ledger: Ledger,
    pub contents: Contents,
    pub keys: Keys,
    /// The hashes of the stored agents and configurations, less those found damaged.
    pub agent_hashes: BTreeSet<String>,
    pub config_hashes: BTreeSet<String>,
    /// Those that the plan uses.
    pub boot_files: BootFiles,
    /// The keys of other records that count as missing.
    damaged: Vec<&'static str>,
}

impl Records {
    pub async fn read(state: &ClusterState, cluster_id: &str) -> Result<Self> {
        let (applied, live, ledger, contents, keys) =
            futures::join!(state.applied(), state.live(), state.ledger(cluster_id), state.contents(), state.keys());
        let damaged = [(LIVE, is_damaged(&live)), (LEDGER, is_damaged(&ledger))];
        let (applied, contents) = (applied?, contents?);
        Ok(Self {
            applied,
            live: unless_damaged(live)?,
            ledger: unless_damaged(ledger)?
                .unwrap_or_else(|| Ledger { cluster_id: cluster_id.into(), ..Ledger::default() }),
            keys: keys?,
            agent_hashes: contents.agent_hashes(),
            config_hashes: contents.config_hashes(),
            contents,
            boot_files: BootFiles::default(),
            damaged: damaged.into_iter().filter_map(|(key, is_damaged)| is_damaged.then_some(key)).collect(),
        })
    }

    /// A damaged agent counts as missing, which may change the choice.
    pub async fn choose_agents(
        &mut self,
        state: &ClusterState,
        architectures: &BTreeSet<&str>,
        sources: &Sources<'_>,
    ) -> Result<Agents> {
        loop {
            let agents = Agents::choose(architectures, sources, self.applied.as_ref(), &self.agent_hashes)?;
            let stored = agents.hashes.values().filter(|hash| self.agent_hashes.contains(*hash));
            let stored = stored.map(|hash| keys::agent(hash)).collect();
            if self.check(state, stored).await? {
                return Ok(agents);
            }
        }
    }

    /// Says whether none of these agents and configurations is damaged.
    pub async fn check(&mut self, state: &ClusterState, keys: Vec<String>) -> Result<bool> {
        let BootFiles { sound, damaged } = state.check_boot_files(keys, &self.contents, &self.ledger.verified).await?;
        for hashes in [&mut self.agent_hashes, &mut self.config_hashes] {
            hashes.retain(|hash| !damaged.iter().any(|key| key.contains(hash)));
        }
        let is_sound = damaged.is_empty();
        self.boot_files.sound.extend(sound);
        self.boot_files.damaged.extend(damaged);
        Ok(is_sound)
    }

    /// Adds what the plan cannot know, since to it a damaged record is a missing one.
    pub fn note_damage(&self, plan: &mut Plan, inventory: &Inventory) {
        let boot_files = self.boot_files.damaged.iter();
        plan.warnings.extend(boot_files.map(|key| format!("{key} is damaged, so no machine can boot from it")));
        plan.warnings.extend(self.damaged.iter().map(|key| format!("{key} is damaged, and is written anew")));
        if self.applied.is_none() && !inventory.machines.is_empty() {
            plan.warnings.push(format!("{APPLIED} is lost, so the spec is not checked against what was built"));
        }
        if self.damaged.contains(&LEDGER) {
            plan.records.push("the ledger of tags and generations".into());
        }
        if matches!(self.keys, Keys::Unpublished(_)) {
            plan.records.push("the certificate that machines trust".into());
        }
    }
}
