//! Charts without a cloud, where `export node` expands them.

use serde_json::json;

use crate::spec;
use crate::support::{Keelson, greeter};

#[test]
fn every_master_gets_the_same_expansion_and_a_worker_needs_no_helm() {
    let keelson = Keelson::new().env("KEELSON_CLUSTER", "rack.example.test");
    keelson.write(
        "cluster.yaml",
        spec("bare-metal.yaml", &format!("addons: [{}]", json!({"chart": {"path": greeter()}}))),
    );
    keelson.sh("create -f cluster.yaml").succeeds();
    let without_helm = keelson.env("PATH", "/nowhere");
    assert!(!without_helm.sh("export node worker-1 --out -").succeeds().stdout.contains("greeter"));
    without_helm.sh("export node cp-1 --out -").exits(1).says("helm is not on PATH");

    let pattern = regex::Regex::new(r"generated-\w+").unwrap();
    let key = |keelson: &Keelson, host: &str| {
        let bundle = keelson.sh(&format!("export node {host} --out -")).succeeds().stdout;
        pattern.find(&bundle).expect("the bundle has the chart's Secret").as_str().to_owned()
    };
    assert_eq!(key(&keelson, "cp-1"), key(&without_helm, "cp-2"));
    keelson.sh("delete cluster --yes").succeeds();
    assert_eq!(keelson.tree("state"), [].into());
}
