//! Whether agents and configurations are what their hashes say. Each is read only if a listing shows that it has
//! changed since it was last known to be.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};

use super::records::Fingerprint;
use super::{ClusterState, Contents, Entry};
use crate::files::sha256_hex;
use crate::layout::keys;

const READS_AT_ONCE: usize = 16;

/// By key. One that the store lacks is in neither.
#[derive(Default)]
pub struct BootFiles {
    pub sound: BTreeMap<String, Fingerprint>,
    pub damaged: BTreeSet<String>,
}

impl ClusterState {
    /// `known` is the ledger's `verified`.
    pub async fn check_boot_files(
        &self,
        keys: impl IntoIterator<Item = String>,
        contents: &Contents,
        known: &BTreeMap<String, Fingerprint>,
    ) -> Result<BootFiles> {
        let checks = keys.into_iter().filter_map(|key| contents.entry(&key)).map(async |entry| {
            let is_sound = match known.get(&entry.key) {
                Some(known) if known.size != entry.size => false,
                Some(known) if known.stamp == entry.stamp => true,
                _ => self.matches_its_hash(&entry.key).await?,
            };
            anyhow::Ok((entry, is_sound))
        });
        let checked: Vec<_> = stream::iter(checks).buffer_unordered(READS_AT_ONCE).try_collect().await?;
        let mut files = BootFiles::default();
        for (entry, is_sound) in checked {
            if is_sound {
                files.sound.insert(entry.key.clone(), entry.into());
            } else {
                files.damaged.insert(entry.key.clone());
            }
        }
        Ok(files)
    }

    async fn matches_its_hash(&self, key: &str) -> Result<bool> {
        let hash = key.strip_prefix(keys::AGENTS).or_else(|| super::contents::config_hash(key));
        Ok(self.store().get(key).await?.is_some_and(|object| hash == Some(&sha256_hex(&object.bytes))))
    }
}

impl From<&Entry> for Fingerprint {
    fn from(entry: &Entry) -> Self {
        Self { size: entry.size, stamp: entry.stamp.clone() }
    }
}
