//! Which tags an update may remove. Others tag keelson's resources too, for backups or billing, and theirs stay.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::names::{Identity, subnet_role_tag};
use super::wanted::group_tags;
use super::{Key, Kind};
use crate::catalog;
use crate::model::{Aws, Cluster};

/// The keys of the tags that keelson has set and that another spec may not ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnTags {
    /// On every resource.
    cluster: BTreeSet<String>,
    /// On a group's launch template and Auto Scaling group.
    groups: BTreeMap<String, BTreeSet<String>>,
    subnets: BTreeMap<String, BTreeSet<String>>,
}

impl OwnTags {
    pub(super) fn of(cluster: &Cluster, aws: &Aws) -> Self {
        let identity = Identity::unstored(&cluster.name);
        let addons = catalog::installed(cluster, &identity, cluster.version);
        let groups = cluster.groups.iter().filter_map(|group| {
            let keys: BTreeSet<_> =
                group.machines()?.tags.keys().cloned().chain(group_tags(&addons, group).into_keys()).collect();
            (!keys.is_empty()).then(|| (group.name.clone(), keys))
        });
        let subnets = aws.subnets.iter().map(|subnet| (subnet.name.clone(), [subnet_role_tag(subnet.kind)].into()));
        Self { cluster: aws.tags.keys().cloned().collect(), groups: groups.collect(), subnets: subnets.collect() }
    }

    pub fn extend(&mut self, other: &Self) {
        self.cluster.extend(other.cluster.iter().cloned());
        for (own, others) in [(&mut self.groups, &other.groups), (&mut self.subnets, &other.subnets)] {
            for (name, keys) in others {
                own.entry(name.clone()).or_default().extend(keys.iter().cloned());
            }
        }
    }

    pub(super) fn contains(&self, resource: &Key, tag: &str) -> bool {
        let own = match resource.kind {
            Kind::LaunchTemplate | Kind::AutoScalingGroup => self.groups.get(&resource.name),
            Kind::Subnet => self.subnets.get(&resource.name),
            _ => None,
        };
        self.cluster.contains(tag) || own.is_some_and(|keys| keys.contains(tag))
    }
}
