//! A signed GetCallerIdentity request that covers the signing requests and the cluster's id.
//!
//! The caller hands over the signature alone. The issuer builds the request again, for its own STS endpoint and from
//! what it received, so STS accepts it only if nothing differs from what the caller signed.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use aws_credential_types::Credentials;
use aws_sdk_sts::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{Refusal, Requests};
use crate::files;
use crate::sdk;

const BODY: &str = "Action=GetCallerIdentity&Version=2011-06-15";
const CLUSTER_HEADER: &str = "x-keelson-cluster-id";
const DIGEST_HEADER: &str = "x-keelson-requests-sha256";
/// STS itself would accept a signature for 15 minutes.
const MAX_AGE: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub cluster_id: String,
    pub digest: String,
    pub date: String,
    pub authorization: String,
    pub session_token: Option<String>,
}

/// The STS of this machine's own region and settings.
pub struct Sts {
    pub url: String,
    pub region: String,
}

impl Sts {
    pub async fn of(region: &str) -> Result<Self> {
        let own = sdk::config().await.endpoint_url().map(str::to_owned);
        let params = Params::builder().region(region).set_endpoint(own).build()?;
        let resolver = DefaultResolver::new();
        let endpoint = resolver.resolve_endpoint(&params).await.map_err(anyhow::Error::from_boxed)?;
        Ok(Self { url: format!("{}/", endpoint.url().trim_end_matches('/')), region: region.to_owned() })
    }
}

impl Proof {
    pub fn new(
        sts: &Sts,
        credentials: Credentials,
        cluster_id: &str,
        requests: &Requests,
        now: Timestamp,
    ) -> Result<Self> {
        let (identity, digest) = (credentials.into(), digest(requests));
        let params = SigningParams::builder()
            .identity(&identity)
            .region(&sts.region)
            .name("sts")
            .time(now.into())
            .settings(SigningSettings::default())
            .build()?;
        let headers = covered_headers(cluster_id, &digest).into_iter();
        let request = SignableRequest::new("POST", &sts.url, headers, SignableBody::Bytes(BODY.as_bytes()))?;
        let (signed, _) = sign(request, &params.into())?.into_parts();
        let header = |name: &str| signed.headers().find(|(key, _)| *key == name).map(|(_, value)| value.to_owned());
        Ok(Self {
            cluster_id: cluster_id.to_owned(),
            digest,
            date: header("x-amz-date").context("the signature has no date")?,
            authorization: header("authorization").context("the signature is missing")?,
            session_token: header("x-amz-security-token"),
        })
    }

    /// All that can be told without STS.
    pub fn check(&self, cluster_id: &str, requests: &Requests, now: Timestamp) -> Result<(), Refusal> {
        let refuse = |cause: &str| Err(Refusal(cause.to_owned()));
        if self.cluster_id != cluster_id {
            return refuse("the request is for another cluster");
        }
        if self.digest != digest(requests) {
            return refuse("the request was altered after it was signed");
        }
        if !self.signs(CLUSTER_HEADER) || !self.signs(DIGEST_HEADER) || !self.signs("x-amz-date") {
            return refuse("the signature does not cover the request, its date and the cluster");
        }
        let signed = DateTime::strptime("%Y%m%dT%H%M%SZ", &self.date).and_then(|date| TimeZone::UTC.to_timestamp(date));
        match signed {
            Ok(signed) if now.duration_since(signed).unsigned_abs() <= MAX_AGE => Ok(()),
            _ => refuse("the request is stale, or the machine's clock is more than 5 minutes off"),
        }
    }

    /// The ARN of the signer, as STS tells it. Only for a proof that has passed `check`.
    pub async fn signer(&self, http: &reqwest::Client, sts: &Sts) -> Result<String> {
        let mut request = http.post(&sts.url).body(BODY);
        let signature = [("x-amz-date", self.date.as_str()), ("authorization", &self.authorization)];
        let token = self.session_token.as_deref().map(|token| ("x-amz-security-token", token));
        for (name, value) in covered_headers(&self.cluster_id, &self.digest).into_iter().chain(signature).chain(token) {
            request = request.header(name, value);
        }
        let answer = request.send().await.context("cannot reach STS")?;
        match answer.status() {
            status if status.is_success() => {}
            status if status.is_client_error() => {
                bail!(Refusal(format!("STS does not accept the signature ({status})")))
            }
            status => bail!("STS answered {status}"),
        }
        let answer: Answer = quick_xml::de::from_str(&answer.text().await?).context("STS named no caller")?;
        Ok(answer.get_caller_identity_result.arn)
    }

    /// The header's form is matched whole, so that it cannot hold one list for the issuer and another for STS.
    fn signs(&self, header: &str) -> bool {
        let form = r"^AWS4-HMAC-SHA256 Credential=[\w/-]+, SignedHeaders=([a-z0-9;-]+), Signature=[0-9a-f]{64}$";
        let parts = regex::Regex::new(form).ok().and_then(|form| form.captures(&self.authorization));
        parts.is_some_and(|parts| parts[1].split(';').any(|signed| signed == header))
    }
}

fn covered_headers<'a>(cluster_id: &'a str, digest: &'a str) -> [(&'a str, &'a str); 3] {
    [("content-type", "application/x-www-form-urlencoded"), (CLUSTER_HEADER, cluster_id), (DIGEST_HEADER, digest)]
}

fn digest(requests: &Requests) -> String {
    files::sha256_hex(serde_json::json!(requests).to_string().as_bytes())
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Answer {
    get_caller_identity_result: Identity,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Identity {
    arn: String,
}
