//! Authorities that the user brings.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use serde_json::{Value, json};

use crate::support::{Keelson, project};

const BRING: &str = "create secret authorities -f pki --name rack.example.test";

fn stored() -> Keelson {
    let keelson = crate::with_spec(std::fs::read(project("testdata/cases/bare-metal.yaml")).unwrap());
    keelson.sh("create -f c.yaml").succeeds();
    keelson
}

fn pair(change: impl FnOnce(&mut CertificateParams)) -> [String; 2] {
    let (mut params, key) = (CertificateParams::default(), KeyPair::generate().unwrap());
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    change(&mut params);
    [params.self_signed(&key).unwrap().pem(), key.serialize_pem()]
}

fn key_set(pairs: &[&[String; 2]]) -> Value {
    let key = |[cert, key]: &&[String; 2]| json!({"id": "1", "publicMaterial": BASE64_STANDARD.encode(cert), "privateMaterial": BASE64_STANDARD.encode(key)});
    json!({"kind": "Keyset", "spec": {"keys": pairs.iter().map(key).collect::<Vec<_>>()}})
}

fn keys(keelson: &Keelson) -> Value {
    serde_json::from_str(&keelson.read("state/rack.example.test/pki/authorities.json")).unwrap()
}

#[test]
fn a_chain_saved_any_way_gives_the_one_authority_and_the_rest_are_made() {
    let (keelson, [cert, key], [root, _]) = (stored(), pair(|_| ()), pair(|_| ()));
    keelson.write("pki/ca.crt", format!("\u{feff}subject=root\n{root}{cert}").replace('\n', "\r\n"));
    keelson.write("pki/ca.key", key.replace('\n', "\r\n"));
    keelson.sh(BRING).succeeds().says("has your keys for cluster, and new ones");
    assert_eq!(
        (&keys(&keelson)["cluster"], &keys(&keelson)["formatVersion"]),
        (&json!({"cert": cert, "key": key}), &json!(1))
    );

    keelson.sh("export node cp-1 --name rack.example.test").succeeds();
    assert!(keelson.read("cp-1.bundle").contains(cert.lines().nth(1).unwrap()));
    keelson.sh(BRING).exits(1).says("rotate cluster --from");
}

#[test]
fn kopss_key_sets_give_their_one_trusted_pair() {
    let (keelson, [old, cluster, etcd]) = (stored(), [(); 3].map(|()| pair(|_| ())));
    keelson.write("pki/private/kubernetes-ca/keyset.yaml", "");
    keelson.sh(BRING).exits(1).says("it has no trusted key");
    let mut rotated = key_set(&[&old, &cluster]);
    keelson.write("pki/private/kubernetes-ca/keyset.yaml", rotated.to_string());
    keelson.write("pki/private/etcd-clients-ca/keyset.yaml", key_set(&[&etcd]).to_string());
    keelson.sh(BRING).exits(1).says("keyset.yaml:1").says("it has 2 trusted keys");

    rotated["spec"]["keys"][0]["distrustTimestamp"] = "2026-01-01T00:00:00Z".into();
    keelson.write("pki/private/kubernetes-ca/keyset.yaml", rotated.to_string());
    keelson.sh(BRING).succeeds();
    assert_eq!(
        ["cluster", "etcd"].map(|kind| keys(&keelson)[kind]["cert"].clone()),
        [json!(cluster[0]), json!(etcd[0])]
    );
}

#[test]
fn what_cannot_sign_is_refused_unquoted_and_nothing_is_stored() {
    let [cert, key] = pair(|_| ());
    let expired = pair(|params| params.not_after = rcgen::date_time_ymd(2020, 1, 1));
    let leaf = pair(|params| params.is_ca = IsCa::ExplicitNoCa);
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("other.crt", &cert)], "holds no authority"),
        (&[("ca.crt", &cert)], "only one of ca.crt and ca.key"),
        (&[("ca.crt", &cert), ("ca.key", &key[..90])], "pki/ca.key: its key cannot be read"),
        (&[("ca.crt", &cert), ("ca.key", &leaf[1])], "no certificate of that key"),
        (&[("ca.crt", &leaf[0]), ("ca.key", &leaf[1])], "no authority's certificate"),
        (&[("etcd/ca.crt", &expired[0]), ("etcd/ca.key", &expired[1])], "pki/etcd/ca.crt: it has expired"),
        (&[("ca.crt", &cert), ("ca.key", &key), ("etcd/ca.crt", &cert), ("etcd/ca.key", &key)], "in two places"),
    ];
    for (files, cause) in cases {
        let keelson = stored();
        files.iter().for_each(|(name, text)| keelson.write(&format!("pki/{name}"), text));
        let before = keelson.tree("state");
        let refusal = keelson.sh(BRING).exits(1).says(cause).says("fix: ");
        assert!(!refusal.stderr.contains(key.lines().nth(1).unwrap()) && keelson.tree("state") == before, "{refusal}");
    }
}
