//! One cluster's records in the store.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};

use super::{Applied, Condition, Store, StoredSpec};
use crate::config::{GroupConfig, Health, Live};
use crate::files;
use crate::layout::keys::{self, APPLIED, AUTHORITIES, LIVE, SPEC, TRUST};
use crate::location::Location;
use crate::model::Role;
use crate::pki::{Authorities, Trust};
use crate::record::Record;

const FOLDERS: [&str; 4] = [keys::AGENTS, keys::CONFIGS, keys::HEALTH, keys::ETCD_MEMBERS];

#[derive(Clone)]
pub struct ClusterState {
    name: String,
    store: Store,
}

impl ClusterState {
    /// Reads nothing, so it also serves machines, which may not read the spec.
    pub fn new(store: &Store, name: &str) -> Result<Self> {
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-');
        if !plain || !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            bail!("`{name}` is not a cluster's name\n  fix: use the DNS name that `keelson get clusters` lists");
        }
        Ok(Self { name: name.to_owned(), store: store.folder(name) })
    }

    /// The clusters in a store, by name.
    pub async fn all(store: &Store) -> Result<Vec<(Self, StoredSpec)>> {
        let folders = store.folders().await?;
        let states = folders.iter().filter_map(|name| Self::new(store, name).ok());
        let found =
            try_join_all(states.map(|state| async { anyhow::Ok(state.find_spec().await?.map(|spec| (state, spec))) }));
        Ok(found.await?.into_iter().flatten().collect())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The cluster's own folder.
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn location(&self) -> &Location {
        self.store.location()
    }

    pub async fn find_spec(&self) -> Result<Option<StoredSpec>> {
        Ok(self.read_versioned(SPEC).await?.map(|(spec, version)| StoredSpec { version, ..spec }))
    }

    pub async fn spec(&self) -> Result<StoredSpec> {
        self.find_spec().await?.ok_or_else(|| {
            anyhow!(
                "cluster {} not found at {}\n  fix: list the clusters with `keelson get clusters`, or store this one \
                 with `keelson create -f FILE`",
                self.name,
                self.location()
            )
        })
    }

    pub async fn create(&self, text: String, ignore_unsupported: bool) -> Result<StoredSpec> {
        let id = uuid::Uuid::new_v4().simple().to_string();
        let spec = StoredSpec { id, generation: 1, ignore_unsupported, text, version: String::new() };
        let Some(version) = self.store.put(SPEC, spec.to_bytes(), Condition::Absent).await? else {
            bail!(
                "cluster {} already exists at {}\n  fix: change it with `keelson replace -f FILE`",
                self.name,
                self.location()
            );
        };
        Ok(StoredSpec { version, ..spec })
    }

    /// Stores the next generation, unless somebody has changed the spec since `read` was read.
    pub async fn replace(&self, read: &StoredSpec, text: String, ignore_unsupported: bool) -> Result<StoredSpec> {
        let spec = StoredSpec { generation: read.generation + 1, ignore_unsupported, text, ..read.clone() };
        let Some(version) = self.store.put(SPEC, spec.to_bytes(), Condition::Version(read.version.clone())).await?
        else {
            bail!(
                "the spec of {} has changed since generation {} was read; nothing was stored\n  \
                 fix: get it again with `keelson get clusters -o yaml`, and repeat your change",
                self.name,
                read.generation
            );
        };
        Ok(StoredSpec { version, ..spec })
    }

    pub async fn applied(&self) -> Result<Option<Applied>> {
        self.read(APPLIED).await
    }

    pub async fn put_applied(&self, applied: &Applied) -> Result<()> {
        self.write(APPLIED, applied).await
    }

    pub async fn live(&self) -> Result<Option<Live>> {
        self.read(LIVE).await
    }

    pub async fn put_live(&self, live: &Live) -> Result<()> {
        self.write(LIVE, live).await
    }

    pub async fn config(&self, role: Role, hash: &str) -> Result<Option<GroupConfig>> {
        self.read(&keys::config(&role.slug(), hash)).await
    }

    pub async fn put_config(&self, config: &GroupConfig) -> Result<()> {
        self.write(&keys::config(&config.role.slug(), &config.hash()), config).await
    }

    /// The hashes of all stored group configurations.
    pub async fn config_hashes(&self) -> Result<BTreeSet<String>> {
        let keys = self.store.list(keys::CONFIGS).await?;
        Ok(keys.iter().filter_map(|key| Some(key.rsplit_once('/')?.1.strip_suffix(".json")?.to_owned())).collect())
    }

    pub async fn agent_hashes(&self) -> Result<BTreeSet<String>> {
        let keys = self.store.list(keys::AGENTS).await?;
        Ok(keys.iter().filter_map(|key| Some(key.strip_prefix(keys::AGENTS)?.to_owned())).collect())
    }

    pub async fn put_agent(&self, binary: bytes::Bytes) -> Result<()> {
        let key = keys::agent(&files::sha256_hex(&binary));
        self.store.put(&key, binary, Condition::Always).await.map(drop)
    }

    /// The last report from each Master group, however old.
    pub async fn health(&self) -> Result<Vec<Health>> {
        let keys = self.store.list(keys::HEALTH).await?;
        Ok(try_join_all(keys.iter().map(|key| self.read(key))).await?.into_iter().flatten().collect())
    }

    pub async fn put_health(&self, health: &Health) -> Result<()> {
        self.write(&keys::health(&health.group), health).await
    }

    pub async fn trust(&self) -> Result<Option<Trust>> {
        self.read(TRUST).await
    }

    pub async fn authorities(&self) -> Result<Authorities> {
        self.read(AUTHORITIES).await?.ok_or_else(|| {
            anyhow!(
                "cluster {} has no certificate authority yet\n  fix: build it with `keelson update cluster --yes`, or \
                 with `keelson export node` on hosts",
                self.name
            )
        })
    }

    /// Makes the authorities if there are none. They are never overwritten: of two makers, the first wins.
    pub async fn ensure_authorities(&self) -> Result<Authorities> {
        let (stored, trust) = futures::try_join!(self.read::<Authorities>(AUTHORITIES), self.trust())?;
        let authorities = match stored {
            Some(authorities) => authorities,
            // Another maker may have written both between the two reads.
            None if trust.is_some() => self.read(AUTHORITIES).await?.with_context(|| {
                format!(
                    "{}/{AUTHORITIES} is lost, and new keys would lock every machine out\n  fix: restore it from a backup",
                    self.location()
                )
            })?,
            None => {
                let made = Authorities::generate(jiff::Timestamp::now())?;
                match self.store.put(AUTHORITIES, made.to_bytes(), Condition::Absent).await? {
                    Some(_) => made,
                    None => self.authorities().await?,
                }
            }
        };
        if trust.is_none() {
            self.write(TRUST, &authorities.trust()).await?;
        }
        Ok(authorities)
    }

    /// Removes keelson's records and nothing else, since kops may share the folder. The spec goes last, so that an
    /// interrupted `delete` can be run again.
    pub async fn forget(&self) -> Result<()> {
        let mut keys = self.store.list("").await?;
        keys.retain(|key| {
            [APPLIED, LIVE, TRUST].contains(&key.as_str()) || FOLDERS.iter().any(|own| key.starts_with(own))
        });
        let deletions = stream::iter(keys).map(|key| async move { self.store.delete(&key).await });
        deletions.buffer_unordered(16).try_collect::<()>().await?;
        self.store.delete(AUTHORITIES).await?;
        self.store.delete(SPEC).await
    }

    pub async fn read<T: Record>(&self, key: &str) -> Result<Option<T>> {
        Ok(self.read_versioned(key).await?.map(|(record, _)| record))
    }

    pub async fn write(&self, key: &str, record: &impl Record) -> Result<()> {
        self.store.put(key, record.to_bytes(), Condition::Always).await.map(drop)
    }

    pub(super) async fn read_versioned<T: Record>(&self, key: &str) -> Result<Option<(T, String)>> {
        let Some(object) = self.store.get(key).await? else { return Ok(None) };
        Ok(Some((T::from_bytes(&object.bytes, &format!("{}/{key}", self.location()))?, object.version)))
    }
}
