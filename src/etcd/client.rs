//! What a member answers through etcd's JSON gateway and its metrics.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A member that takes longer is of no use to an API server either.
pub const ANSWER_TIME: Duration = Duration::from_secs(2);

pub struct Client {
    http: reqwest::Client,
    url: String,
}

/// The gateway writes 64-bit ids as strings.
#[derive(Deserialize)]
struct Status {
    header: Header,
    leader: Option<String>,
}

#[derive(Deserialize)]
struct Header {
    member_id: String,
}

#[derive(Deserialize)]
struct MemberList {
    members: Vec<ListedMember>,
}

#[derive(Deserialize)]
struct ListedMember {
    #[serde(rename = "ID")]
    id: String,
    #[serde(default)]
    name: String,
    #[serde(default, rename = "clientURLs")]
    client_urls: Vec<String>,
    #[serde(default, rename = "isLearner")]
    is_learner: bool,
}

impl Client {
    /// `identity` is a certificate and its key, as PEM.
    pub fn new(url: String, authority: &[u8], identity: &[u8]) -> Result<Self> {
        let http = reqwest::Client::builder()
            .tls_certs_only([reqwest::Certificate::from_pem(authority)?])
            .identity(reqwest::Identity::from_pem(identity)?)
            .no_proxy()
            .timeout(ANSWER_TIME)
            .build()?;
        Ok(Self { http, url })
    }

    /// Passes only if the member can read through a quorum and has no alarm.
    pub async fn check_health(&self) -> Result<()> {
        self.check_health_at(&self.url).await
    }

    async fn check_health_at(&self, url: &str) -> Result<()> {
        let answer: Value = self.http.get(format!("{url}/health")).send().await.map_err(cause)?.json().await?;
        let reason = answer["reason"].as_str().unwrap_or("it has no quorum, or an alarm");
        ensure!(answer["health"] == "true", "{reason}");
        Ok(())
    }

    /// The member's own id, if it is the leader.
    pub async fn leader_id(&self) -> Result<Option<String>> {
        let status: Status = self.call("maintenance/status", json!({})).await?;
        Ok(status.leader.filter(|leader| *leader == status.header.member_id))
    }

    /// If this member leads, makes a healthy one the leader and returns its name. That spares the rest an election,
    /// during which no write succeeds.
    pub async fn hand_over_leadership(&self) -> Result<Option<String>> {
        let Some(own) = self.leader_id().await? else { return Ok(None) };
        let MemberList { mut members } = self.call("cluster/member/list", json!({})).await?;
        members.retain(|member| member.id != own && !member.is_learner);
        if members.is_empty() {
            return Ok(None);
        }
        for member in members {
            let Some(url) = member.client_urls.first() else { continue };
            if self.check_health_at(url).await.is_ok() {
                self.call::<Value>("maintenance/transfer-leadership", json!({ "targetID": member.id })).await?;
                return Ok(Some(member.name));
            }
        }
        bail!("no other member is healthy")
    }

    /// The minor version that all members have reached. A member of an older one cannot start.
    pub async fn cluster_version(&self) -> Result<String> {
        let answer: Value = self.http.get(format!("{}/version", self.url)).send().await.map_err(cause)?.json().await?;
        let version = answer["etcdcluster"].as_str().filter(|version| *version != "not_decided");
        version.map(String::from).ok_or_else(|| anyhow::anyhow!("the members have not agreed on a version"))
    }

    /// The calls that the member has begun and not answered, watches aside.
    pub async fn calls_in_flight(&self) -> Result<u64> {
        let response = self.http.get(format!("{}/metrics", self.url)).send().await.map_err(cause)?;
        Ok(unanswered_calls(&response.error_for_status()?.text().await?))
    }

    async fn call<T: DeserializeOwned>(&self, method: &str, request: Value) -> Result<T> {
        let response =
            self.http.post(format!("{}/v3/{method}", self.url)).json(&request).send().await.map_err(cause)?;
        Ok(response.error_for_status()?.json().await?)
    }
}

/// Keeps the last cause, such as a refused connection; the layers above it only repeat the request.
fn cause(error: reqwest::Error) -> anyhow::Error {
    anyhow::anyhow!("etcd does not answer: {}", anyhow::Error::new(error).root_cause())
}

fn unanswered_calls(metrics: &str) -> u64 {
    let total = |counter: &str| {
        let series = metrics.lines().filter(|line| line.starts_with(counter) && line.contains(r#"grpc_type="unary""#));
        series.filter_map(|line| line.rsplit_once(' ')?.1.parse::<f64>().ok()).sum::<f64>() as u64
    };
    total("grpc_server_started_total{").saturating_sub(total("grpc_server_handled_total{"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn calls_in_flight_are_those_begun_and_not_answered_but_for_watches() {
        let metrics = r#"# TYPE grpc_server_handled_total counter
grpc_server_handled_total{grpc_code="OK",grpc_method="Txn",grpc_type="unary"} 1.2e+06
grpc_server_handled_total{grpc_code="Unavailable",grpc_method="Txn",grpc_type="unary"} 3
grpc_server_started_total{grpc_method="Txn",grpc_type="unary"} 1.200005e+06
grpc_server_started_total{grpc_method="Watch",grpc_type="bidi_stream"} 70
"#;
        assert_eq!(super::unanswered_calls(metrics), 2);
    }
}
