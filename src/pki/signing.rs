//! Making authorities, and signing with them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PublicKeyData,
};
use serde::{Deserialize, Serialize};
use time::OffsetDateTime;

use super::certificates::{inspect, is_pair, split};
use super::profile::{Profile, Signer, Subject};
use crate::files::File;
use crate::layout::pki;
use crate::model::Node;

pub const AUTHORITY_LIFETIME: Duration = Duration::from_hours(3650 * 24);
/// A new certificate is valid from this long ago, for clocks that lag.
const CLOCK_ALLOWANCE: Duration = Duration::from_secs(5 * 60);

/// A certificate and its key, both PEM. It has no `Debug`, so that it cannot slip into a log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credential {
    pub cert: String,
    pub key: String,
}

/// The authorities that sign now.
pub struct Signers {
    pub(super) authorities: BTreeMap<Signer, Credential>,
    /// Servers show these after their own certificates.
    pub(super) bridges: String,
}

impl Credential {
    pub(super) fn authority(name: &str, now: Timestamp) -> Result<Self> {
        let key = KeyPair::generate()?;
        Ok(Self { cert: authority_parameters(name, now)?.self_signed(&key)?.pem(), key: key.serialize_pem() })
    }

    /// Vouches for the authority that was made with `name`, so that a client which knows only this one still trusts
    /// servers. It works in no other direction. `None` if this one may have no authority below it.
    pub(super) fn bridge_to(&self, successor: &Self, name: &str, now: Timestamp) -> Result<Option<String>> {
        let limit = inspect(self.cert.as_bytes(), |own| {
            Ok(own.basic_constraints()?.and_then(|constraints| constraints.value.path_len_constraint))
        })?;
        // Each later rotation adds a link to the chain.
        if limit.is_some() {
            return Ok(None);
        }
        let mut params = authority_parameters(name, now)?;
        params.use_authority_key_identifier_extension = true;
        params.not_after = date(super::certificates::expiry(self.cert.as_bytes())?)?;
        Ok(Some(params.signed_by(&KeyPair::from_pem(&successor.key)?, &self.issuer()?)?.pem()))
    }

    /// rcgen keeps one value of each attribute of a name, and a certificate that names its issuer otherwise is void.
    pub(super) fn signs_under_its_name(&self, now: Timestamp) -> bool {
        let name = inspect(self.cert.as_bytes(), |own| Ok(own.subject().as_raw().to_vec()));
        let compare = || {
            let sample = leaf(&Subject::client(Signer::Cluster, "keelson", None), now, Duration::ZERO)?;
            let signed = sample.signed_by(&KeyPair::generate()?, &self.issuer()?)?.pem();
            inspect(signed.as_bytes(), |signed| Ok(signed.issuer().as_raw() == name?))
        };
        compare().unwrap_or(false)
    }

    pub(super) fn issuer(&self) -> Result<Issuer<'static, KeyPair>> {
        Ok(Issuer::from_ca_cert_pem(&self.cert, KeyPair::from_pem(&self.key)?)?)
    }
}

impl Signers {
    /// Those on the disk of a Master that is a host.
    pub fn of_host(read: impl Fn(&str) -> Option<String>) -> Self {
        let authority = |signer: Signer| {
            let (key, certs) = (read(signer.paths().key)?, read(signer.paths().cert)?);
            let cert = split(&certs).into_iter().find(|cert| is_pair(cert.as_bytes(), key.as_bytes()))?;
            Some((signer, Credential { cert, key }))
        };
        let own = split(&read(pki::API_SERVER.cert).unwrap_or_default());
        Self {
            authorities: Signer::ALL.into_iter().filter_map(authority).collect(),
            bridges: own.into_iter().skip(1).collect(),
        }
    }

    /// A new key with its certificate.
    pub fn issue(&self, subject: &Subject, now: Timestamp, lifetime: Duration) -> Result<Credential> {
        let key = KeyPair::generate()?;
        Ok(Credential { cert: self.sign(subject, &key, now, lifetime)?, key: key.serialize_pem() })
    }

    /// The keys and certificates that are one machine's own.
    pub fn issue_own(&self, profile: &Profile, node: &Node, now: Timestamp) -> Result<Vec<File>> {
        let mut files = Vec::new();
        for purpose in profile.purposes() {
            let Credential { cert, key } = self.issue(&profile.subject(purpose, node), now, profile.lifetime())?;
            files.extend([File::new(purpose.paths().cert, cert), File::private(purpose.paths().key, key)]);
        }
        Ok(files)
    }

    pub fn sign(
        &self,
        subject: &Subject,
        key: &impl PublicKeyData,
        now: Timestamp,
        lifetime: Duration,
    ) -> Result<String> {
        let authority = self.authorities.get(&subject.signer).with_context(|| {
            let fix = "give this host a new bundle, as `keelson rolling-update cluster --force --yes` does";
            format!("there is no {}\n  fix: {fix}", subject.signer.paths().key)
        })?;
        let own = leaf(subject, now, lifetime)?.signed_by(key, &authority.issuer()?)?.pem();
        let is_bridged = subject.signer == Signer::Cluster && !subject.is_client;
        Ok(if is_bridged { own + &self.bridges } else { own })
    }
}

fn authority_parameters(name: &str, now: Timestamp) -> Result<CertificateParams> {
    let mut params = parameters(name, Vec::new(), now, AUTHORITY_LIFETIME)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages.extend([KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign]);
    Ok(params)
}

pub(super) fn leaf(subject: &Subject, now: Timestamp, lifetime: Duration) -> Result<CertificateParams> {
    let mut params = parameters(&subject.common_name, subject.server_names.clone(), now, lifetime)
        .with_context(|| format!("cannot make a certificate for {}", subject.common_name))?;
    if let Some(group) = subject.group {
        params.distinguished_name.push(DnType::OrganizationName, group);
    }
    params.is_ca = IsCa::ExplicitNoCa;
    params.use_authority_key_identifier_extension = true;
    if subject.is_client {
        params.extended_key_usages.push(ExtendedKeyUsagePurpose::ClientAuth);
    }
    if !subject.server_names.is_empty() {
        params.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
    }
    Ok(params)
}

fn parameters(name: &str, server_names: Vec<String>, now: Timestamp, lifetime: Duration) -> Result<CertificateParams> {
    let mut params = CertificateParams::new(server_names)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.not_before = date(now.checked_sub(CLOCK_ALLOWANCE)?)?;
    params.not_after = date(now.checked_add(lifetime)?)?;
    Ok(params)
}

fn date(time: Timestamp) -> Result<OffsetDateTime> {
    Ok(OffsetDateTime::from_unix_timestamp(time.as_second())?)
}
