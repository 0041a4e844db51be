//! The Lease that lets one Master at a time tend the cluster.
//!
//! Without a cloud, each Master knows only the spec in its own bundle. So the Lease also remembers the newest
//! edition of the spec: its Master takes the lead, and one with an older edition does not undo its work.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::PostParams;
use kube::{Api, Client, ResourceExt};
use tokio::time::{Instant, sleep, timeout_at};

use super::api;

const NAME: &str = "keelson-agent";
const DURATION: Duration = Duration::from_secs(15);
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// Counted from the sending of the last renewal, and shorter than `DURATION`: a leader stops before another can start.
const RENEW_DEADLINE: Duration = Duration::from_secs(13);

const HOLDER_REVISION: &str = "keelson.io/holder-revision";
const NEWEST_REVISION: &str = "keelson.io/newest-revision";
const NEWEST_DIGEST: &str = "keelson.io/newest-digest";

/// Which spec a Master has. Masters that read the store all have the default.
#[derive(Clone, Debug, Default)]
pub struct Edition {
    /// Higher is newer.
    pub revision: i64,
    pub digest: String,
}

pub struct Leadership {
    leases: Api<Lease>,
    held: Lease,
    /// When the write that gave `held` was sent.
    sent: Instant,
    /// Whether no Master has led with a newer spec that differs from this one's.
    pub has_newest_spec: bool,
}

impl Leadership {
    /// Returns when this Master leads, which for all but one of them is not until the leader is gone.
    pub async fn acquire(client: &Client, name: &str, edition: &Edition) -> Result<Self> {
        let leases: Api<Lease> = Api::namespaced(client.clone(), api::NAMESPACE);
        // Age is measured on this machine's clock, from when the Lease was last seen to change.
        let mut unchanged = (None, Instant::now());
        loop {
            let found = api::request("read the agents' Lease", leases.get_opt(NAME)).await?;
            let mut lease = found.unwrap_or_default();
            if lease.resource_version() != unchanged.0 {
                unchanged = (lease.resource_version(), Instant::now());
            }
            let vacant = holder(&lease).is_none_or(|holder| holder == name) || unchanged.1.elapsed() >= DURATION;
            if vacant || edition.revision > revision(&lease, HOLDER_REVISION) {
                let has_newest_spec = claim(&mut lease, name, edition);
                let sent = Instant::now();
                match write(&leases, lease).await {
                    Ok(held) => {
                        if !vacant {
                            // The last leader stops when its next renewal is refused.
                            sleep(RENEW_EVERY + api::RETRY).await;
                        }
                        return Ok(Self { leases, held, sent, has_newest_spec });
                    }
                    Err(error) if api::status(&error).is_some_and(|status| status.code == 409) => {}
                    Err(error) => return Err(error),
                }
            }
            sleep(api::RETRY).await;
        }
    }

    /// Returns only when the lead is lost or in doubt.
    pub async fn keep(mut self) -> Result<()> {
        loop {
            let deadline = std::mem::replace(&mut self.sent, Instant::now()) + RENEW_DEADLINE;
            let renewal = timeout_at(deadline, write(&self.leases, self.held)).await;
            self.held = renewal.context("cannot renew the agents' Lease in time")??;
            sleep(RENEW_EVERY).await;
        }
    }
}

/// Fails with a conflict if anybody else has written the Lease since it was read.
async fn write(leases: &Api<Lease>, mut lease: Lease) -> Result<Lease> {
    lease.spec.get_or_insert_default().renew_time = Some(MicroTime(Timestamp::now()));
    let params = PostParams::default();
    match lease.resource_version() {
        Some(_) => api::request("hold the agents' Lease", leases.replace(NAME, &params, &lease)).await,
        None => api::request("create the agents' Lease", leases.create(&params, &lease)).await,
    }
}

fn holder(lease: &Lease) -> Option<&str> {
    lease.spec.as_ref()?.holder_identity.as_deref()
}

fn revision(lease: &Lease, annotation: &str) -> i64 {
    lease.annotations().get(annotation).and_then(|text| text.parse().ok()).unwrap_or(0)
}

/// Makes `name` the holder, and tells whether its edition is as good as the newest.
fn claim(lease: &mut Lease, name: &str, edition: &Edition) -> bool {
    lease.metadata.name = Some(NAME.into());
    lease.spec = Some(LeaseSpec {
        holder_identity: Some(name.into()),
        lease_duration_seconds: DURATION.as_secs().try_into().ok(),
        ..LeaseSpec::default()
    });
    let is_newest = edition.revision >= revision(lease, NEWEST_REVISION);
    let annotations = lease.annotations_mut();
    annotations.insert(HOLDER_REVISION.into(), edition.revision.to_string());
    if is_newest {
        annotations.insert(NEWEST_REVISION.into(), edition.revision.to_string());
        annotations.insert(NEWEST_DIGEST.into(), edition.digest.clone());
    }
    annotations.get(NEWEST_DIGEST) == Some(&edition.digest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_master_with_an_older_spec_leads_without_undoing_the_newer() {
        let mut lease = Lease::default();
        let mut lead =
            |name, revision, digest: &str| claim(&mut lease, name, &Edition { revision, digest: digest.into() });
        assert!(lead("cp-1", 10, "first"));
        assert!(lead("cp-2", 20, "second"));
        assert!(!lead("cp-1", 10, "first"));
        assert!(lead("cp-3", 19, "second"), "the same spec, exported a moment earlier");
        assert!(lead("cp-1", 30, "first"), "going back to the first spec on purpose");
        assert!(!lead("cp-2", 20, "second"));
    }
}
