//! What the store knows of etcd's members, and the orders about them.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ClusterState, Condition};
use crate::config::{MemberOrder, Restore};
use crate::layout::keys;
use crate::model::EtcdKind;
use crate::record::Record;

/// Says that a member belongs to a cluster with data, and so must never start empty: several empty members would
/// found a cluster of their own.
#[derive(Serialize, Deserialize)]
pub struct MemberMark {
    /// Empty for a member that an update has added, until it has joined.
    instance: String,
    time: Timestamp,
}

impl Record for MemberMark {
    const FORMAT_VERSION: u32 = 1;
}

impl MemberMark {
    /// Whether a volume made at that time may hold the member's data.
    pub fn has_run_since(&self, time: Timestamp) -> bool {
        !self.instance.is_empty() && self.time >= time
    }
}

impl ClusterState {
    /// By etcd cluster, the members that have a mark.
    pub async fn marked_members(&self) -> Result<BTreeMap<EtcdKind, Vec<String>>> {
        let keys = self.store().list(keys::ETCD_MEMBERS).await?;
        let of =
            |etcd: EtcdKind| keys.iter().filter_map(move |key| Some(keys::etcd_member_of(etcd.name(), key)?.into()));
        Ok(EtcdKind::ALL.into_iter().map(|etcd| (etcd, of(etcd).collect())).collect())
    }

    /// A mark that cannot be understood protects as much as any could.
    pub async fn member_mark(&self, etcd: EtcdKind, member: &str) -> Result<Option<MemberMark>> {
        let key = keys::etcd_member(etcd.name(), member);
        let unknown = |time| MemberMark { instance: "unknown".into(), time };
        let object = self.store().get(&key).await?;
        Ok(object.map(|object| MemberMark::from_bytes(&object.bytes, &key).unwrap_or(unknown(object.written))))
    }

    pub async fn mark_running(&self, etcd: EtcdKind, member: &str, instance: &str) -> Result<()> {
        let mark = MemberMark { instance: instance.into(), time: Timestamp::now() };
        self.write(&keys::etcd_member(etcd.name(), member), &mark).await
    }

    /// Leaves a mark that is there.
    pub async fn mark_joining(&self, etcd: EtcdKind, member: &str) -> Result<()> {
        let mark = MemberMark { instance: String::new(), time: Timestamp::now() };
        self.store().put(&keys::etcd_member(etcd.name(), member), mark.to_bytes(), Condition::Absent).await.map(drop)
    }

    /// The marks stay, in case the group is launching a machine.
    pub async fn forget_health(&self, group: &str) -> Result<()> {
        self.store().delete(&keys::health(group)).await
    }

    /// And when the store says it was written.
    pub async fn member_order(&self) -> Result<Option<(MemberOrder, Timestamp)>> {
        self.read_order(keys::MEMBER_ORDER).await
    }

    pub async fn put_member_order(&self, order: &MemberOrder) -> Result<()> {
        self.write(keys::MEMBER_ORDER, order).await
    }

    pub async fn delete_member_order(&self) -> Result<()> {
        self.store().delete(keys::MEMBER_ORDER).await
    }

    pub async fn restore(&self) -> Result<Option<Restore>> {
        let object = self.order_object(keys::RESTORE).await?;
        object.map(|it| Restore::from_bytes(&it.bytes, &format!("{}/{}", self.location(), keys::RESTORE))).transpose()
    }

    pub async fn put_restore(&self, restore: &Restore) -> Result<()> {
        self.write(keys::RESTORE, restore).await
    }

    pub async fn delete_restore(&self) -> Result<()> {
        self.store().delete(keys::RESTORE).await
    }
}
