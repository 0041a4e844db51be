//! What a cluster has on AWS.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result};

use super::resource::Variant;
use super::{Key, Link, Resource, Tags};
use crate::model::{Role, Version};

#[derive(Clone, Debug)]
pub struct Found {
    pub key: Key,
    pub id: String,
    pub resource: Resource,
    pub tags: Tags,
}

/// An instance that has not ended yet.
#[derive(Clone, Debug)]
pub struct FoundInstance {
    pub id: String,
    pub group: String,
    pub role: Option<Role>,
    pub zone: String,
    pub config_hash: Option<String>,
    pub version: Option<Version>,
    /// The launch template version, as `TemplateVersion::name` gives it.
    pub launched_from: Option<String>,
    pub shutting_down: bool,
    /// Its subnet, security groups and instance profile.
    pub uses: Vec<Link>,
}

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    resources: BTreeMap<Key, Found>,
    /// By id. An id that is a name is unique only within its kind.
    keys: HashMap<String, BTreeSet<Key>>,
    pub machines: Vec<FoundInstance>,
    /// Names that the cluster would use, but that belong to somebody else.
    pub taken: Vec<Key>,
}

impl Inventory {
    /// Of several resources with one key, the one that others depend on most keeps it. The rest get keys that
    /// nothing wants, so a plan deletes them.
    pub fn new(mut found: Vec<Found>, machines: Vec<FoundInstance>) -> Self {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for id in found.iter().flat_map(|found| found.resource.linked_ids()) {
            *uses.entry(id).or_default() += 1;
        }
        found.sort_by_cached_key(|found| {
            (!found.resource.is_in_use(), std::cmp::Reverse(uses.get(&found.id).copied()), found.id.clone())
        });
        let mut inventory = Self { machines, ..Self::default() };
        for mut found in found {
            if inventory.resources.contains_key(&found.key) {
                found.key.name = format!("{} (duplicate {})", found.key.name, found.id);
            }
            inventory.insert(found);
        }
        inventory
    }

    pub fn insert(&mut self, found: Found) {
        self.keys.entry(found.id.clone()).or_default().insert(found.key.clone());
        self.resources.insert(found.key.clone(), found);
    }

    pub fn get(&self, key: &Key) -> Option<&Found> {
        self.resources.get(key)
    }

    pub fn id(&self, key: &Key) -> Option<&str> {
        self.get(key).map(|found| found.id.as_str())
    }

    pub fn require_id(&self, key: &Key) -> Result<String> {
        self.id(key).map(Into::into).with_context(|| format!("{key} does not exist"))
    }

    pub fn keys_of(&self, id: &str) -> impl Iterator<Item = &Key> {
        self.keys.get(id).into_iter().flatten()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Found> {
        self.resources.values()
    }

    pub fn shape<T: Variant>(&self, name: &str) -> Option<&T> {
        T::of(&self.get(&T::KIND.key(name))?.resource)
    }

    /// The version for workers and add-ons, which must not be newer than any API server.
    pub fn worker_version(&self, wanted: Version) -> Version {
        let servers = self.machines.iter().filter(|machine| machine.role.is_some_and(Role::serves_api));
        servers.filter_map(|machine| machine.version).fold(wanted, Version::min)
    }
}
