use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Keelson, Moto, Proxy, edited};
use crate::{Cluster, SMALL, resource, scaling_group, text, with};

/// The tag keys of one resource from each service.
fn keys(moto: &Moto) -> Vec<Vec<String>> {
    let (role, balancer, zone) = (role(moto), balancer(moto), zone(moto));
    let zone =
        moto.call("route53", "list_tags_for_resource", json!({"ResourceType": "hostedzone", "ResourceId": zone}));
    let tagged = [
        volume(moto),
        scaling_group(moto, "workers"),
        moto.call("iam", "list_role_tags", json!({"RoleName": role})),
        moto.call("elbv2", "describe_tags", json!({"ResourceArns": [balancer]}))["TagDescriptions"][0].take(),
        zone["ResourceTagSet"].clone(),
    ];
    tagged.iter().map(|one| one["Tags"].as_array().unwrap().iter().map(|tag| text(&tag["Key"])).collect()).collect()
}

/// How many of those resources have the tag.
fn count(moto: &Moto, key: &str) -> usize {
    keys(moto).iter().filter(|keys| keys.contains(&key.into())).count()
}

fn volume(moto: &Moto) -> Value {
    resource(moto, "ec2", "describe_volumes", "Volumes", "a.etcd-main")
}

fn role(moto: &Moto) -> Value {
    moto.list("iam", "list_roles", "sort(Roles[].RoleName)").remove(0)
}

fn balancer(moto: &Moto) -> Value {
    moto.list("elbv2", "describe_load_balancers", "LoadBalancers[].LoadBalancerArn").remove(0)
}

fn zone(moto: &Moto) -> String {
    text(&moto.list("route53", "list_hosted_zones", "HostedZones[].Id")[0]).replace("/hostedzone/", "")
}

fn tag_by_hand(moto: &Moto, key: &str) {
    let tags = json!([{"Key": key, "Value": "daily"}]);
    let group = &scaling_group(moto, "workers")["AutoScalingGroupName"];
    let of_group = json!({
        "ResourceId": group, "ResourceType": "auto-scaling-group", "Key": key, "Value": "daily", "PropagateAtLaunch": false,
    });
    moto.call("ec2", "create_tags", json!({"Resources": [volume(moto)["VolumeId"]], "Tags": tags}));
    moto.call("autoscaling", "create_or_update_tags", json!({"Tags": [of_group]}));
    moto.call("iam", "tag_role", json!({"RoleName": role(moto), "Tags": tags}));
    moto.call("elbv2", "add_tags", json!({"ResourceArns": [balancer(moto)], "Tags": tags}));
    let of_zone = json!({"ResourceType": "hostedzone", "ResourceId": zone(moto), "AddTags": tags});
    moto.call("route53", "change_tags_for_resource", of_zone);
}

#[test]
fn only_tags_that_keelson_set_are_removed() {
    let moto = Moto::start();
    let labelled =
        edited(&with(SMALL, "cloudLabels: {team: red}"), "maxSize: 2", "maxSize: 2\n  cloudLabels: {pool: a}");
    let cluster = Cluster::stored(&moto, &labelled);
    cluster.apply();
    tag_by_hand(&moto, "backup");
    cluster.0.sh("update cluster --exit-code").succeeds();
    assert_eq!(["backup", "team", "pool"].map(|key| count(&moto, key)), [5, 5, 1]);

    let output = cluster.replace(SMALL).apply().prints("-team=red");
    assert!(!output.stdout.contains("backup"), "{output}");
    assert_eq!(["backup", "team", "pool"].map(|key| count(&moto, key)), [5, 0, 0]);

    // The key is no longer keelson's.
    tag_by_hand(&moto, "team");
    cluster.apply();
    assert_eq!(count(&moto, "team"), 5);
}

#[test]
fn a_tag_that_a_killed_update_set_is_removed_too() {
    let moto = Moto::start();
    // With the store in a folder, the first change that the proxy sees is a tag.
    let keelson = Keelson::on(&moto).env("KEELSON_STATE", "file://state");
    let cluster = Cluster::create(&keelson, "prod.example.test", SMALL);
    cluster.apply();
    cluster.replace(&with(SMALL, "cloudLabels: {team: red}"));

    let proxy = Proxy::start(&moto);
    proxy.set(json!({"cut": true}));
    let mut command = cluster.0.env("AWS_ENDPOINT_URL", proxy.url()).command(&["update", "cluster", "--yes"]);
    let mut update = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while update.try_wait().unwrap().is_none() && !proxy.take_calls().iter().any(|call| call.ends_with("(cut)")) {
        std::thread::sleep(Duration::from_millis(10));
    }
    update.kill().unwrap();
    update.wait().unwrap();
    cluster.replace(SMALL).apply().prints("-team=red");
}
