//! A command never acts on another cluster than the one that was meant.

use crate::store::four_roles;
use crate::support::{Keelson, edited};

const PROD: &str = "prod.example.test";
const STAGING: &str = "staging.example.test";

/// The environment names `PROD`.
fn two_clusters() -> Keelson {
    let keelson = four_roles();
    keelson.write("staging.yaml", edited(&keelson.read("c.yaml"), PROD, STAGING));
    keelson.sh("create -f staging.yaml").succeeds();
    keelson
}

#[test]
fn two_names_on_one_command_line_are_a_usage_error() {
    let keelson = two_clusters();
    let before = keelson.tree("state");
    for command in [
        "create cluster --zones us-east-1a",
        "edit cluster",
        "get clusters",
        "get instances",
        "get leaders",
        "update cluster --yes",
        "rolling-update cluster --yes",
        "validate cluster",
        "export kubeconfig",
        "delete cluster --yes",
    ] {
        for line in [
            format!("{command} {STAGING} --name {PROD}"),
            format!("--name={PROD} {command} {STAGING}"),
            format!("--name {PROD} {command} --name {STAGING}"),
        ] {
            keelson.sh(&line).exits(2).says("two clusters are named");
        }
    }
    for command in ["create", "replace"] {
        keelson.sh(&format!("{command} -f staging.yaml --name {PROD}")).exits(2).says("two clusters are named");
    }
    keelson.sh("--state file://state delete cluster --yes --state file://other").exits(2).says("two stores are named");
    assert!(keelson.tree("state") == before);

    keelson.sh(&format!("get clusters {STAGING}")).succeeds().prints(STAGING);
    keelson.sh(&format!("--name {STAGING} get clusters {STAGING} --name {STAGING}")).succeeds().prints(STAGING);
}

#[test]
fn a_printed_group_returns_to_its_own_cluster() {
    let keelson = two_clusters();
    let prod = keelson.tree(&format!("state/{PROD}"));
    for format in ["json", "yaml"] {
        keelson.write("group", keelson.sh(&format!("get ig api --name {STAGING} -o {format}")).succeeds().stdout);
        keelson.sh("replace -f group").succeeds().says(&format!("The spec of {STAGING} is unchanged"));
        keelson.sh(&format!("replace -f group --name {PROD}")).exits(2).says("two clusters are named");
    }
    keelson.write("group", edited(&keelson.read("group"), "maxSize: 4", "maxSize: 5"));
    keelson.sh("replace -f group").succeeds().says(&format!("generation 2 of {STAGING}"));

    keelson.write("group", keelson.sh(&format!("create ig spot --name {STAGING} --dry-run -o yaml")).succeeds().stdout);
    keelson.sh("create -f group").succeeds().says(&format!("generation 3 of {STAGING}"));
    assert!(keelson.tree(&format!("state/{PROD}")) == prod);
}
