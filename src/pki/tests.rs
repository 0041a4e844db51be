use std::net::IpAddr;
use std::sync::LazyLock;

use itertools::Itertools;
use jiff::Timestamp;
use x509_parser::extensions::GeneralName;

use super::*;
use crate::layout::pki as paths;
use crate::model::{Cluster, Etcd, ExternalEtcd, Role};
use crate::record::Record;

pub static AUTHORITIES: LazyLock<Authorities> = LazyLock::new(|| Authorities::generate(Timestamp::now()).unwrap());

pub fn four_roles() -> Cluster {
    crate::spec::load_text("four-roles.yaml", include_str!("../../testdata/cases/four-roles.yaml"), false)
        .unwrap()
        .cluster
}

pub fn profile(role: Role) -> Profile {
    let cluster = four_roles();
    Profile::new(&cluster, cluster.groups_of(role).next().unwrap())
}

/// A certificate's subject, signer, uses and names, as another parser reads them.
pub fn summary(files: &[File], path: &str) -> String {
    let file = files.iter().find(|file| file.path == path).unwrap();
    let (_, pem) = x509_parser::pem::parse_x509_pem(&file.content).unwrap();
    let certificate = pem.parse_x509().unwrap();
    assert!(!certificate.is_ca());
    let uses = certificate.extended_key_usage().unwrap().unwrap().value;
    let mut parts = vec![format!("{} by {}", certificate.subject(), certificate.issuer())];
    parts.extend(uses.client_auth.then(|| "client".to_owned()));
    if let Some(names) = certificate.subject_alternative_name().unwrap().filter(|_| uses.server_auth) {
        let names = names.value.general_names.iter().map(|name| match name {
            GeneralName::DNSName(name) => name.to_string(),
            GeneralName::IPAddress(bytes) if bytes.len() == 4 => {
                format!("IP:{}", IpAddr::from(<[u8; 4]>::try_from(*bytes).unwrap()))
            }
            GeneralName::IPAddress(bytes) => format!("IP:{}", IpAddr::from(<[u8; 16]>::try_from(*bytes).unwrap())),
            other => panic!("{other}"),
        });
        parts.push(format!("server at {}", names.collect::<Vec<_>>().join(" ")));
    }
    parts.join("; ")
}

fn issued(profile: &Profile) -> Vec<File> {
    let node = Node { name: "i-1".into(), address: "172.20.40.7".parse().unwrap() };
    issue_all(&AUTHORITIES, profile, &node, Timestamp::now()).unwrap()
}

#[test]
fn certificates_name_what_their_clients_dial() {
    let files = issued(&profile(Role::Master));
    assert_eq!(
        summary(&files, paths::API_SERVER.cert),
        "CN=kube-apiserver by CN=kubernetes; server at IP:100.64.0.1 api.prod.example.test.keelson.internal kubernetes \
         kubernetes.default kubernetes.default.svc kubernetes.default.svc.cluster.local i-1 IP:172.20.40.7 localhost \
         IP:127.0.0.1 IP:::1"
    );
    assert_eq!(
        summary(&files, paths::ETCD_PEER.cert),
        "CN=etcd-peer by CN=etcd-ca; client; server at a.etcd-main.prod.example.test.keelson.internal i-1 \
         IP:172.20.40.7 localhost IP:127.0.0.1 IP:::1"
    );
    assert_eq!(
        summary(&files, paths::KUBELET_SERVER.cert),
        "CN=system:node:i-1 by CN=kubernetes; server at i-1 IP:172.20.40.7"
    );
    assert_eq!(summary(&files, paths::FRONT_PROXY_CLIENT.cert), "CN=front-proxy-client by CN=front-proxy-ca; client");
}

#[test]
fn keys_are_private_and_only_a_master_has_an_authoritys() {
    let authority_keys: Vec<String> = {
        let stored = serde_json::json!(*AUTHORITIES);
        ["cluster", "etcd", "frontProxy"].map(|name| stored[name]["key"].as_str().unwrap().to_owned()).into()
    };
    for role in Role::ALL {
        let files = issued(&Profile { encrypt_secrets: role.serves_api(), ..profile(role) });
        for file in &files {
            let is_secret = file.text().contains("PRIVATE KEY") || file.text().contains("secretbox");
            assert_eq!(file.mode, if is_secret { 0o600 } else { 0o644 }, "{file:?}");
        }
        let held = files.iter().filter(|file| authority_keys.iter().any(|key| file.text() == *key));
        let expected: &[&str] = if role == Role::Master { &[paths::CA.key] } else { &[] };
        assert_eq!(held.map(|file| file.path.as_str()).collect::<Vec<_>>(), expected, "{role}");
    }
    assert_eq!(issued(&profile(Role::Bastion)), []);
}

