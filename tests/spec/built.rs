//! Guards compare with what was built, and no stored spec strands its cluster.

use serde_json::Value;

use crate::store::{assert_refused, created};
use crate::support::{Keelson, Moto, Output, case_text, edited};
use crate::with_spec;

const RACK: &str = "rack.example.test";
const PROD: &str = "prod.example.test";

/// Edits of a stored spec that stand for a later, stricter keelson. After the last, the spec gives no cluster at all.
const NO_LONGER_VALID: [(&str, &str); 4] = [
    ("  cloudProvider:", "  retired: true\n  cloudProvider:"),
    ("role: Node", "role: Node\n  taints: [malformed]"),
    ("role: Node", "role: Worker"),
    ("1.34.3", "stable"),
];

fn replace(keelson: &Keelson, from: &str, to: &str) -> Output {
    keelson.write("new.yaml", edited(&keelson.read("c.yaml"), from, to));
    keelson.sh("replace -f new.yaml")
}

fn change_record(keelson: &Keelson, path: &str, change: impl Fn(&mut Value)) {
    let mut record: Value = serde_json::from_str(&keelson.read(&format!("state/{path}"))).unwrap();
    change(&mut record);
    keelson.write(&format!("state/{path}"), record.to_string());
}

fn spoil(spec: &mut Value, (from, to): (&str, &str)) {
    spec["text"] = edited(spec["text"].as_str().unwrap(), from, to).into();
}

fn export(keelson: &Keelson, hosts: &[&str]) {
    for host in hosts {
        keelson.sh(&format!("export node {host}")).succeeds();
    }
}

/// Built on `moto`, with its store in a folder.
fn applied(moto: &Moto, spec: &str) -> Keelson {
    let keelson = Keelson::on(moto).env("KEELSON_CLUSTER", PROD).env("KEELSON_STATE", "file://state");
    let keelson = keelson.env("KEELSON_AGENT_BINARY", "/bin/true");
    keelson.write("c.yaml", spec);
    keelson.sh("create -f c.yaml").succeeds();
    keelson.sh("update cluster --yes").succeeds();
    keelson
}

#[test]
fn hosts_upgrade_one_minor_version_at_a_time_by_their_bundles() {
    let keelson = with_spec(edited(&case_text("bare-metal.yaml"), "1.34.3", "1.32.3")).env("KEELSON_CLUSTER", RACK);
    keelson.sh("create -f c.yaml").succeeds();
    export(&keelson, &["cp-1", "cp-2", "worker-1"]);
    replace(&keelson, "1.32.3", "1.33.4").succeeds();
    replace(&keelson, "1.32.3", "1.34.3").exits(1).says("cannot go from 1.32.3 to 1.34.3");
    keelson.sh("replace -f c.yaml").succeeds().says("generation 3");

    replace(&keelson, "1.32.3", "1.33.4").succeeds();
    export(&keelson, &["cp-1"]);
    replace(&keelson, "1.32.3", "1.34.3").exits(1).says("while cp-2 (by its last bundle) runs 1.32.3");
    keelson.sh("replace -f c.yaml").exits(1).says("cannot go back from 1.33.4 to 1.32.3");
    export(&keelson, &["cp-2"]);
    replace(&keelson, "1.32.3", "1.34.3").succeeds();
}

#[test]
fn hosts_that_the_first_release_exported_are_guarded_too() {
    let keelson = created("bare-metal.yaml", RACK);
    export(&keelson, &["cp-1"]);
    std::fs::remove_file(keelson.path(&format!("state/{RACK}/bundles.json"))).unwrap();
    replace(&keelson, "1.34.3", "1.35.0").succeeds();
    replace(&keelson, "1.34.3", "1.36.0").exits(1).says("cannot go from 1.34.3 to 1.36.0");
}

#[test]
fn the_default_version_of_etcd_is_guarded_like_a_pinned_one() {
    let pin = "  etcdClusters: [{name: main, version: 3.5.21}]\n  exposeMetrics";
    let keelson = created("bare-metal.yaml", RACK);
    export(&keelson, &["cp-1"]);
    assert_refused(&keelson, &[("  exposeMetrics", pin, "etcd cannot go back from 3.6.6 to 3.5.21")]);

    let moto = Moto::start();
    let keelson = applied(&moto, &case_text("small.yaml"));
    assert_refused(
        &keelson,
        &[
            ("- name: main", "- name: main\n      version: 3.5.21", "etcd cannot go back from 3.6.6 to 3.5.21"),
            ("- name: main", "- name: main\n      image: example.test/etcd:3.5.21-0", "etcd cannot go back"),
        ],
    );
    replace(&keelson, "- name: main", "- name: main\n      version: 3.6.7").succeeds();
    keelson.sh("update cluster --yes").succeeds();
    keelson.sh("replace -f c.yaml").exits(1).says("etcd cannot go back from 3.6.7 to 3.6.6");
}

