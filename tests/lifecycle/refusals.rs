//! What is refused says why, and leaves the state as it was.

use std::net::TcpListener;

use crate::support::{Keelson, edited};
use crate::{NAME, SMALL};

const AWS_COMMANDS: [&str; 5] = [
    "update cluster",
    "update cluster --yes",
    "get instances",
    "rolling-update cluster --cloudonly --yes",
    "delete cluster --yes",
];

fn stored() -> Keelson {
    let keelson = Keelson::new().env("KEELSON_CLUSTER", NAME);
    keelson.write("cluster.yaml", SMALL);
    keelson.sh("create -f cluster.yaml").succeeds();
    keelson
}

fn with_credentials(keelson: &Keelson) -> Keelson {
    keelson.env("AWS_ACCESS_KEY_ID", "testing").env("AWS_SECRET_ACCESS_KEY", "testing")
}

#[track_caller]
fn assert_refused(keelson: &Keelson, command: &str, cause: &str) {
    let before = keelson.tree("state");
    let refusal = keelson.sh(command).exits(1).says(cause).says("fix:");
    assert_eq!(refusal.stdout, "", "{refusal}");
    assert_eq!(refusal.stderr.matches("error:").count(), 1, "{refusal}");
    assert_eq!(keelson.tree("state"), before, "{command}");
}

#[test]
fn a_broken_spec_is_not_stored() {
    let keelson = stored();
    keelson.write("broken.yaml", edited(SMALL, "role: Node", "role: Worker"));
    let line = SMALL.lines().position(|line| line.contains("role: Node")).unwrap() + 1;
    assert_refused(&keelson, "replace -f broken.yaml", &format!("broken.yaml:{line}"));
    keelson.sh("create -f broken.yaml --state file://other").exits(1);
    assert!(!keelson.path("other").exists());
}

#[test]
fn a_missing_cluster_is_named() {
    let keelson = stored().env("KEELSON_CLUSTER", "other.example.test");
    for command in AWS_COMMANDS.into_iter().chain(["validate cluster", "export kubeconfig", "unlock"]) {
        assert_refused(&keelson, command, "cluster other.example.test not found");
    }
}

#[test]
fn a_name_cannot_lead_out_of_the_store() {
    assert_refused(&stored(), "delete cluster --yes --name ../state", "is not a cluster's name");
}

#[test]
fn absent_credentials_are_named() {
    let keelson = stored();
    for command in AWS_COMMANDS {
        assert_refused(&keelson, command, "no AWS credentials were found");
    }
    assert_refused(&keelson, "get clusters --state s3://state", "no AWS credentials were found");
}

#[test]
fn an_endpoint_that_is_down_is_named() {
    let keelson = with_credentials(&stored());
    for command in AWS_COMMANDS.into_iter().chain(["create -f cluster.yaml --state s3://state"]) {
        assert_refused(&keelson, command, "no answer from the endpoint http://127.0.0.1:1");
    }
}

#[test]
fn an_endpoint_that_stays_silent_is_given_up() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let keelson =
        with_credentials(&stored()).env("AWS_ENDPOINT_URL", &format!("http://{}", silent.local_addr().unwrap()));
    assert_refused(&keelson, "update cluster --yes", "no answer from the endpoint");
}

#[test]
fn a_newer_or_damaged_record_is_not_misread() {
    let keelson = stored();
    let path = format!("state/{NAME}/cluster.json");
    let record = keelson.read(&path);
    keelson.write(&path, edited(&record, "\"formatVersion\": 1", "\"formatVersion\": 2"));
    for command in ["get instancegroups", "replace -f cluster.yaml", "delete cluster --yes"] {
        assert_refused(&keelson, command, "has format version 2, and this keelson reads up to 1");
    }
    keelson.write(&path, &record[..record.len() / 2]);
    assert_refused(&keelson, "update cluster", "it is truncated");
}

#[test]
fn a_missing_or_odd_store_or_name_is_a_usage_error() {
    let keelson = Keelson::new();
    keelson.sh("update cluster").exits(2).says("--name");
    keelson.without_env("KEELSON_STATE").sh("get clusters").exits(2).says("KEELSON_STATE");
    keelson.sh("get clusters --state gs://bucket").exits(2).says("s3://BUCKET");
}
