//! What a cluster's folder holds, as listed.

use std::collections::{BTreeSet, HashSet};

use super::Entry;
use crate::layout::keys;

pub struct Contents {
    /// In the order of their keys.
    pub(super) entries: Vec<Entry>,
}

impl Contents {
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| entry.key.as_str().cmp(key)).ok().map(|index| &self.entries[index])
    }

    fn keys(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().map(|entry| &entry.key)
    }

    pub fn agent_hashes(&self) -> BTreeSet<String> {
        self.below(keys::AGENTS).map(Into::into).collect()
    }

    pub fn config_hashes(&self) -> BTreeSet<String> {
        self.keys().filter_map(|key| config_hash(key)).map(Into::into).collect()
    }

    /// The keys of the agents whose hashes are not among `kept`.
    pub fn agents_except(&self, kept: &BTreeSet<String>) -> Vec<String> {
        self.keys_where(|key| key.strip_prefix(keys::AGENTS).is_some_and(|hash| is_other(hash, kept)))
    }

    pub fn configs_except(&self, kept: &BTreeSet<String>) -> Vec<String> {
        self.keys_where(|key| config_hash(key).is_some_and(|hash| is_other(hash, kept)))
    }

    pub fn expansions_except(&self, kept: &BTreeSet<String>) -> Vec<String> {
        self.keys_where(|key| {
            key.strip_prefix(keys::CHARTS).and_then(|it| it.strip_suffix(".json")).is_some_and(|it| is_other(it, kept))
        })
    }

    /// The keys of the orders and statuses that are about none of `instances`.
    pub fn of_other_instances(&self, instances: &HashSet<&str>) -> Vec<String> {
        self.keys_where(|key| {
            [keys::ORDERS, keys::STATUS].iter().any(|folder| key.starts_with(folder))
                && keys::instance_of(key).is_some_and(|id| id.starts_with("i-") && !instances.contains(id))
        })
    }

    fn keys_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.keys().filter(|key| is_wanted(key)).cloned().collect()
    }

    /// Those that have published a status.
    pub fn reporting_instances(&self) -> BTreeSet<String> {
        self.below(keys::STATUS).filter_map(keys::instance_of).map(Into::into).collect()
    }

    /// The Master groups that have reported on their etcd members, until a roll has taken those out.
    pub fn member_groups(&self) -> BTreeSet<String> {
        self.below(keys::HEALTH).filter_map(|name| name.strip_suffix(".json")).map(Into::into).collect()
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        self.keys().filter_map(move |key| key.strip_prefix(folder))
    }
}

pub(super) fn config_hash(key: &str) -> Option<&str> {
    key.strip_prefix(keys::CONFIGS)?.split_once('/')?.1.strip_suffix(".json")
}

/// A name that is no hash is not keelson's.
fn is_other(name: &str, kept: &BTreeSet<String>) -> bool {
    keys::is_hash(name) && !kept.contains(name)
}
