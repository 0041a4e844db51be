//! The keys that are made once for a cluster, and signing with them.

use std::time::Duration;

use anyhow::{Context, Result};
use base64::Engine;
use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PublicKeyData,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use time::OffsetDateTime;

use super::profile::{Profile, Signer, Subject};
use crate::files::File;
use crate::layout::{pki, subjects};
use crate::record::Record;

const AUTHORITY_LIFETIME: Duration = super::DAY.saturating_mul(3650);
/// A new certificate is valid from this long ago, for clocks that lag.
const CLOCK_ALLOWANCE: Duration = Duration::from_secs(5 * 60);

/// A certificate and its key, both PEM. It has no `Debug`, so that it cannot slip into a log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credential {
    pub cert: String,
    pub key: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Authorities {
    cluster: Credential,
    etcd: Credential,
    front_proxy: Credential,
    service_account_key: String,
    /// Base64. Made even if unused, so that turning encryption on never has to change this record.
    encryption_key: String,
}

impl Record for Authorities {
    const FORMAT_VERSION: u32 = 1;
}

/// The part that every machine may read: how to know the issuer and the API.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trust {
    pub ca_cert: String,
}

impl Record for Trust {
    const FORMAT_VERSION: u32 = 1;
}

impl Authorities {
    pub fn generate(now: Timestamp) -> Result<Self> {
        let mut encryption_key = [0; 32];
        getrandom::fill(&mut encryption_key).context("cannot read the system's random number generator")?;
        Ok(Self {
            cluster: authority("kubernetes", now)?,
            etcd: authority("etcd-ca", now)?,
            front_proxy: authority("front-proxy-ca", now)?,
            // RSA, since RS256 is the one algorithm that every reader of OIDC tokens must know.
            service_account_key: KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256)?.serialize_pem(),
            encryption_key: base64::engine::general_purpose::STANDARD.encode(encryption_key),
        })
    }

    pub fn ca_cert(&self) -> &str {
        &self.cluster.cert
    }

    pub fn etcd_ca_cert(&self) -> &str {
        &self.etcd.cert
    }

    /// In DER.
    pub(super) fn service_account_public_key(&self) -> Result<Vec<u8>> {
        Ok(KeyPair::from_pem(&self.service_account_key)?.subject_public_key_info())
    }

    pub fn trust(&self) -> Trust {
        Trust { ca_cert: self.cluster.cert.clone() }
    }

    /// When the authorities expire; they were made together.
    pub fn expiry(&self) -> Result<Timestamp> {
        super::expiry(self.cluster.cert.as_bytes())
    }

    pub fn admin(&self, user: &str, lifetime: Duration) -> Result<Credential> {
        self.issue(&Subject::client(Signer::Cluster, user, Some(subjects::ADMINS)), Timestamp::now(), lifetime)
    }

    pub fn etcd_client(&self, lifetime: Duration) -> Result<Credential> {
        self.issue(&Subject::client(Signer::Etcd, "keelson", None), Timestamp::now(), lifetime)
    }

    /// A new key with its certificate.
    pub fn issue(&self, subject: &Subject, now: Timestamp, lifetime: Duration) -> Result<Credential> {
        let key = KeyPair::generate()?;
        Ok(Credential { cert: self.sign(subject, &key, now, lifetime)?, key: key.serialize_pem() })
    }

    pub fn sign(
        &self,
        subject: &Subject,
        key: &impl PublicKeyData,
        now: Timestamp,
        lifetime: Duration,
    ) -> Result<String> {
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
        let signer = match subject.signer {
            Signer::Cluster => &self.cluster,
            Signer::Etcd => &self.etcd,
            Signer::FrontProxy => &self.front_proxy,
        };
        let issuer = Issuer::from_ca_cert_pem(&signer.cert, KeyPair::from_pem(&signer.key)?)?;
        Ok(params.signed_by(key, &issuer)?.pem())
    }

    /// The files that are the same on every machine of a role.
    pub fn shared_files(&self, profile: &Profile) -> Result<Vec<File>> {
        let file = |path: &str| {
            Ok(match path {
                pki::FRONT_PROXY_CA_CERT => File::new(path, self.front_proxy.cert.as_str()),
                pki::SERVICE_ACCOUNT_KEY => File::private(path, self.service_account_key.as_str()),
                pki::SERVICE_ACCOUNT_PUBLIC_KEY => {
                    File::new(path, KeyPair::from_pem(&self.service_account_key)?.public_key_pem())
                }
                pki::ETCD_CA_CERT => File::new(path, self.etcd.cert.as_str()),
                pki::ENCRYPTION_CONFIG => File::private(path, self.encryption_config()),
                _ if path == pki::CA.key => File::private(path, self.cluster.key.as_str()),
                _ => File::new(pki::CA.cert, self.cluster.cert.as_str()),
            })
        };
        profile.shared_paths().map(file).collect()
    }

    fn encryption_config(&self) -> String {
        let providers =
            json!([{"secretbox": {"keys": [{"name": "keelson-1", "secret": self.encryption_key}]}}, {"identity": {}}]);
        let resources = json!([{"resources": ["secrets"], "providers": providers}]);
        format!(
            "{:#}\n",
            json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources})
        )
    }
}

fn authority(name: &str, now: Timestamp) -> Result<Credential> {
    let key = KeyPair::generate()?;
    let mut params = parameters(name, Vec::new(), now, AUTHORITY_LIFETIME)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages.extend([KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign]);
    Ok(Credential { cert: params.self_signed(&key)?.pem(), key: key.serialize_pem() })
}

fn parameters(name: &str, server_names: Vec<String>, now: Timestamp, lifetime: Duration) -> Result<CertificateParams> {
    let date = |time: Timestamp| OffsetDateTime::from_unix_timestamp(time.as_second());
    let mut params = CertificateParams::new(server_names)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.not_before = date(now.checked_sub(CLOCK_ALLOWANCE)?)?;
    params.not_after = date(now.checked_add(lifetime)?)?;
    Ok(params)
}
