//! A booting machine's side.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use aws_credential_types::provider::ProvideCredentials;
use jiff::Timestamp;

use super::proof::{Proof, Sts};
use super::{Application, Grant, PATH, SERVER_NAME, signing};
use crate::config::GroupConfig;
use crate::files::File;
use crate::layout::ISSUER_PORT;
use crate::model::Node;
use crate::sdk;
use crate::state::ClusterState;
use crate::wait::Wait;

/// This machine's keys and certificates. In a new cluster, it waits for the first Master behind `host`.
pub async fn request(
    state: &ClusterState,
    config: &GroupConfig,
    node: &Node,
    region: &str,
    host: &str,
) -> Result<Vec<File>> {
    let sts = Sts::of(region).await?;
    let provider = sdk::config().await.credentials_provider().context("there are no AWS credentials")?;
    let (mut files, requests) = signing::prepare(&config.certificates, node)?;
    let attempt = || async {
        let trust = state.trust().await?.context("the store has no certificate authority yet")?;
        let credentials = provider.provide_credentials().await?;
        let proof = Proof::new(&sts, credentials, &config.cluster_id, &requests, Timestamp::now())?;
        apply(host, &trust.ca_cert, &Application { requests: requests.clone(), proof }).await
    };
    let wait = Wait::new(format!("certificates from the issuer at {host}:{ISSUER_PORT}"), Duration::from_secs(30 * 60));
    files.extend(wait.retry(attempt).await?.files);
    Ok(files)
}

async fn apply(host: &str, ca_cert: &str, application: &Application) -> Result<Grant> {
    let addresses: Vec<_> =
        tokio::net::lookup_host((host, ISSUER_PORT)).await.context("its name is unknown")?.collect();
    let http = reqwest::Client::builder()
        .tls_certs_only([reqwest::Certificate::from_pem(ca_cert.as_bytes())?])
        .resolve_to_addrs(SERVER_NAME, &addresses)
        .no_proxy()
        .connect_timeout(Duration::from_secs(5))
        .timeout(Duration::from_secs(30))
        .build()?;
    let sent = http.post(format!("https://{SERVER_NAME}:{ISSUER_PORT}{PATH}")).json(application).send().await;
    let answer = sent.map_err(reqwest::Error::without_url)?;
    if !answer.status().is_success() {
        bail!("{}: {}", answer.status(), answer.text().await?);
    }
    Ok(answer.json().await?)
}