#[test]
fn updates_without_a_rolling_update_cannot_skip_a_minor_version_of_etcd() {
    let moto = Moto::start();
    let spec = edited(&case_text("small.yaml"), "- name: main", "- name: main\n      version: 3.4.37");
    let keelson = applied(&moto, &spec);
    replace(&keelson, "3.4.37", "3.5.21").succeeds();
    keelson.sh("update cluster --yes").succeeds();
    replace(&keelson, "3.4.37", "3.6.5").succeeds();
    keelson.sh("update cluster --yes").exits(1).says("cannot upgrade etcd to 3.6.5").says("runs 3.4.37");
}

#[test]
fn hosts_take_a_step_on_the_way_to_etcd_3_6_unless_the_image_is_the_users() {
    let pinned = |field: &str| {
        let spec = edited(
            &case_text("bare-metal.yaml"),
            "  exposeMetrics",
            &format!("  etcdClusters: [{{name: main, {field}}}]\n  exposeMetrics"),
        );
        let keelson = with_spec(spec).env("KEELSON_CLUSTER", RACK);
        keelson.sh("create -f c.yaml").succeeds();
        export(&keelson, &["cp-1", "cp-2"]);
        keelson
    };
    let keelson = pinned("version: 3.5.21");
    replace(&keelson, "3.5.21", "3.6.6").succeeds();
    for (host, image) in
        [("cp-1", "3.5.27"), ("cp-1", "3.5.27"), ("cp-2", "3.5.27"), ("cp-1", "3.6.6"), ("cp-2", "3.6.6")]
    {
        let bundle = keelson.sh(&format!("export node {host} --out -")).succeeds().prints(&format!("etcd:{image}-0"));
        assert_eq!(bundle.stderr.contains("export each again"), image == "3.5.27");
    }
    let keelson = pinned("image: example.test/etcd:3.5.21");
    replace(&keelson, "3.5.21", "3.6.6").exits(1).says("upgrade every Master to an image of 3.5.27 first");
}

#[test]
fn hosts_outlive_a_spec_that_no_longer_validates() {
    for edit in NO_LONGER_VALID {
        let keelson = created("bare-metal.yaml", RACK);
        export(&keelson, &["cp-1"]);
        let spoil_stored = || change_record(&keelson, &format!("{RACK}/cluster.json"), |spec| spoil(spec, edit));
        spoil_stored();
        for command in ["get clusters", "get clusters --with-groups -o yaml", "get ig", "export kubeconfig"] {
            keelson.sh(command).succeeds();
        }
        keelson.sh("get ig").prints("workers");
        if NO_LONGER_VALID[..2].contains(&edit) {
            keelson.sh("export node cp-2").succeeds().says("no longer valid");
        }
        assert_refused(&keelson, &[("198.51.100.13", "198.51.100.14", "the address of etcd member `cp-3`")]);
        keelson.sh("replace -f c.yaml").succeeds().says("generation 2");
        spoil_stored();
        keelson.sh("delete cluster --yes").succeeds();
        assert!(keelson.tree("state").is_empty());
    }
}

#[test]
fn a_cluster_on_aws_outlives_a_spec_that_no_longer_validates() {
    let moto = Moto::start();
    // The first release stored no record of what it built.
    for (edit, has_record) in [(NO_LONGER_VALID[3], true), (NO_LONGER_VALID[0], false)] {
        let keelson = applied(&moto, &case_text("small.yaml"));
        let spoil_stored = || change_record(&keelson, &format!("{PROD}/cluster.json"), |spec| spoil(spec, edit));
        spoil_stored();
        change_record(&keelson, &format!("{PROD}/applied.json"), |applied| {
            spoil(&mut applied["spec"], edit);
            if !has_record {
                applied.as_object_mut().unwrap().remove("built").unwrap();
            }
        });
        for command in ["get clusters -o yaml", "get ig", "export kubeconfig"] {
            keelson.sh(command).succeeds();
        }
        keelson.sh("update cluster --yes").exits(1).says("(stored spec)");
        assert_refused(&keelson, &[("172.20.", "172.21.", "the VPC's range cannot change")]);
        keelson.sh("replace -f c.yaml").succeeds().says("generation 2");
        spoil_stored();
        keelson.sh("delete cluster --yes").succeeds();
        assert!(moto.list("ec2", "describe_vpcs", "Vpcs[?Tags]").is_empty() && keelson.tree("state").is_empty());
    }
}

#[test]
fn an_unusable_spec_that_built_nothing_can_be_deleted() {
    let keelson = created("small.yaml", PROD);
    change_record(&keelson, &format!("{PROD}/cluster.json"), |spec| spoil(spec, NO_LONGER_VALID[3]));
    keelson.sh("delete cluster --yes").succeeds();
    assert!(keelson.tree("state").is_empty());
}
