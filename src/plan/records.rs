//! What a plan writes to the store, in words.

use std::collections::HashMap;

use itertools::Itertools;

use super::Situation;
use crate::config::{GroupConfig, Live};

pub fn records(situation: &Situation, new_configs: &[GroupConfig], live: Option<&Live>) -> Vec<String> {
    let store = &situation.store;
    let agents = situation.agents.iter().filter(|(_, hash)| !store.agent_hashes.contains(*hash));
    let mut records =
        agents.map(|(architecture, hash)| format!("the agent for {architecture} ({hash:.12})")).collect_vec();
    if !new_configs.is_empty() {
        records.push(format!("the configuration of {}", new_configs.iter().map(|config| &config.group).join(", ")));
    }
    match (live, &store.live) {
        (None, _) => {}
        (Some(_), None) => records.push("the add-ons and the list of instance groups".into()),
        (Some(new), Some(old)) => {
            let groups = new.groups.iter().chain(&old.groups).map(|group| &group.name).unique();
            let [after, before] =
                [new, old].map(|live| live.groups.iter().map(|group| (&group.name, group)).collect::<HashMap<_, _>>());
            let groups = groups.filter(|name| after.get(name) != before.get(name)).join(", ");
            let parts = [
                ((&new.addons, &new.abandoned) != (&old.addons, &old.abandoned), "add-ons".to_owned()),
                (new.version != old.version, format!("the workers' version, {}", new.version)),
                (new.zone_id != old.zone_id, "the private zone".to_owned()),
                (new.backups != old.backups, "etcd's backups".to_owned()),
                (!groups.is_empty(), format!("labels, taints or identities of {groups}")),
            ];
            let parts = parts.into_iter().filter(|(changed, _)| *changed).map(|(_, part)| part).join("; ");
            records.push(format!("settings that need no rolling update: {parts}"));
        }
    }
    if !store.spec_is_applied {
        records.push("this spec, as the last applied one".into());
    }
    records
}
