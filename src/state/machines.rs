//! Orders to instances, and their statuses.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::object::Object;
use super::{ClusterState, Entry};
use crate::config::{Order, Status};
use crate::layout::keys;
use crate::record::{Record, unless_damaged};
use crate::sdk::error::AwsError;

const READS_AT_ONCE: usize = 32;
/// Several times the largest status that an agent writes.
const LARGEST_STATUS: u64 = 256 << 10;

impl ClusterState {
    /// By instance. A damaged order counts as none, here and for its machine, until the next one takes its place.
    pub async fn orders(&self) -> Result<BTreeMap<String, Order>> {
        let reads = stream::iter(self.store().list(&format!("{}i-", keys::ORDERS)).await?).map(|key| async move {
            anyhow::Ok(keys::instance_of(&key).map(str::to_owned).zip(unless_damaged(self.read::<Order>(&key).await)?))
        });
        Ok(reads.buffer_unordered(READS_AT_ONCE).try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    /// An instance's order, and when the store says it was written.
    pub async fn order(&self, instance: &str) -> Result<Option<(Order, Timestamp)>> {
        self.read_order(&keys::order(instance)).await
    }

    pub(super) async fn read_order<T: Record>(&self, key: &str) -> Result<Option<(T, Timestamp)>> {
        let order = self.order_object(key).await?.map(|it| Ok((T::from_bytes(&it.bytes, key)?, it.written)));
        unless_damaged(order.transpose())
    }

    pub(super) async fn order_object(&self, key: &str) -> Result<Option<Object>> {
        match self.store().get(key).await {
            // That is how S3 tells a missing key to a caller who may not list.
            Err(error) if AwsError::of(&error).is_some_and(|error| error.code == "AccessDenied") => Ok(None),
            found => found,
        }
    }

    pub async fn put_order(&self, instance: &str, order: &Order) -> Result<()> {
        self.write(&keys::order(instance), order).await
    }

    pub async fn delete_order(&self, instance: &str) -> Result<()> {
        self.store().delete(&keys::order(instance)).await
    }

    /// By instance.
    pub async fn statuses(&self) -> Result<BTreeMap<String, Status>> {
        StatusCache::default().read(self).await
    }

    pub async fn put_status(&self, user_id: &str, status: &Status) -> Result<()> {
        self.write(&keys::status(user_id), status).await
    }
}

/// For a caller that polls: one listing, and then only the statuses that have changed.
#[derive(Default)]
pub struct StatusCache(Mutex<HashMap<Entry, Option<Status>>>);

impl StatusCache {
    /// By instance. A status that cannot be understood counts as none, so that no machine can stop a command.
    pub async fn read(&self, state: &ClusterState) -> Result<BTreeMap<String, Status>> {
        let entries = state.store().entries(keys::STATUS).await?;
        let mut known = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let reads = entries.into_iter().filter(|entry| entry.size <= LARGEST_STATUS).map(|entry| {
            let cached = known.remove(&entry);
            async move {
                if let Some(status) = cached {
                    return Ok((entry, status));
                }
                let object = state.store().get(&entry.key).await?;
                let status = object.and_then(|object| Status::from_bytes(&object.bytes, &entry.key).ok());
                anyhow::Ok((entry, status.map(Status::without_control_characters)))
            }
        });
        let reads: Vec<_> = reads.collect();
        let found: HashMap<_, _> = stream::iter(reads).buffer_unordered(READS_AT_ONCE).try_collect().await?;
        let statuses =
            found.iter().filter_map(|(entry, it)| Some((keys::instance_of(&entry.key)?.into(), it.clone()?)));
        let statuses = statuses.collect();
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = found;
        Ok(statuses)
    }
}
