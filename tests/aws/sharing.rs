use serde_json::{Value, json};

use crate::support::{Keelson, Moto, edited};
use crate::{Cluster, SMALL, launch_data, scaling_group, text, with};

/// Everything in the account, with its settings.
fn account(moto: &Moto) -> Vec<Value> {
    let kinds: Vec<[&str; 3]> = serde_json::from_str(include_str!("../support/account-contents.json")).unwrap();
    kinds.into_iter().flat_map(|[service, method, query]| moto.list(service, method, query)).collect()
}

#[track_caller]
fn assert_same(now: &[Value], before: &[Value]) {
    let (new, lost): (Vec<_>, Vec<_>) = (
        now.iter().filter(|one| !before.contains(one)).collect(),
        before.iter().filter(|one| !now.contains(one)).collect(),
    );
    assert!(new.is_empty() && lost.is_empty(), "new or changed: {new:#?}\nlost: {lost:#?}");
}

/// A network that somebody else runs.
struct Network {
    vpc: String,
    public: String,
    private: String,
    nat: String,
}

impl Network {
    fn make(moto: &Moto) -> Self {
        let ec2 = |method, parameters| moto.call("ec2", method, parameters);
        let vpc = text(&ec2("create_vpc", json!({"CidrBlock": "172.20.0.0/16"}))["Vpc"]["VpcId"]);
        let [public, private] = ["172.20.0.0/22", "172.20.32.0/19"].map(|range| {
            let request = json!({"VpcId": vpc, "CidrBlock": range, "AvailabilityZone": "us-east-1a"});
            text(&ec2("create_subnet", request)["Subnet"]["SubnetId"])
        });
        let gateway = ec2("create_internet_gateway", json!({}))["InternetGateway"]["InternetGatewayId"].take();
        ec2("attach_internet_gateway", json!({"InternetGatewayId": gateway, "VpcId": vpc}));
        let address = ec2("allocate_address", json!({"Domain": "vpc"}))["AllocationId"].take();
        let nat = ec2("create_nat_gateway", json!({"SubnetId": public, "AllocationId": address}));
        Self { vpc, public, private, nat: text(&nat["NatGateway"]["NatGatewayId"]) }
    }

    /// What Kubernetes makes for a Service of each kind and for a claim.
    fn add_workload(&self, moto: &Moto, name: &str, cluster_id: &str, value: &str) {
        let tags = json!([{"Key": format!("kubernetes.io/cluster/{cluster_id}"), "Value": value}]);
        let on = |kind| json!([{"ResourceType": kind, "Tags": tags}]);
        let group = json!({"GroupName": name, "Description": name, "VpcId": self.vpc, "TagSpecifications": on("security-group")});
        let group = moto.call("ec2", "create_security_group", group)["GroupId"].take();
        let listeners = json!([{"Protocol": "TCP", "LoadBalancerPort": 80, "InstancePort": 30080}]);
        let classic = json!({
            "LoadBalancerName": name, "Listeners": listeners, "Subnets": [self.public], "SecurityGroups": [group], "Tags": tags,
        });
        moto.call("elb", "create_load_balancer", classic);
        moto.call(
            "elbv2",
            "create_load_balancer",
            json!({"Name": name, "Type": "network", "Subnets": [self.public], "Tags": tags}),
        );
        let targets = json!({"Name": name, "Protocol": "TCP", "Port": 30080, "VpcId": self.vpc, "Tags": tags});
        moto.call("elbv2", "create_target_group", targets);
        let volume = json!({"AvailabilityZone": "us-east-1a", "Size": 1, "TagSpecifications": on("volume")});
        moto.call("ec2", "create_volume", volume);
    }
}

