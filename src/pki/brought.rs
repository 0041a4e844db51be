//! Authorities that keelson has not made: PEM files under kubeadm's names, or kops's key sets.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use jiff::Timestamp;
use rcgen::KeyPair;

use super::certificates::{expiry, inspect, is_pair, split};
use super::profile::Signer;
use super::signing::Credential;
use crate::diagnostics::Diagnostics;
use crate::layout::pki;
use crate::yaml;

const KOPS_SERVICE_ACCOUNT: &str = "service-account";

#[derive(Clone, Default)]
pub struct Brought {
    pub(super) authorities: BTreeMap<Signer, Credential>,
    pub(super) service_account_key: Option<String>,
}

impl Brought {
    /// `read` gives the text at a path in `folder`, if there is such a file. No message quotes one.
    pub fn read(folder: &str, read: impl Fn(&str) -> Result<Option<String>>, now: Timestamp) -> Result<Self> {
        let relative = |path: &'static str| path.trim_start_matches(pki::DIR).trim_start_matches('/');
        let of_kops = |name: &str| {
            let path = format!("private/{name}/keyset.yaml");
            let source = format!("{folder}/{path}");
            anyhow::Ok(read(&path)?.map(|text| primary(&source, &text)).transpose()?.map(|pair| (source, pair)))
        };
        let mut brought = Self::default();
        for signer in Signer::ALL {
            let (cert, key) = (relative(signer.paths().cert), relative(signer.paths().key));
            let found = match (read(cert)?, read(key)?) {
                (Some(certs), Some(text)) => {
                    let key = private_key(&text).map_err(|error| anyhow!("{folder}/{key}: {error:#}"))?;
                    Some((format!("{folder}/{cert}"), Credential { cert: certs, key }))
                }
                (None, None) => of_kops(kops_name(signer))?,
                _ => bail!("{folder} has only one of {cert} and {key}\n  fix: keelson signs with it, so bring both"),
            };
            if let Some((source, pair)) = found {
                brought.authorities.insert(signer, authority(&pair, now).map_err(|it| anyhow!("{source}: {it:#}"))?);
            }
        }
        let own = relative(pki::SERVICE_ACCOUNT_KEY);
        let found = match read(own)? {
            Some(key) => Some((format!("{folder}/{own}"), key)),
            None => of_kops(KOPS_SERVICE_ACCOUNT)?.map(|(source, pair)| (source, pair.key)),
        };
        if let Some((source, key)) = found {
            brought.service_account_key = Some(private_key(&key).map_err(|error| anyhow!("{source}: {error:#}"))?);
        }
        ensure!(
            !brought.authorities.is_empty() || brought.service_account_key.is_some(),
            "{folder} holds no authority\n  fix: name a folder with ca.crt and ca.key, or a copy of kops's `pki`"
        );
        let keys: BTreeSet<&String> = brought.authorities.values().map(|authority| &authority.key).collect();
        ensure!(
            keys.len() == brought.authorities.len(),
            "{folder} has one authority in two places, so any user's certificate would open etcd or pass for the \
             front proxy\n  fix: bring an authority for each, or leave keelson to make the others"
        );
        Ok(brought)
    }
}

fn kops_name(signer: Signer) -> &'static str {
    match signer {
        Signer::Cluster => "kubernetes-ca",
        Signer::Etcd => "etcd-clients-ca",
        Signer::FrontProxy => "apiserver-aggregator-ca",
    }
}

/// The pair of a key set that kops signs with.
fn primary(source: &str, text: &str) -> Result<Credential, Diagnostics> {
    let documents = yaml::documents(source, text)?;
    let refusal = |cause: &str, fix: &str| {
        let origin = documents.first().map(|document| document.origin_of("spec.keys").clone());
        Diagnostics::from_error(&origin.unwrap_or_else(|| crate::diagnostics::Origin::new(source, 0)), cause, fix)
    };
    let keys = documents.iter().flat_map(|document| document.items_at("spec.keys"));
    let trusted = keys.filter(|key| key.text_at("distrustTimestamp").is_none()).collect_vec();
    let key = match trusted[..] {
        [key] => key,
        [] => return Err(refusal("it has no trusted key", "copy it from kops's store")),
        _ => {
            let fix = "finish kops's rotation with `kops distrust keypair`, and copy the file again";
            return Err(refusal(&format!("it has {} trusted keys, and not one", trusted.len()), fix));
        }
    };
    let material = |name| String::from_utf8(BASE64_STANDARD.decode(key.text_at(name)?).ok()?).ok();
    let key =
        material("privateMaterial").ok_or_else(|| refusal("it has no private key", "copy it from kops's store"))?;
    Ok(Credential { cert: material("publicMaterial").unwrap_or_default(), key })
}

fn private_key(text: &str) -> Result<String> {
    let key = split(text).into_iter().find(|block| KeyPair::from_pem(block).is_ok());
    key.context(
        "its key cannot be read\n  fix: give it as PEM with no password: RSA of at least 2048 bits, ECDSA or Ed25519",
    )
}

/// Of a chain, only the authority itself is kept. An API server that trusted the company's root would let in everybody
/// who has a certificate from the company.
fn authority(pair: &Credential, now: Timestamp) -> Result<Credential> {
    let key = private_key(&pair.key)?;
    let cert = split(&pair.cert).into_iter().find(|cert| is_pair(cert.as_bytes(), key.as_bytes()));
    let cert = cert.context("it has no certificate of that key\n  fix: bring the two that belong together")?;
    let may_sign = inspect(cert.as_bytes(), |own| {
        Ok(own.is_ca() && own.key_usage()?.is_none_or(|usage| usage.value.key_cert_sign()))
    })?;
    ensure!(may_sign, "it is no authority's certificate\n  fix: have it issued with CA:TRUE and keyCertSign");
    ensure!(expiry(cert.as_bytes())? > now, "it has expired\n  fix: bring a valid one");
    let authority = Credential { cert, key };
    ensure!(
        authority.signs_under_its_name(now),
        "keelson cannot sign under its name\n  fix: have it issued with a subject that has no attribute twice"
    );
    Ok(authority)
}
