//! Which instances are out of date, and why.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use crate::aws::clients::Clients;
use crate::aws::fleet::{self, Fleet, Instance, Phase};
use crate::config::GroupConfig;
use crate::model::{Cluster, Role};
use crate::pki::near_expiry;
use crate::state::ClusterState;

const READS_AT_ONCE: usize = 16;

pub struct Survey {
    pub fleet: Fleet,
    /// What differs, by an instance's configuration hash.
    changes: BTreeMap<String, Vec<String>>,
    now: Timestamp,
}

impl Survey {
    /// Reads each configuration that matters once, however many instances have it.
    pub async fn take(clients: &Clients, state: &ClusterState, cluster_id: &str) -> Result<Self> {
        let fleet = fleet::observe(clients, cluster_id).await?;
        let stale = fleet.live().filter_map(|instance| {
            let (had, wanted) = (instance.config_hash.as_deref()?, wanted_hash(&fleet, instance)?);
            (had != wanted).then_some((instance.role, had, wanted))
        });
        let pairs: BTreeSet<(Role, &str, &str)> = stale.collect();
        let configs =
            read_configs(state, pairs.iter().flat_map(|&(role, had, wanted)| [(role, had), (role, wanted)])).await?;
        let changes = pairs.into_iter().map(|(_, had, wanted)| {
            let reasons = configs.get(had).zip(configs.get(wanted)).map(|(old, new)| new.reasons_since(old));
            let unexplained = || vec!["its configuration is not the group's".to_owned()];
            (had.to_owned(), reasons.filter(|reasons| !reasons.is_empty()).unwrap_or_else(unexplained))
        });
        Ok(Self { changes: changes.collect(), fleet, now: Timestamp::now() })
    }

    /// Empty if the instance is up to date.
    pub fn reasons(&self, instance: &Instance) -> Vec<String> {
        let mut reasons = match &instance.config_hash {
            Some(hash) if wanted_hash(&self.fleet, instance).is_some_and(|wanted| wanted != hash) => {
                self.changes.get(hash).cloned().unwrap_or_default()
            }
            Some(_) => Vec::new(),
            None => vec!["its configuration is unknown".to_owned()],
        };
        if let Some(day) = instance.certificates_expire().and_then(|expiry| near_expiry(expiry, self.now)) {
            reasons.push(format!("its certificates are valid only until {day}"));
        }
        if instance.phase == Phase::Detached {
            reasons.push("it was detached from its group".into());
        } else if instance.forced.is_some() {
            reasons.push("an unfinished --force roll marked it".into());
        } else if reasons.is_empty() && instance.growth != fleet::Growth::None {
            reasons.push("an unfinished roll launched its replacement".into());
        }
        reasons
    }
}

/// Whether add-ons or any worker template still wait for the control plane's upgrade.
pub async fn workers_held(state: &ClusterState, cluster: &Cluster, fleet: &Fleet) -> Result<bool> {
    if state.live().await?.is_some_and(|live| live.version != cluster.version) {
        return Ok(true);
    }
    let workers = fleet.groups.iter().filter(|group| group.role == Role::Node && cluster.group(&group.group).is_some());
    let configs =
        read_configs(state, workers.filter_map(|group| Some((group.role, group.config_hash.as_deref()?)))).await?;
    Ok(configs.values().any(|config| config.version != Some(cluster.version)))
}

fn wanted_hash<'a>(fleet: &'a Fleet, instance: &Instance) -> Option<&'a str> {
    fleet.group(&instance.group)?.config_hash.as_deref()
}

async fn read_configs<'a>(
    state: &ClusterState,
    keys: impl Iterator<Item = (Role, &'a str)>,
) -> Result<BTreeMap<&'a str, GroupConfig>> {
    // Anybody who may tag instances chooses these values, and they become paths.
    let keys: BTreeSet<_> = keys.filter(|(_, hash)| hash.chars().all(|c| c.is_ascii_hexdigit())).collect();
    let reads = stream::iter(keys)
        .map(async |(role, hash)| anyhow::Ok(state.config(role, hash).await?.map(|config| (hash, config))));
    let configs: Vec<_> = reads.buffer_unordered(READS_AT_ONCE).try_collect().await?;
    Ok(configs.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn certificates_near_expiry_are_a_reason_where_there_are_any() {
        let now = "2026-12-01T00:00:00Z".parse().unwrap();
        let survey = Survey { fleet: Fleet::default(), changes: BTreeMap::new(), now };
        let reasons = |role, days: u64| {
            survey.reasons(&Instance {
                id: "i-1".into(),
                group: "any".into(),
                role,
                address: None,
                launched: now - Duration::from_hours(24 * days),
                config_hash: Some("0a".into()),
                version: None,
                phase: Phase::InService,
                growth: fleet::Growth::None,
                forced: None,
            })
        };
        assert_eq!(reasons(Role::Node, 340), ["its certificates are valid only until 2026-12-26"]);
        assert!(reasons(Role::Node, 330).is_empty() && reasons(Role::Bastion, 340).is_empty());
    }
}