#[test]
fn deleting_one_of_two_look_alikes_leaves_all_else_untouched() {
    let moto = Moto::start();
    let (keelson, network) = (Keelson::on(&moto), Network::make(&moto));
    let shared = with(SMALL, &format!("networkID: {}", network.vpc));
    let on_subnets = edited(&shared, "172.20.32.0/19", &format!("172.20.32.0/19, id: {}", network.private));
    let on_subnets = edited(&on_subnets, "172.20.0.0/22", &format!("172.20.0.0/22, id: {}", network.public));

    let stays = Cluster::create(&keelson, "prod.example.test", &on_subnets);
    stays.0.sh("update cluster --yes").exits(1).says("enableDnsHostnames");
    moto.call("ec2", "modify_vpc_attribute", json!({"VpcId": network.vpc, "EnableDnsHostnames": {"Value": true}}));
    let foreign = account(&moto);
    stays.apply().says("tag those of the existing subnets");
    network.add_workload(&moto, "stays", &stays.id(), "owned");

    // The same name in another store, and one that differs where AWS's names cannot.
    let own_subnets = edited(&shared, "172.20.32.0/19", &format!("172.20.64.0/19, egress: {}", network.nat));
    let own_subnets = edited(&own_subnets, "172.20.0.0/22", "172.20.4.0/22");
    for (name, store) in [("prod.example.test", "s3://state/other"), ("prod-example.test", "s3://state")] {
        let goes = Cluster::create(&keelson.env("KEELSON_STATE", store), name, &own_subnets);
        let id = goes.id();
        network.add_workload(&moto, &format!("lent-{}", &id[..8]), &id, "shared");
        network.add_workload(&moto, &format!("named-{}", &id[..8]), name, "owned");
        let before = account(&moto);
        goes.apply();
        network.add_workload(&moto, "web", &id, "owned");
        let tags = json!([{"ResourceType": "instance", "Tags": [{"Key": "keelson.io/cluster-id", "Value": id}]}]);
        let image = moto.list("ec2", "describe_images", "Images[].ImageId").remove(0);
        moto.call(
            "ec2",
            "run_instances",
            json!({"ImageId": image, "MinCount": 1, "MaxCount": 1, "TagSpecifications": tags}),
        );

        let built = account(&moto);
        goes.0
            .sh("delete cluster")
            .succeeds()
            .prints("- classic load balancer web")
            .prints("- volume vol-")
            .prints("- instance i-");
        assert_same(&account(&moto), &built);
        goes.0.sh("delete cluster --yes").succeeds();
        assert_same(&account(&moto), &before);
    }
    stays.0.sh("update cluster --exit-code").succeeds();
    stays.0.sh("delete cluster --yes").succeeds();
    let now = account(&moto);
    assert!(foreign.iter().all(|resource| now.contains(resource)));
}

