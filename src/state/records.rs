//! What the operator's commands keep about a cluster.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::record::Record;

/// The spec that `create`, `replace` and `edit` last stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredSpec {
    /// Made once. It tags all that the cluster owns, so a later cluster of the same name owns none of it.
    pub id: String,
    /// Counts the changes, from 1.
    pub generation: u64,
    pub ignore_unsupported: bool,
    /// Self-contained `keelson/v1` documents.
    pub text: String,
    /// The store's version of this record when it was read.
    #[serde(skip)]
    pub(super) version: String,
}

impl Record for StoredSpec {
    const FORMAT_VERSION: u32 = 1;
}

/// What `update --yes` last applied. A roll follows this, never a spec that nobody has previewed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    pub spec: StoredSpec,
    /// The DNS name of the load balancer that operators dial; `None` until there is one.
    pub api_address: Option<String>,
    /// The agent's SHA-256, by architecture.
    pub agents: BTreeMap<String, String>,
    /// Image ids by group. A default image stays pinned until an upgrade, and a roll never looks one up again.
    pub images: BTreeMap<String, String>,
    pub keelson_version: String,
}

impl Record for Applied {
    const FORMAT_VERSION: u32 = 1;
}
