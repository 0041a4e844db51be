//! What an update does about a change of etcd's members. The change itself is the roll's.

use serde_json::json;

use crate::support::{Moto, edited};
use crate::{Cluster, SMALL, scaling_group};

const FOLDER: &str = "prod.example.test";

fn three_masters() -> String {
    let member = |name| format!("        - {{name: {name}, instanceGroup: master-{name}}}\n");
    let group = |name| {
        let spec = "{role: Master, minSize: 1, maxSize: 1, subnets: [private-b]}";
        format!(
            "---\n{{apiVersion: keelson/v1, kind: InstanceGroup, metadata: {{name: master-{name}}}, spec: {spec}}}\n"
        )
    };
    let subnets = "  subnets:\n    - {name: private-b, type: Private, zone: us-east-1b, cidr: 172.20.64.0/19}\n    \
                   - {name: utility-b, type: Utility, zone: us-east-1b, cidr: 172.20.4.0/22}\n";
    let spec = edited(SMALL, "  subnets:\n", &format!("{}{}{subnets}", member("b"), member("c")));
    format!("{spec}{}{}", group("b"), group("c"))
}

/// moto, unlike AWS, takes no load balancer down to one zone.
fn with_a_spare_zone(spec: &str) -> String {
    let subnets = "  subnets:\n    - {name: private-c, type: Private, zone: us-east-1c, cidr: 172.20.96.0/19}\n    \
                   - {name: utility-c, type: Utility, zone: us-east-1c, cidr: 172.20.8.0/22}\n";
    edited(spec, "  subnets:\n", subnets)
}

fn is_marked(moto: &Moto, member: &str) -> bool {
    moto.object("state", &format!("{FOLDER}/etcd/main/{member}.json")).is_some()
}

#[test]
fn founders_start_by_themselves_and_added_members_are_marked_to_wait() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, SMALL);
    cluster.apply();
    assert!(!is_marked(&moto, "a"));
    let grown = cluster.replace(&three_masters()).apply().says("master-b stands by").says("master-c stands by");
    assert!(!grown.stderr.contains("its data is lost"), "{grown}");
    assert_eq!(["a", "b", "c"].map(|member| is_marked(&moto, member)), [false, true, true]);
}

#[test]
fn a_master_that_has_reported_outlasts_its_place_in_the_spec_with_all_that_it_needs() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, &with_a_spare_zone(&three_masters()));
    cluster.apply();
    let report = json!({"Bucket": "state", "Key": format!("{FOLDER}/health/master-b.json"), "Body": "cut short"});
    moto.call("s3", "put_object", report);
    let routes = || moto.list("ec2", "describe_nat_gateways", "NatGateways[?State == 'available']").len();
    let before = (scaling_group(&moto, "master-b")["Instances"].take(), routes());

    cluster.0.write("cluster.yaml", with_a_spare_zone(SMALL));
    cluster.0.sh("replace -f cluster.yaml").succeeds().says("`master-c` now, so it leaves the spec");
    cluster.apply().says("master-b runs on until");
    assert_eq!((scaling_group(&moto, "master-b")["Instances"].take(), routes()), before);
    let groups = moto.list("autoscaling", "describe_auto_scaling_groups", "AutoScalingGroups[].AutoScalingGroupName");
    assert!(groups.iter().all(|name| !name.to_string().contains("master-c")), "it never reported: {groups:?}");
    cluster.0.sh("rolling-update cluster").succeeds().prints("master-b: leaves etcd");
}

#[test]
fn a_member_moves_only_under_new_names() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, &three_masters());
    cluster.apply();
    let moved = three_masters().replacen("subnets: [private-b]", "subnets: [private-a]", 1);
    for spec in [&moved, &edited(&three_masters(), "{name: b,", "{name: d,")] {
        cluster.0.write("new.yaml", spec);
        cluster.0.sh("replace -f new.yaml").exits(1).says("give both the member and its group new names");
    }
    cluster.replace(&edited(&moved.replace("master-b", "master-d"), "{name: b,", "{name: d,"));
}
