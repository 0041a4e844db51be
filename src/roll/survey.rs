//! Which instances are out of date, and why.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::config::GroupConfig;
use crate::fleet::{Fleet, Growth, Instance, Phase};
use crate::model::Role;
use crate::pki::near_expiry;

pub struct Survey {
    pub fleet: Fleet,
    /// What differs, by an instance's configuration hash.
    changes: BTreeMap<String, Vec<String>>,
    pub(super) now: Timestamp,
}

impl Survey {
    /// The role and the two configurations of the outdated instances, once however many instances have them.
    pub fn outdated(fleet: &Fleet) -> BTreeSet<(Role, &str, &str)> {
        let stale = fleet.live().filter_map(|instance| {
            let (had, wanted) = (instance.config_hash.as_deref()?, wanted_hash(fleet, instance)?);
            (had != wanted).then_some((instance.role, had, wanted))
        });
        stale.collect()
    }

    /// `configs` holds, by hash, what the store has of those that `outdated` names.
    pub fn new(fleet: Fleet, configs: &BTreeMap<String, GroupConfig>, now: Timestamp) -> Self {
        let changes = Self::outdated(&fleet).into_iter().map(|(_, had, wanted)| {
            let reasons = configs
                .get(had)
                .zip(configs.get(wanted))
                .and_then(|(old, new)| crate::config::Change::between(old, new))
                .map(|change| change.reasons);
            let unexplained = || vec!["its configuration is not the group's".to_owned()];
            (had.to_owned(), reasons.filter(|reasons| !reasons.is_empty()).unwrap_or_else(unexplained))
        });
        Self { changes: changes.collect(), fleet, now }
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
        } else if reasons.is_empty() && instance.growth != Growth::None {
            reasons.push("an unfinished roll launched its replacement".into());
        }
        reasons
    }
}

fn wanted_hash<'a>(fleet: &'a Fleet, instance: &Instance) -> Option<&'a str> {
    fleet.group(&instance.group)?.config_hash.as_deref()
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
                growth: Growth::None,
                forced: None,
            })
        };
        assert_eq!(reasons(Role::Node, 340), ["its certificates are valid only until 2026-12-26"]);
        assert!(reasons(Role::Node, 330).is_empty() && reasons(Role::Bastion, 340).is_empty());
    }
}
