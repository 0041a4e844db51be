//! After an update: removing what no machine or kept generation uses.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;

use super::prepare::Update;
use crate::aws::template_versions;
use crate::plan::{Decision, Pruning, Retention, TemplateVersion, Uses};
use crate::ui::Ui;
use crate::words::counted;

const LISTINGS_AT_ONCE: usize = 8;

impl Update<'_> {
    /// Gives what to remember for the next update, which goes on where this one fails.
    pub(super) async fn prune(&self, mut retention: Retention, ui: &Ui) -> Retention {
        let (inventory, changes) = (&self.situation.inventory, &self.plan.changes[..]);
        let pruning = Pruning { retention: &retention, inventory, changes };
        if !pruning.knows_every_machine() {
            return retention;
        }
        let work = async {
            // The store was listed before the instances, so a machine that had written to it by then is among them.
            let running = inventory.machines.iter().map(|machine| machine.id.as_str()).collect();
            self.state.remove(self.records.contents.of_other_instances(&running)).await?;
            if pruning.is_due() { self.remove_unused(&pruning, ui).await.map(Some) } else { Ok(None) }
        };
        let pruned: Result<Option<Uses>> = work.await;
        match pruned {
            Ok(held) => retention.held = held.or(retention.held),
            Err(error) => ui.warn(format_args!("cannot prune what is unused; the next update tries again: {error:#}")),
        }
        retention
    }

    /// Gives what stays for machines alone.
    async fn remove_unused(&self, pruning: &Pruning<'_>, ui: &Ui) -> Result<Uses> {
        let listings = stream::iter(pruning.templates_to_list()).map(|id| template_versions::list(&self.aws, id));
        let versions: Vec<TemplateVersion> = listings.buffer_unordered(LISTINGS_AT_ONCE).try_concat().await?;
        let Decision { unused_versions, mut in_use, knows_every_agent, held } = pruning.decide(&versions);
        if !knows_every_agent {
            in_use.extend(self.records.contents.agent_hashes());
        }
        let unused =
            |uses: &Uses| [self.records.contents.configs_except(uses), self.records.contents.agents_except(uses)];
        // A read for each machine, which only a deletion is worth.
        if unused(&in_use).iter().any(|keys| !keys.is_empty()) {
            in_use.extend(self.used_in_place().await?);
        }
        let [configs, agents] = unused(&in_use);
        let counts = [
            (configs.len(), "configuration"),
            (agents.len(), "agent"),
            (unused_versions.len(), "launch template version"),
        ];

        // First, so that no version ever names what is gone.
        let numbers = unused_versions.iter().map(|version| (&version.template, version.shape.version));
        for (template, numbers) in numbers.into_group_map() {
            template_versions::delete(&self.aws, template, &numbers).await?;
        }
        self.state.remove([configs, agents].concat()).await?;
        let pruned =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).join(", ");
        if !pruned.is_empty() {
            ui.say(format_args!("Pruned what no machine or kept generation uses: {pruned}."));
        }
        Ok(held)
    }

    /// A rollback gets the keys and passwords that its generation's charts gave. Gives what stays.
    pub(super) async fn prune_expansions(&self) -> Result<BTreeMap<String, u64>> {
        let mut kept = self.records.ledger.expansions.clone();
        kept.extend(self.charts.inputs.expansions.keys().map(|hash| (hash.clone(), self.spec.generation)));
        kept.retain(|_, generation| *generation >= self.spec.oldest_kept());
        self.state.remove(self.records.contents.expansions_except(&kept.keys().cloned().collect())).await?;
        Ok(kept)
    }

    /// What machines have been told to change to, and what they say that they run.
    async fn used_in_place(&self) -> Result<Uses> {
        let (orders, statuses) = futures::try_join!(self.state.orders(), self.state.statuses())?;
        let ordered = orders.into_values().flat_map(|order| order.agents.into_values().chain([order.config]));
        let reported = statuses.into_values().flat_map(|status| {
            let under_way = status.change.filter(|change| !change.stage.has_ended());
            [status.config, status.agent].into_iter().chain(under_way.map(|change| change.config))
        });
        Ok(ordered.chain(reported).collect())
    }
}
