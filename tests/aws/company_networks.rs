use serde_json::json;

use crate::support::{Moto, case_text, edited};
use crate::{Cluster, SMALL, text, with};

#[test]
fn registry_credentials_reach_machines_and_no_output() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, SMALL);
    cluster.apply();
    let login = |password: &str| json!({"auths": {"registry.example.test": {"username": "u", "password": password}}});
    let outdated = || {
        let instances = cluster.0.sh("get instances -o json").succeeds().stdout;
        assert!(!instances.contains("hunter"), "{instances}");
        instances.matches("\"needsUpdate\": true").count()
    };
    cluster.0.write("config.json", r#"{"auths": {"registry.example.test": {}}, "credsStore": "desktop"}"#);
    cluster
        .0
        .sh("create secret dockerconfig -f config.json")
        .exits(1)
        .says("config.json:1: `registry.example.test` has");
    for password in ["hunter2", "hunter3"] {
        cluster.0.write("config.json", login(password).to_string());
        cluster.0.sh("create secret dockerconfig -f config.json --force").succeeds();
        let preview = cluster.0.sh("update cluster").succeeds().prints("/var/lib/kubelet/config.json");
        let others = ["update cluster -o json", "update cluster --yes", "rolling-update cluster --cloudonly"];
        for output in others.map(|line| cluster.0.sh(line).succeeds()).iter().chain([&preview]) {
            assert!(!output.to_string().contains("hunter"), "{output}");
        }
        assert_eq!(outdated(), 2);
        cluster.roll();
    }
    cluster.0.write("config.json", login("other").to_string());
    cluster.0.sh("create secret dockerconfig -f config.json").exits(1).says("pass --force");
    cluster.0.sh("delete secret dockerconfig").succeeds();
    cluster.apply();
    assert_eq!(outdated(), 2);

    let asset =
        json!([{"name": "pull", "path": "/var/lib/kubelet/config.json", "content": login("hunter4").to_string()}]);
    cluster.0.write("asset.yaml", with(SMALL, &format!("fileAssets: {asset}")));
    cluster.0.sh("render -f asset.yaml --out out").succeeds();
    assert!(cluster.0.tree("out").keys().any(|path| path.ends_with("kubelet/config.json")));
    assert!(cluster.0.tree("out").values().all(|file| !file.contains("hunter")));
}

#[test]
fn the_load_balancer_takes_its_subnets_and_keeps_an_access_log() {
    let moto = Moto::start();
    let settings = "type: Internal, subnets: [{name: utility-a, privateIPv4Address: 172.20.0.9}]";
    let spec = edited(SMALL, "type: Internal", settings);
    let cluster =
        Cluster::stored(&moto, &edited(&spec, "class: Network", "accessLog: {bucket: logs, bucketPrefix: api}"));
    let balancer = || moto.list("elbv2", "describe_load_balancers", "LoadBalancers").remove(0);
    let attribute = |name: &str| {
        let request = json!({"LoadBalancerArn": balancer()["LoadBalancerArn"]});
        let all = moto.call("elbv2", "describe_load_balancer_attributes", request);
        let key = format!("access_logs.s3.{name}");
        text(&all["Attributes"].as_array().unwrap().iter().find(|it| it["Key"] == key).unwrap()["Value"])
    };
    cluster.apply();
    let utility = crate::resource(&moto, "ec2", "describe_subnets", "Subnets", "utility-a");
    assert_eq!(balancer()["AvailabilityZones"][0]["SubnetId"], utility["SubnetId"]);
    assert_eq!(["enabled", "bucket", "prefix"].map(attribute), ["true", "logs", "api"]);
    cluster.replace(&spec).apply();
    assert_eq!(attribute("enabled"), "false");
    cluster.0.write("moved.yaml", edited(&spec, "172.20.0.9", "172.20.0.10"));
    cluster.0.sh("replace -f moved.yaml").exits(1).says("the load balancer's address in `utility-a`");
}

#[test]
fn the_bastions_name_leads_to_a_load_balancer_and_goes_with_the_field() {
    let moto = Moto::start();
    let zone = moto.call("route53", "create_hosted_zone", json!({"Name": "example.test", "CallerReference": "a"}));
    let plain = with(&case_text("four-roles.yaml"), "dnsZone: example.test");
    let cluster = Cluster::stored(&moto, &with(&plain, "topology: {bastion: {bastionPublicName: ssh.example.test}}"));
    let alias = || {
        let records =
            moto.call("route53", "list_resource_record_sets", json!({"HostedZoneId": zone["HostedZone"]["Id"]}));
        let record =
            records["ResourceRecordSets"].as_array().unwrap().iter().find(|it| it["Name"] == "ssh.example.test.");
        record.map(|record| text(&record["AliasTarget"]["DNSName"]).trim_end_matches('.').to_owned())
    };
    let fronts = || moto.list("elbv2", "describe_target_groups", "TargetGroups[?Port == `22`].LoadBalancerArns[]");
    cluster.apply();
    let balancer = moto.call("elbv2", "describe_load_balancers", json!({"LoadBalancerArns": fronts()}));
    assert_eq!(alias(), Some(text(&balancer["LoadBalancers"][0]["DNSName"])));
    assert_eq!(crate::scaling_group(&moto, "bastions")["TargetGroupARNs"].as_array().unwrap().len(), 1);
    cluster.replace(&plain).apply();
    assert_eq!((alias(), fronts()), (None, vec![]));
}