#[test]
fn an_external_etcds_files_are_left_to_the_user() {
    let mut cluster = four_roles();
    cluster.etcd =
        Etcd::External(ExternalEtcd { endpoints: Vec::new(), ca_file: None, cert_file: None, key_file: None });
    let files = issued(&Profile::new(&cluster, cluster.group("master-a").unwrap()));
    assert!(files.iter().any(|file| file.path == paths::API_SERVER.cert));
    assert!(files.iter().all(|file| !file.path.contains("etcd")), "{files:?}");
}

/// Whether rustls takes a machine's certificate, with what follows it in its file, from one who trusts `bundle`.
pub fn is_trusted(chain: &[u8], is_server: bool, bundle: &[u8]) -> bool {
    use rustls::client::danger::ServerCertVerifier;
    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, UnixTime};
    let all = |pem| CertificateDer::pem_slice_iter(pem).map(Result::unwrap).collect::<Vec<_>>();
    let (certs, mut roots) = (all(chain), rustls::RootCertStore::empty());
    roots.add_parsable_certificates(all(bundle));
    let (roots, provider) = (roots.into(), rustls::crypto::aws_lc_rs::default_provider().into());
    if is_server {
        let verifier = rustls::client::WebPkiServerVerifier::builder_with_provider(roots, provider).build().unwrap();
        let name = server_names(chain).unwrap().remove(0).try_into().unwrap();
        return verifier.verify_server_cert(&certs[0], &certs[1..], &name, &[], UnixTime::now()).is_ok();
    }
    let verifier = rustls::server::WebPkiClientVerifier::builder_with_provider(roots, provider).build().unwrap();
    verifier.verify_client_cert(&certs[0], &certs[1..], UnixTime::now()).is_ok()
}

fn rotated(authorities: &Authorities, kinds: &[Kind], phases: usize) -> Authorities {
    let (mut rotated, now) = (authorities.clone(), Timestamp::now());
    rotated.begin_rotation(kinds.iter().copied().collect(), Brought::default(), now).unwrap();
    (0..phases).for_each(|_| rotated.advance(now));
    rotated
}

#[test]
fn a_client_that_knows_only_an_old_authority_trusts_servers_and_is_not_trusted() {
    let node = Node { name: "i-1".into(), address: [10, 0, 0, 1].into() };
    let second = rotated(&AUTHORITIES, &[Kind::Cluster], 3);
    let third = rotated(&second, &[Kind::Cluster], 3);
    let files = issue_all(&third, &profile(Role::Master), &node, Timestamp::now()).unwrap();
    let file = |path: &str| files.iter().find(|file| file.path == path).unwrap().content.clone();
    for old in [&*AUTHORITIES, &second] {
        for server in [paths::API_SERVER, paths::KUBELET_SERVER] {
            assert!(is_trusted(&file(server.cert), true, old.trust().ca_cert.as_bytes()));
        }
        let admin = old.admin("gone", MACHINE_LIFETIME).unwrap().cert + &third.signing.bridges.concat();
        assert!(!is_trusted(admin.as_bytes(), false, &file(paths::CA.cert)));
    }
}

#[test]
fn a_brought_key_is_never_passed_over() {
    let now = Timestamp::now();
    let brought = || Brought {
        authorities: [(super::Signer::Etcd, super::signing::Credential::authority("own", now).unwrap())].into(),
        service_account_key: None,
    };
    let (own, another, mut authorities) = (brought(), brought(), AUTHORITIES.clone());
    let refusal = authorities.begin_rotation([Kind::Cluster].into(), own.clone(), now).unwrap_err();
    assert!(refusal.to_string().starts_with("your keys for etcd would not be used"), "{refusal}");

    authorities.begin_rotation([Kind::Cluster, Kind::Etcd].into(), own.clone(), now).unwrap();
    let mut taken_back = authorities.clone();
    taken_back.take_back(now).unwrap();
    assert!(!taken_back.moves_to(&own));
    while authorities.rotation.is_some() {
        assert!(authorities.moves_to(&own) && !authorities.moves_to(&another));
        authorities.advance(now);
    }
}

