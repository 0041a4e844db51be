//! Which configurations, agents and launch template versions no machine or kept generation uses.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::resource::{AutoScalingGroup, LaunchTemplate, Variant};
use super::{Change, Found, Inventory};
use crate::layout::keys;

/// Configurations and agents by their SHA-256, and launch template versions as `TEMPLATE_ID/NUMBER`.
pub type Uses = BTreeSet<String>;

/// What pruning remembers from one update to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retention {
    /// What each earlier generation launched machines with.
    generations: BTreeMap<u64, Uses>,
    /// What the last pruning kept for machines alone. `None` from the start of a change until it is pruned after.
    pub held: Option<Uses>,
}

impl Retention {
    /// As an update finds it, before its first change. `outgoing` is the generation that it supersedes.
    pub fn opened(&self, outgoing: Option<u64>, oldest_kept: u64, inventory: &Inventory, changes: bool) -> Self {
        let mut generations = self.generations.clone();
        if let Some(outgoing) = outgoing {
            // An interrupted update has noted it already, and may have changed the templates since.
            generations.entry(outgoing).or_insert_with(|| templates(inventory).flat_map(default_uses).collect());
        }
        generations.retain(|generation, _| *generation >= oldest_kept);
        Self { generations, held: self.held.clone().filter(|_| !changes && outgoing.is_none()) }
    }
}

/// One of a launch template's versions.
#[derive(Clone, Debug)]
pub struct TemplateVersion {
    pub template: String,
    pub shape: LaunchTemplate,
}

impl TemplateVersion {
    pub fn name(template: &str, number: impl std::fmt::Display) -> String {
        format!("{template}/{number}")
    }

    fn own_name(&self) -> String {
        Self::name(&self.template, self.shape.version)
    }
}

/// An update that has been applied, with the inventory from before it.
pub struct Pruning<'a> {
    pub retention: &'a Retention,
    pub inventory: &'a Inventory,
    pub changes: &'a [Change],
}

pub struct Decision<'a> {
    pub unused_versions: Vec<&'a TemplateVersion>,
    /// Of which the configurations and agents must stay.
    pub in_use: Uses,
    /// Not if a machine's template version is gone, since only that names the agent that it boots with.
    pub knows_every_agent: bool,
    /// For `Retention::held`.
    pub held: Uses,
}

impl Pruning<'_> {
    /// Whether anything can have fallen out of use since the last pruning. It spares an empty update the requests.
    pub fn is_due(&self) -> bool {
        self.retention.held.as_ref().is_none_or(|held| !held.is_subset(&self.machines_uses()))
    }

    /// EC2 lists a new instance late, and nothing tells what it boots from until then.
    pub fn knows_every_machine(&self) -> bool {
        let listed: HashSet<&String> = self.inventory.machines.iter().map(|machine| &machine.id).collect();
        let groups = self.inventory.iter().filter_map(|found| AutoScalingGroup::of(&found.resource));
        groups.flat_map(|group| &group.members).all(|member| listed.contains(member))
    }

    /// The ids of the templates that may have old versions.
    pub fn templates_to_list(&self) -> impl Iterator<Item = &str> {
        let stays = |found: &Found| !self.change_of(found).is_some_and(Change::is_deletion);
        let aged = templates(self.inventory).filter(move |&(found, default)| default.version > 1 && stays(found));
        aged.map(|(found, _)| found.id.as_str())
    }

    /// A machine may have launched at any time since the inventory, so each version that has been a default since then
    /// stays, until a later update has seen the machines.
    pub fn decide<'a>(&self, versions: &'a [TemplateVersion]) -> Decision<'a> {
        let (outgoing, unchanged): (Vec<_>, Vec<_>) =
            templates(self.inventory).partition(|&(found, _)| self.change_of(found).is_some());
        let wanted = self.changes.iter().filter_map(|change| LaunchTemplate::of(&change.wanted()?.resource));
        let mut lasting: Uses = self.retention.generations.values().flatten().cloned().collect();
        lasting.extend(unchanged.into_iter().flat_map(default_uses).chain(wanted.flat_map(hashes)));

        let mut held = self.machines_uses();
        held.extend(outgoing.iter().map(|(found, default)| TemplateVersion::name(&found.id, default.version)));
        held.retain(|used| !lasting.contains(used));
        let mut in_use = &lasting | &held;
        in_use.extend(outgoing.into_iter().flat_map(default_uses));

        let defaults: BTreeMap<_, _> = templates(self.inventory).map(|(found, one)| (&found.id, one.version)).collect();
        let (unused_versions, kept): (Vec<_>, Vec<_>) = versions.iter().partition(|version| {
            version.shape.description == LaunchTemplate::DESCRIPTION
                && defaults.get(&version.template).is_some_and(|default| version.shape.version < *default)
                && !in_use.contains(&version.own_name())
        });
        in_use.extend(kept.into_iter().flat_map(|version| hashes(&version.shape)));

        let defaults = defaults.iter().map(|(template, number)| TemplateVersion::name(template, number));
        let known: Uses = versions.iter().map(TemplateVersion::own_name).chain(defaults).collect();
        let mut origins = self.inventory.machines.iter().map(|machine| machine.launched_from.as_ref());
        let knows_every_agent = origins.all(|version| version.is_some_and(|version| known.contains(version)));
        Decision { unused_versions, in_use, knows_every_agent, held }
    }

    fn machines_uses(&self) -> Uses {
        let machines = self.inventory.machines.iter();
        machines.flat_map(|machine| machine.launched_from.iter().chain(&machine.config_hash)).cloned().collect()
    }

    fn change_of(&self, found: &Found) -> Option<&Change> {
        self.changes.iter().find(|change| change.key == found.key)
    }
}

fn templates(inventory: &Inventory) -> impl Iterator<Item = (&Found, &LaunchTemplate)> {
    inventory.iter().filter_map(|found| Some((found, LaunchTemplate::of(&found.resource)?)))
}

fn default_uses((found, default): (&Found, &LaunchTemplate)) -> Uses {
    let mut uses = hashes(default);
    uses.insert(TemplateVersion::name(&found.id, default.version));
    uses
}

/// Every SHA-256 that a version names, wherever the keelson that wrote its user data put it.
fn hashes(version: &LaunchTemplate) -> Uses {
    let user_data = BASE64_STANDARD.decode(&version.user_data).unwrap_or_default();
    let user_data = String::from_utf8_lossy(&user_data);
    let words =
        user_data.split(|c: char| !c.is_ascii_hexdigit()).chain(version.instance_tags.values().map(|tag| &**tag));
    words.filter(|word| keys::is_hash(word)).map(Into::into).collect()
}