#[test]
fn existing_groups_profiles_and_names_are_used_and_never_changed() {
    let moto = Moto::start();
    let (keelson, network) = (Keelson::on(&moto), Network::make(&moto));
    moto.call("ec2", "modify_vpc_attribute", json!({"VpcId": network.vpc, "EnableDnsHostnames": {"Value": true}}));
    network.add_workload(&moto, "ours", "another-cluster", "owned");
    let group = text(&moto.list("ec2", "describe_security_groups", "SecurityGroups[?GroupName == 'ours'].GroupId")[0]);
    let targets = text(&moto.list("elbv2", "describe_target_groups", "TargetGroups[].TargetGroupArn")[0]);
    moto.call("iam", "create_role", json!({"RoleName": "our-nodes", "AssumeRolePolicyDocument": "{}"}));
    let profile = moto.call("iam", "create_instance_profile", json!({"InstanceProfileName": "ours"}));
    let profile = text(&profile["InstanceProfile"]["Arn"]);
    moto.call("iam", "add_role_to_instance_profile", json!({"InstanceProfileName": "ours", "RoleName": "our-nodes"}));
    let zone = moto.call("route53", "create_hosted_zone", json!({"Name": "example.test", "CallerReference": "ours"}));
    let record =
        json!({"Name": "taken.example.test", "Type": "A", "TTL": 60, "ResourceRecords": [{"Value": "192.0.2.1"}]});
    let batch = json!({"Changes": [{"Action": "CREATE", "ResourceRecordSet": record}]});
    moto.call(
        "route53",
        "change_resource_record_sets",
        json!({"HostedZoneId": zone["HostedZone"]["Id"], "ChangeBatch": batch}),
    );
    let before = account(&moto);

    let workers = format!(
        "maxSize: 2\n  securityGroupOverride: {group}\n  iam: {{profile: '{profile}'}}\n  \
         externalLoadBalancers: [{{targetGroupArn: '{targets}'}}, {{loadBalancerName: ours}}]"
    );
    let spec =
        with(&edited(SMALL, "maxSize: 2", &workers), &format!("networkID: {}\ndnsZone: example.test", network.vpc));
    let spec = edited(&edited(&spec, "172.20.32.0/19", "172.20.64.0/19"), "172.20.0.0/22", "172.20.4.0/22");
    let cluster = Cluster::create(&keelson, "prod.example.test", &with(&spec, "masterPublicName: taken.example.test"));
    cluster.0.sh("update cluster --yes").exits(1).says("DNS record taken.example.test: its name is taken");
    cluster.replace(&with(&spec, "masterPublicName: api.anotherexample.test"));
    cluster.0.sh("update cluster --yes").exits(1).says("no hosted zone example.test in whose domain it lies");
    cluster.replace(&edited(&spec, &group, "sg-0123456789abcdef0"));
    cluster.0.sh("update cluster --yes").exits(1).says("security group sg-0123456789abcdef0, which does not exist");
    assert_same(&account(&moto), &before);

    cluster.replace(&spec).apply().says(&format!("writes no rules into {group}"));
    let data = launch_data(&moto, "workers");
    assert_eq!((&data["SecurityGroupIds"], &data["IamInstanceProfile"]["Arn"]), (&json!([group]), &json!(profile)));
    let workers = scaling_group(&moto, "workers");
    assert_eq!((&workers["TargetGroupARNs"], &workers["LoadBalancerNames"]), (&json!([targets]), &json!(["ours"])));
    let live = moto.call("s3", "get_object", json!({"Bucket": "state", "Key": "prod.example.test/live.json"}));
    assert!(text(&live["Body"]).contains("our-nodes"));

    cluster.0.sh("delete cluster --yes").succeeds();
    assert_same(&account(&moto), &before);
}

#[test]
fn aws_is_asked_for_the_zone_of_a_subnet_that_has_only_its_id() {
    let moto = Moto::start();
    let (keelson, network) = (Keelson::on(&moto), Network::make(&moto));
    moto.call("ec2", "modify_vpc_attribute", json!({"VpcId": network.vpc, "EnableDnsHostnames": {"Value": true}}));
    let spec = with(SMALL, &format!("networkID: {}", network.vpc));
    let spec = edited(&spec, "cidr: 172.20.0.0/22", &format!("id: {}", network.public));
    let spec = edited(&spec, "zone: us-east-1a, cidr: 172.20.32.0/19", &format!("id: {}", network.private));

    let cluster = Cluster::create(&keelson, "prod.example.test", &edited(&spec, &network.private, "subnet-0123abcd"));
    cluster.0.sh("render -f cluster.yaml").succeeds().says("`update` asks AWS");
    cluster.0.sh("update cluster").exits(1).says("us-east-1 has no subnet subnet-0123abcd");
    cluster.replace(&spec).apply();
    assert_eq!(scaling_group(&moto, "workers")["VPCZoneIdentifier"], json!(network.private));
    assert_eq!(
        moto.list("ec2", "describe_volumes", "Volumes[?Tags[?Key == 'keelson.io/etcd-member']].AvailabilityZone"),
        ["us-east-1a"]
    );
    cluster.replace(&edited(&spec, "maxSize: 2", "maxSize: 3\n  packages: [jq]")).apply();
    cluster.roll();
    cluster.0.sh("delete cluster --yes").succeeds();
}
