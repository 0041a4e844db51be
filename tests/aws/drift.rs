use serde_json::{Value, json};

use crate::support::{Moto, edited};
use crate::{Cluster, SMALL, SSH_KEY, launch_data, resource, scaling_group, security_group, text, with};

fn allow(moto: &Moto, group: &Value, permission: Value) {
    moto.call("ec2", "authorize_security_group_ingress", json!({"GroupId": group, "IpPermissions": [permission]}));
}

fn from_anywhere(port: u16, description: &str) -> Value {
    let range = json!({"CidrIp": "0.0.0.0/0", "Description": description});
    json!({"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "IpRanges": [range]})
}

fn private_table(moto: &Moto) -> Value {
    resource(moto, "ec2", "describe_route_tables", "RouteTables", "subnet-private-a")
}

#[test]
fn changes_by_hand_are_shown_and_repaired_but_those_of_kubernetes_stay() {
    let moto = Moto::start();
    let cluster = Cluster::stored(&moto, SMALL);
    cluster.apply();
    let (workers, nodes) = (scaling_group(&moto, "workers"), security_group(&moto, "node"));
    let (group, table) = (&workers["AutoScalingGroupName"], &private_table(&moto)["RouteTableId"]);
    let tag = json!([{"Key": format!("kubernetes.io/cluster/{}", cluster.id()), "Value": "owned"}]);

    let worker = &workers["Instances"][0]["InstanceId"];
    let pod_route = json!({"RouteTableId": table, "DestinationCidrBlock": "100.96.1.0/24", "InstanceId": worker});
    moto.call("ec2", "create_route", pod_route);
    allow(&moto, &nodes["GroupId"], from_anywhere(31000, "kubernetes.io/rule/nlb/client=web"));
    let tags = json!([{"ResourceType": "security-group", "Tags": tag}]);
    let request =
        json!({"GroupName": "k8s-elb", "Description": "web", "VpcId": nodes["VpcId"], "TagSpecifications": tags});
    let balancer = moto.call("ec2", "create_security_group", request)["GroupId"].take();
    allow(&moto, &nodes["GroupId"], json!({"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": balancer}]}));
    moto.call("autoscaling", "set_desired_capacity", json!({"AutoScalingGroupName": group, "DesiredCapacity": 2}));
    cluster.0.sh("update cluster --exit-code").succeeds();

    allow(&moto, &nodes["GroupId"], from_anywhere(3389, "just for today"));
    let egress = json!({"GroupId": nodes["GroupId"], "IpPermissions": nodes["IpPermissionsEgress"]});
    moto.call("ec2", "revoke_security_group_egress", egress);
    moto.call("ec2", "delete_route", json!({"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0"}));
    moto.call("ec2", "modify_vpc_attribute", json!({"VpcId": nodes["VpcId"], "EnableDnsHostnames": {"Value": false}}));
    moto.call("ec2", "create_tags", json!({"Resources": [table], "Tags": [{"Key": "Name", "Value": "mine"}]}));
    moto.call("autoscaling", "update_auto_scaling_group", json!({"AutoScalingGroupName": group, "MaxSize": 50}));
    let (template, mut data) = (&workers["LaunchTemplate"]["LaunchTemplateId"], launch_data(&moto, "workers"));
    data["MetadataOptions"]["HttpTokens"] = "optional".into();
    moto.call(
        "ec2",
        "create_launch_template_version",
        json!({"LaunchTemplateId": template, "LaunchTemplateData": data}),
    );
    moto.call("ec2", "modify_launch_template", json!({"LaunchTemplateId": template, "DefaultVersion": "2"}));
    let role = &data["IamInstanceProfile"]["Name"];
    let everything =
        json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]});
    let policy = json!({"RoleName": role, "PolicyName": "debug", "PolicyDocument": everything.to_string()});
    moto.call("iam", "put_role_policy", policy);
    let internal = moto.list("elbv2", "describe_load_balancers", "LoadBalancers[].LoadBalancerArn").remove(0);
    moto.call("elbv2", "delete_load_balancer", json!({"LoadBalancerArn": internal}));

    let preview = cluster.0.sh("update cluster --exit-code").exits(3);
    for line in [
        "-tcp 3389 from 0.0.0.0/0",
        "allows all outbound: false -> true",
        "+0.0.0.0/0 via NAT gateway utility-a",
        "DNS host names: false -> true",
        "-Name=mine",
        "max size: 50 -> 2",
        "IMDSv2 only: false -> true",
        "policy debug:",
        "+ load balancer api-internal",
        "~ DNS record api.prod.example.test.keelson.internal",
    ] {
        assert!(preview.stdout.contains(line), "no `{line}` in {preview}");
    }
    cluster.apply();

    let rules = security_group(&moto, "node")["IpPermissions"].to_string();
    assert!(!rules.contains("3389") && rules.contains("31000") && rules.contains(&text(&balancer)), "{rules}");
    let routes = private_table(&moto)["Routes"].to_string();
    assert!(routes.contains("100.96.1.0/24") && routes.contains("nat-"), "{routes}");
    assert_eq!(launch_data(&moto, "workers")["MetadataOptions"]["HttpTokens"], "required");
    assert_eq!(moto.call("iam", "list_role_policies", json!({"RoleName": role}))["PolicyNames"], json!(["keelson"]));
    assert_eq!(scaling_group(&moto, "workers")["DesiredCapacity"], 2);
}