#[test]
fn keys_stay_in_format_1_until_a_rotation_and_open_whole_in_either() {
    let stored =
        |authorities: &Authorities| serde_json::from_slice::<serde_json::Value>(&authorities.to_bytes()).unwrap();
    let first = stored(&AUTHORITIES);
    let fields = ["cluster", "encryptionKey", "etcd", "formatVersion", "frontProxy", "serviceAccountKey"];
    assert_eq!(first.as_object().unwrap().keys().sorted().collect::<Vec<_>>(), fields);
    assert_eq!(first["formatVersion"], 1);

    let opened = Authorities::from_bytes(first.to_string().as_bytes(), "").unwrap();
    for phases in 0..=3 {
        let later = rotated(&opened, &[Kind::Etcd, Kind::Encryption], phases);
        let again = stored(&Authorities::from_bytes(&later.to_bytes(), "").unwrap());
        assert_eq!(
            (&again, &again["formatVersion"], &again["cluster"]),
            (&stored(&later), &2.into(), &first["cluster"])
        );
        assert!(again.to_string().contains(first["encryptionKey"].as_str().unwrap()));
        assert_eq!(again.to_string().contains(&first["etcd"]["key"].to_string()), phases < 2);
    }
}

#[test]
fn a_retired_key_is_read_with_again_only_for_a_backup_that_needs_it() {
    let names = |authorities: &Authorities| {
        let config: serde_json::Value = serde_json::from_slice(&authorities.encryption_config().content).unwrap();
        let keys = config["resources"][0]["providers"][0]["secretbox"]["keys"].as_array().unwrap();
        keys.iter().map(|key| key["name"].as_str().unwrap()).join(" ")
    };
    let by_phase = [0, 1, 2].map(|phases| names(&rotated(&AUTHORITIES, &[Kind::Encryption], phases)));
    assert_eq!(by_phase, ["keelson-1 keelson-2", "keelson-2 keelson-1", "keelson-2"]);

    let (mut keys, now) = (rotated(&AUTHORITIES, &[Kind::Encryption], 3), Timestamp::now());
    assert!(!keys.recall_for(now + MACHINE_LIFETIME));
    assert!(keys.recall_for(now - MACHINE_LIFETIME));
    assert_eq!(names(&keys), "keelson-2 keelson-1");
    let mut undone = rotated(&keys, &[Kind::Encryption], 0);
    undone.take_back(now).unwrap();
    assert_eq!(names(&undone), "keelson-2 keelson-1 keelson-3", "no Secret was written again");
    assert_eq!(names(&rotated(&undone, &[Kind::Encryption], 3)), "keelson-4");
}

#[test]
fn the_published_keys_are_the_clusters_own_in_each_phase_and_have_both_meanwhile() {
    let (mut keys, mut counts) = (rotated(&AUTHORITIES, &[Kind::ServiceAccount], 0), Vec::new());
    let mut published = discovery::keys(&AUTHORITIES).unwrap();
    while keys.rotation.is_some() {
        assert!(discovery::are_own(&published, &keys));
        published = discovery::keys(&keys).unwrap();
        counts.push(String::from_utf8_lossy(&published).matches("\"kid\"").count());
        keys.advance(Timestamp::now());
    }
    assert_eq!((counts, discovery::are_own(&published, &AUTHORITIES)), (vec![2, 2, 1], false));
}

#[test]
fn a_master_that_is_a_host_signs_from_its_disk_as_the_store_would() {
    let (node, profile) = (Node { name: "cp-1".into(), address: [10, 0, 0, 1].into() }, profile(Role::Master));
    for phases in 0..=2 {
        let keys = rotated(&AUTHORITIES, &[Kind::Cluster, Kind::Etcd], phases);
        let disk =
            [issue_all(&keys, &profile, &node, Timestamp::now()).unwrap(), keys.keys_for_host(&profile)].concat();
        let signers = Signers::of_host(|path| Some(disk.iter().find(|file| file.path == path)?.text().into()));
        let renewed = [signers.issue_own(&profile, &node, Timestamp::now()).unwrap(), disk.clone()].concat();
        assert_eq!(Holdings::of(&profile, &renewed).unwrap().keys, Holdings::of(&profile, &disk).unwrap().keys);
        assert_eq!(signers.bridges, keys.signers().bridges);
    }
}

#[test]
fn an_authority_with_an_attribute_twice_in_its_subject_is_neither_taken_nor_adopted() {
    let (now, key) = (Timestamp::now(), rcgen::KeyPair::generate().unwrap());
    let mut params = rcgen::CertificateParams::default();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let cert = groups::sign(params, &["one".into(), "two".into()], &key, &AUTHORITIES.signing.cluster).unwrap();
    let read = |path: &str| match path.rsplit('.').next() {
        Some("crt") => Some(cert.clone()),
        Some("pub") => Some(key.public_key_pem()),
        _ => Some(key.serialize_pem()),
    };
    for refusal in [Brought::read("pki", |path| Ok(read(path)), now).err(), Authorities::adopt(read, now).err()] {
        assert!(refusal.unwrap().to_string().contains("attribute twice"));
    }
}
