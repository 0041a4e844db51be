//! What charts have given, and the digest that each version of a chart had.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ClusterState, Condition};
use crate::files::sha256_hex;
use crate::layout::keys;
use crate::model::ChartSource;
use crate::record::{Record, unless_damaged};
use crate::render::addons::Expansion;

#[derive(Serialize, Deserialize)]
struct ChartDigest {
    repository: Option<String>,
    name: String,
    version: String,
    digest: String,
}

impl Record for ChartDigest {
    const FORMAT_VERSION: u32 = 1;
}

fn digest_key(source: &ChartSource) -> String {
    let chart = json!([source.repository(), source.name, source.version.trim_start_matches('v')]);
    keys::chart_digest(&sha256_hex(chart.to_string().as_bytes()))
}

impl ClusterState {
    /// A damaged one counts as missing.
    pub async fn expansion(&self, hash: &str) -> Result<Option<Expansion>> {
        unless_damaged(self.read(&keys::expansion(hash)).await)
    }

    /// Gives the one that counts. Exports run side by side, and the first to write wins.
    pub async fn keep_expansion(&self, hash: &str, expansion: &Expansion) -> Result<Expansion> {
        let key = keys::expansion(hash);
        if self.store().put(&key, expansion.to_bytes(), Condition::Absent).await?.is_none() {
            match self.expansion(hash).await? {
                Some(first) => return Ok(first),
                None => self.write(&key, expansion).await?,
            }
        }
        Ok(expansion.clone())
    }

    /// With the key of its record.
    pub async fn chart_digest(&self, source: &ChartSource) -> Result<Option<(String, String)>> {
        let key = digest_key(source);
        Ok(self.read::<ChartDigest>(&key).await?.map(|known| (known.digest, key)))
    }

    pub async fn keep_chart_digest(&self, source: &ChartSource, digest: &str) -> Result<()> {
        let (repository, name, version) =
            (source.repository().map(Into::into), source.name.clone(), source.version.clone());
        let record = ChartDigest { repository, name, version, digest: digest.into() };
        self.store().put(&digest_key(source), record.to_bytes(), Condition::Absent).await.map(drop)
    }
}