#[test]
fn what_the_spec_no_longer_asks_for_is_removed() {
    let moto = Moto::start();
    let zone = moto.call("route53", "create_hosted_zone", json!({"Name": "example.test", "CallerReference": "ours"}));
    let names = || {
        let records =
            moto.call("route53", "list_resource_record_sets", json!({"HostedZoneId": zone["HostedZone"]["Id"]}));
        records["ResourceRecordSets"].to_string()
    };
    let fields = format!(
        "sshPublicKey: {SSH_KEY}\ndnsZone: example.test\ncloudLabels: {{team: red}}\nadditionalNetworkCIDRs: [10.1.0.0/16]"
    );
    let more = edited(&with(SMALL, &fields), "type: Internal", "type: Public");
    let more = edited(&more, "maxSize: 2", "maxSize: 2\n  scaling: 50");
    let more = edited(
        &more,
        "172.20.0.0/22}",
        "172.20.0.0/22}\n    - {name: b, type: Private, zone: us-east-1a, cidr: 10.1.0.0/20}",
    );
    let more = more
        + "---\napiVersion: keelson/v1\nkind: InstanceGroup\nmetadata: {name: api}\nspec: {role: APIServer, subnets: [private-a]}\n";
    let cluster = Cluster::stored(&moto, &more);
    cluster.apply();
    assert!(names().contains("api.prod.example.test.") && names().contains("api-public-"), "{}", names());
    assert_eq!(moto.list("autoscaling", "describe_policies", "ScalingPolicies").len(), 1);

    cluster.0.sh("delete instancegroup api").succeeds();
    cluster.0.sh("update cluster --cloudonly").succeeds().says("machines are terminated without a drain");
    cluster.replace(SMALL).apply().prints("- load balancer api-public").prints("drains and terminates i-");
    assert!(!names().contains("api."), "{}", names());
    for (service, method, query, left) in [
        ("autoscaling", "describe_policies", "ScalingPolicies", 0),
        ("autoscaling", "describe_auto_scaling_groups", "AutoScalingGroups", 2),
        ("ec2", "describe_instances", "Reservations[].Instances[] | [?State.Name == 'running']", 2),
        ("ec2", "describe_key_pairs", "KeyPairs", 0),
        ("ec2", "describe_subnets", "Subnets[?Tags]", 2),
        ("ec2", "describe_vpcs", "Vpcs[?Tags].CidrBlockAssociationSet[] | [?CidrBlockState.State == 'associated']", 1),
        ("ec2", "describe_vpcs", "Vpcs[].Tags[] | [?Key == 'team']", 0),
        ("elbv2", "describe_load_balancers", "LoadBalancers", 1),
        ("iam", "list_roles", "Roles", 2),
    ] {
        assert_eq!(moto.list(service, method, query).len(), left, "{query}");
    }
}
