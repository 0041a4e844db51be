//! The cluster's authorities, and the certificates that each role needs from them.

mod authorities;
pub mod discovery;
mod profile;
#[cfg(test)]
pub mod tests;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

pub use authorities::{Authorities, Credential, Trust};
pub use profile::{Profile, Purpose, Subject};

use crate::files::File;
use crate::model::{Cluster, Group, Node};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long a machine's certificates last. A roll renews them.
pub const MACHINE_LIFETIME: Duration = DAY.saturating_mul(365);
/// A certificate with less than this left is near expiry.
const RENEWAL_WINDOW: Duration = DAY.saturating_mul(30);

/// Every key and certificate of one machine, made where the authorities are at hand.
pub fn issue_all(authorities: &Authorities, profile: &Profile, node: &Node, now: Timestamp) -> Result<Vec<File>> {
    let mut files = authorities.shared_files(profile)?;
    for purpose in profile.purposes() {
        let Credential { cert, key } = authorities.issue(&profile.subject(purpose, node), now, MACHINE_LIFETIME)?;
        files.extend([File::new(purpose.paths().cert, cert), File::private(purpose.paths().key, key)]);
    }
    Ok(files)
}

/// Where `issue_all` puts the files of a group's machines.
pub fn paths(cluster: &Cluster, group: &Group) -> Vec<&'static str> {
    let profile = Profile::new(cluster, group);
    let own = profile.purposes().into_iter().flat_map(|purpose| [purpose.paths().cert, purpose.paths().key]);
    own.chain(profile.shared_paths()).collect()
}

/// When a PEM certificate stops being valid.
pub fn expiry(pem: &[u8]) -> Result<Timestamp> {
    let (_, block) = x509_parser::pem::parse_x509_pem(pem).map_err(|error| anyhow!("not a PEM file: {error}"))?;
    der_expiry(&block.contents)
}

pub fn der_expiry(der: &[u8]) -> Result<Timestamp> {
    let (_, certificate) = x509_parser::parse_x509_certificate(der).context("not a certificate")?;
    Ok(Timestamp::from_second(certificate.validity().not_after.timestamp())?)
}

/// The day of `expiry`, if that is so near that the certificate should be renewed.
pub fn near_expiry(expiry: Timestamp, now: Timestamp) -> Option<String> {
    (expiry < now + RENEWAL_WINDOW).then(|| expiry.strftime("%Y-%m-%d").to_string())
}
