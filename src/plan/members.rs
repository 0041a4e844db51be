//! What a plan means for etcd's members. An update only makes room for a change; the roll makes it.

use itertools::Itertools;

use super::wanted::volume_name;
use super::{Built, Kind, Situation};
use crate::model::{Cluster, EtcdKind, EtcdMember};

/// The members that `cluster` has beside those that were built.
pub fn joining<'a>(built: &'a Built, cluster: &'a Cluster) -> impl Iterator<Item = (EtcdKind, &'a EtcdMember)> {
    cluster.etcd.members().filter(|(kind, member)| !has(built, *kind, member))
}

/// The Master groups that have left the spec, and whose members have yet to leave etcd.
pub(super) fn departing(cluster: &Cluster, Situation { store, inventory, .. }: &Situation) -> Vec<String> {
    let is_departing = |group: &&String| {
        cluster.group(group).is_none() && inventory.get(&Kind::AutoScalingGroup.key(*group)).is_some()
    };
    store.member_groups.iter().filter(|_| !cluster.etcd.clusters().is_empty()).filter(is_departing).cloned().collect()
}

pub(super) fn warnings(cluster: &Cluster, situation: &Situation, departing: &[String]) -> Vec<String> {
    const ROLL: &str = "`keelson rolling-update cluster --yes`";
    let Some(built) = &situation.store.applied else { return Vec::new() };
    let joins = joining(built, cluster).map(|(_, member)| &member.group).unique();
    let joins = joins.map(|group| format!("{group} stands by until {ROLL} has added its member to etcd"));
    let leaves = departing.iter().map(|group| format!("{group} runs on until {ROLL} has taken its member out of etcd"));
    let lost =
        cluster.etcd.members().filter(|(kind, member)| has(built, *kind, member)).filter_map(|(kind, member)| {
            let key = Kind::Volume.key(volume_name(kind, member));
            situation.inventory.get(&key).is_none().then(|| {
                format!(
                    "{key} is missing, so its data is lost and a blank one is made; {ROLL} fills it while etcd has a \
                 quorum, and `keelson restore cluster` from a backup"
                )
            })
        });
    joins.chain(leaves).chain(lost).collect()
}

fn has(built: &Built, kind: EtcdKind, member: &EtcdMember) -> bool {
    built.etcd.iter().flatten().any(|etcd| etcd.kind == kind && etcd.members.contains_key(&member.name))
}
