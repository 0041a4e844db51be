//! A cluster's keys as they are stored: those that sign, those that are trusted beside them, and the retired.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use rcgen::KeyPair;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::brought::Brought;
use super::certificates::{self, expiry, is_pair, split};
use super::key_set::{EncryptionKey, KeySet, Kind};
use super::profile::{Profile, Signer, Subject};
use super::signing::{Credential, Signers, leaf};
use crate::files::File;
use crate::layout::{pki, subjects};
use crate::record::Record;

#[derive(Clone, Serialize, Deserialize)]
pub struct Authorities {
    /// Format 1 has nothing else.
    #[serde(flatten)]
    pub signing: KeySet,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Rotation>,
    #[serde(default, skip_serializing_if = "Retired::is_empty")]
    pub(super) retired: Retired,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rotation {
    pub kinds: BTreeSet<Kind>,
    pub phase: Phase,
    pub began: Timestamp,
    /// The keys from before it are the ones to stay.
    pub goes_back: bool,
    /// When every machine and its pods were first seen to have finished this phase.
    pub settled: Option<Timestamp>,
    /// Trusted beside those that sign: the coming keys, and then the going ones.
    pub other: Option<KeySet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Trust,
    Sign,
    Drop,
}

/// What backups still hold.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Retired {
    /// The certificates alone.
    pub authorities: Vec<String>,
    pub encryption: Vec<EncryptionKey>,
    /// When the last of `encryption` was retired.
    pub since: Option<Timestamp>,
    /// When the cluster last dropped an authority that could not vouch for its successor.
    pub unbridged: Option<Timestamp>,
    /// A restore has brought back Secrets that only they can read.
    pub recalled: bool,
}

impl Retired {
    fn is_empty(&self) -> bool {
        self.authorities.is_empty() && self.encryption.is_empty()
    }
}

impl Record for Authorities {
    const FORMAT_VERSION: u32 = 2;

    fn format_version(&self) -> u32 {
        if self.rotation.is_none() && self.retired.is_empty() { 1 } else { Self::FORMAT_VERSION }
    }
}

/// The part that every machine may read: how to know the issuer and the API.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trust {
    /// Two during a rotation.
    pub ca_cert: String,
}

impl Record for Trust {
    const FORMAT_VERSION: u32 = 1;
}

impl Authorities {
    pub fn generate(now: Timestamp) -> Result<Self> {
        Self::new(Brought::default(), now)
    }

    /// Makes what is not brought.
    pub fn new(brought: Brought, now: Timestamp) -> Result<Self> {
        Ok(Self { signing: KeySet::new(brought, now)?, rotation: None, retired: Retired::default() })
    }

    /// All that a running cluster of kubeadm's has, byte for byte. `read` gives the file at one of its paths.
    pub fn adopt(read: impl Fn(&str) -> Option<String>, now: Timestamp) -> Result<Self> {
        let file = |path: &str| read(path).with_context(|| format!("there is no {path}"));
        let authority = |signer: Signer| {
            let pki::Pair { cert, key } = signer.paths();
            let pair = Credential { cert: file(cert)?, key: file(key)? };
            ensure!(is_pair(pair.cert.as_bytes(), pair.key.as_bytes()), "{key} is not the key of {cert}");
            ensure!(expiry(pair.cert.as_bytes())? > now, "{cert} has expired");
            ensure!(
                pair.signs_under_its_name(now),
                "the subject of {cert} has an attribute twice, and keelson cannot sign under it"
            );
            Ok((signer, pair))
        };
        let key = file(pki::SERVICE_ACCOUNT_KEY)?;
        let own = certificates::id_of_key(&key).with_context(|| format!("cannot read {}", pki::SERVICE_ACCOUNT_KEY))?;
        ensure!(
            certificates::ids(file(pki::SERVICE_ACCOUNT_PUBLIC_KEY)?.as_bytes()) == [own],
            "{} holds another key than that of {}",
            pki::SERVICE_ACCOUNT_PUBLIC_KEY,
            pki::SERVICE_ACCOUNT_KEY
        );
        let authorities = Signer::ALL.into_iter().map(authority).collect::<Result<_>>()?;
        Self::new(Brought { authorities, service_account_key: Some(key) }, now)
    }

    /// Whether they sign alike.
    pub fn are_same_as(&self, other: &Self) -> bool {
        let keys = |Self { signing: it, .. }: &Self| {
            [&it.cluster.key, &it.etcd.key, &it.front_proxy.key, &it.service_account_key].map(String::clone)
        };
        keys(self) == keys(other)
    }

    /// The key that a rotation has beside the one that signs.
    pub fn other(&self, kind: Kind) -> Option<&KeySet> {
        self.rotation.as_ref().filter(|rotation| rotation.kinds.contains(&kind))?.other.as_ref()
    }

