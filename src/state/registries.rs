//! The credentials with which kubelets pull images.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ClusterState, Condition};
use crate::layout::keys::REGISTRY_CREDENTIALS;
use crate::model::Cluster;
use crate::record::Record;

#[derive(Serialize, Deserialize)]
struct Logins {
    auths: Value,
}

impl Record for Logins {
    const FORMAT_VERSION: u32 = 1;
}

impl ClusterState {
    /// Says whether they were stored.
    pub async fn put_registry_credentials(&self, auths: Value, may_replace: bool) -> Result<bool> {
        let condition = if may_replace { Condition::Always } else { Condition::Absent };
        Ok(self.store().put(REGISTRY_CREDENTIALS, Logins { auths }.to_bytes(), condition).await?.is_some())
    }

    pub async fn forget_registry_credentials(&self) -> Result<()> {
        self.store().delete(REGISTRY_CREDENTIALS).await
    }

    /// The cluster as its machines get it.
    pub async fn with_registry_credentials(&self, cluster: Cluster) -> Result<Cluster> {
        Ok(match self.read::<Logins>(REGISTRY_CREDENTIALS).await? {
            Some(Logins { auths }) => cluster.with_registry_credentials(json!({"auths": auths}).to_string().as_bytes()),
            None => cluster,
        })
    }
}
