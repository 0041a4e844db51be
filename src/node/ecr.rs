//! `keelson node ecr-credentials`: the kubelet's credential provider for ECR.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use crate::aws::registry;
use crate::ui::Ui;

#[derive(Deserialize)]
struct Request {
    image: String,
}

pub async fn credentials() -> Result<()> {
    let Request { image } = serde_json::from_reader(std::io::stdin()).context("cannot read the kubelet's request")?;
    let host = image.split('/').next().unwrap_or_default();
    // ACCOUNT.dkr.ecr.REGION.amazonaws.com
    let region = host.split('.').nth(3).with_context(|| format!("{host} is not a registry of ECR"))?;
    let (username, password) = registry::login(region).await?;
    Ui::new().print_json(&json!({
        "apiVersion": "credentialprovider.kubelet.k8s.io/v1",
        "kind": "CredentialProviderResponse",
        "cacheKeyType": "Registry",
        "auth": {host: {"username": username, "password": password}},
    }))
}