    /// The one that signs is first.
    pub(super) fn trusted(&self, kind: Kind) -> impl Iterator<Item = &KeySet> {
        std::iter::once(&self.signing).chain(self.other(kind))
    }

    /// In an order that stays when the two change places, so that this restarts nothing.
    pub fn bundle(&self, signer: Signer) -> String {
        let certs = self.trusted(Kind::of(signer)).map(|keys| &keys.authority(signer).cert).sorted().collect_vec();
        if let [only] = certs[..] { only.clone() } else { certs.into_iter().flat_map(|cert| split(cert)).collect() }
    }

    pub fn trust(&self) -> Trust {
        Trust { ca_cert: self.bundle(Signer::Cluster) }
    }

    /// When the first of the authorities that sign expires.
    pub fn expiry(&self) -> Result<Timestamp> {
        let ends = Signer::ALL.map(|signer| expiry(self.signing.authority(signer).cert.as_bytes()));
        ends.into_iter().try_fold(Timestamp::MAX, |first, end| Ok(first.min(end?)))
    }

    pub fn signers(&self) -> Signers {
        Signers {
            authorities: Signer::ALL.map(|signer| (signer, self.signing.authority(signer).clone())).into(),
            bridges: self.signing.bridges.concat(),
        }
    }

    pub fn admin(&self, user: &str, lifetime: Duration) -> Result<Credential> {
        let subject = Subject::client(Signer::Cluster, user, Some(subjects::ADMINS));
        self.signers().issue(&subject, Timestamp::now(), lifetime)
    }

    pub fn user(&self, name: &str, groups: &[String], lifetime: Duration) -> Result<Credential> {
        let (key, subject) = (KeyPair::generate()?, Subject::client(Signer::Cluster, name, None));
        let params = leaf(&subject, Timestamp::now(), lifetime)?;
        let cert = super::groups::sign(params, groups, &key, &self.signing.cluster)?;
        Ok(Credential { cert, key: key.serialize_pem() })
    }

    pub fn etcd_client(&self, lifetime: Duration) -> Result<Credential> {
        self.signers().issue(&Subject::client(Signer::Etcd, "keelson", None), Timestamp::now(), lifetime)
    }

    /// The files that are the same on every machine of a role.
    pub fn shared_files(&self, profile: &Profile) -> Result<Vec<File>> {
        let public_key = |keys: &KeySet| anyhow::Ok(KeyPair::from_pem(&keys.service_account_key)?.public_key_pem());
        let file = |path: &str| {
            Ok(match path {
                pki::FRONT_PROXY_CA_CERT => File::new(path, self.bundle(Signer::FrontProxy)),
                pki::SERVICE_ACCOUNT_KEY => File::private(path, self.signing.service_account_key.as_str()),
                pki::SERVICE_ACCOUNT_PUBLIC_KEY => {
                    let keys: BTreeSet<_> = self.trusted(Kind::ServiceAccount).map(public_key).try_collect()?;
                    File::new(path, keys.iter().join(""))
                }
                pki::ETCD_CA_CERT => File::new(path, self.bundle(Signer::Etcd)),
                pki::ENCRYPTION_CONFIG => self.encryption_config(),
                _ if path == pki::CA.key => File::private(path, self.signing.cluster.key.as_str()),
                _ => File::new(pki::CA.cert, self.bundle(Signer::Cluster)),
            })
        };
        let has_two = self.other(Kind::Cluster).is_some() && profile.shared_paths().contains(&pki::CA.key);
        let signing = has_two.then(|| Ok(File::new(pki::SIGNING_CA_CERT, self.signing.cluster.cert.as_str())));
        profile.shared_paths().map(file).chain(signing).collect()
    }

    /// What a Master that is a host needs beside those, to renew its own and others' certificates.
    pub fn keys_for_host(&self, profile: &Profile) -> Vec<File> {
        let has = |path: &'static str| profile.shared_paths().contains(&path);
        let signers =
            [Signer::Etcd, Signer::FrontProxy].into_iter().filter(|it| has(pki::CA.key) && has(it.paths().cert));
        signers.map(|signer| File::private(signer.paths().key, self.signing.authority(signer).key.as_str())).collect()
    }

    pub fn encryption_config(&self) -> File {
        let recalled = self.retired.encryption.iter().filter(|_| self.retired.recalled);
        let keys = self.trusted(Kind::Encryption).map(|keys| &keys.encryption).chain(recalled);
        let keys = keys.map(|key| json!({"name": key.name(), "secret": key.secret})).collect_vec();
        let providers = json!([{"secretbox": {"keys": keys}}, {"identity": {}}]);
        let resources = json!([{"resources": ["secrets"], "providers": providers}]);
        let config = json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources});
        File::private(pki::ENCRYPTION_CONFIG, format!("{config:#}\n"))
    }
}
