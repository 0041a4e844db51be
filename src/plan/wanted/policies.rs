//! What each role's machines may do. All that changes something is bound to the cluster's id.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Inputs;
use crate::layout::{keys, tags};
use crate::location::Location;
use crate::model::{NetworkPlugin, Role};
use crate::plan::names::partition;

pub fn statements(inputs: &Inputs, role: Role, zone_id: &str) -> Vec<Value> {
    let mut policy = Policy { inputs, partition: partition(&inputs.aws.region), statements: Vec::new() };
    let cluster = inputs.cluster;
    policy.store(role);
    if role == Role::Master {
        policy.backup_stores();
        policy.master_agent(zone_id);
        if cluster.network.plugin == NetworkPlugin::Kubenet {
            policy.pod_routes();
        }
        if cluster.addons.cloud_controller.enabled {
            policy.cloud_controller();
        }
        if cluster.addons.ebs_csi.enabled {
            policy.ebs_csi();
        }
        if cluster.addons.cloud_controller.enabled || cluster.addons.ebs_csi.enabled {
            policy.tagging_at_creation();
        }
    }
    if role.runs_kubelet() {
        if cluster.network.plugin == NetworkPlugin::AmazonVpc {
            policy.vpc_plugin();
        }
        if inputs.aws.iam.allow_container_registry {
            let pull = "BatchCheckLayerAvailability BatchGetImage GetAuthorizationToken GetDownloadUrlForLayer";
            policy.allow("ecr", pull, &[ANY.into()], None);
        }
    }
    policy.statements
}

const ANY: &str = "*";

struct Policy<'a> {
    inputs: &'a Inputs<'a>,
    partition: &'static str,
    statements: Vec<Value>,
}

impl Policy<'_> {
    fn allow(&mut self, service: &str, actions: &str, resources: &[String], condition: Option<Value>) {
        // IAM may hand a list of one back as its only item, which would look like drift.
        let list = |items: Vec<String>| if items.len() == 1 { json!(items[0]) } else { json!(items) };
        let actions = actions.split_whitespace().map(|action| format!("{service}:{action}")).collect();
        let mut statement = json!({"Effect": "Allow", "Action": list(actions), "Resource": list(resources.to_vec())});
        if let Some(condition) = condition {
            statement["Condition"] = condition;
        }
        self.statements.push(statement);
    }

    fn ec2(&self, kinds: &str) -> Vec<String> {
        let arn = |kind| format!("arn:{}:ec2:{}:*:{kind}/*", self.partition, self.inputs.aws.region);
        kinds.split_whitespace().map(arn).collect()
    }

    /// `source` is `ResourceTag` for what exists, and `RequestTag` for what is being made.
    fn owned(&self, source: &str) -> Option<Value> {
        let tag = tags::kubernetes_cluster(&self.inputs.identity.id);
        Some(json!({"StringEquals": {format!("aws:{source}/{tag}"): "owned"}}))
    }

    fn store(&mut self, role: Role) {
        let Some(store) = &self.inputs.store else { return };
        let partition = self.partition;
        let objects =
            |keys: &[String]| keys.iter().map(|key| format!("arn:{partition}:s3:::{store}/{key}")).collect_vec();
        let all_in = |folder: &str| format!("{folder}*");
        let mut readable =
            vec![all_in(keys::AGENTS), format!("{}{}/*", keys::CONFIGS, role.slug()), keys::TRUST.into()];
        // An order holds only hashes. IAM fills in the caller's id, which ends with its instance's.
        readable.push(all_in(keys::ORDERS));
        self.allow("s3", "PutObject", &objects(&[keys::status("${aws:userid}")]), None);
        if role == Role::Master {
            let writable = [keys::BACKUPS, keys::ETCD_MEMBERS, keys::HEALTH].map(all_in);
            readable.extend([keys::LIVE, "pki/*"].map(String::from).into_iter().chain(writable.clone()));
            self.allow("s3", "DeleteObject PutObject", &objects(&writable), None);
            // Without the right to list, S3 reports a missing key as forbidden.
            let (bucket, prefix) = store.split_once('/').unwrap_or((store, ""));
            let within = json!({"StringLike": {"s3:prefix": format!("{prefix}/*")}});
            self.allow("s3", "ListBucket", &[format!("arn:{partition}:s3:::{bucket}")], Some(within));
        }
        self.allow("s3", "GetObject", &objects(&readable), None);
    }

    /// Also while backups are off, since a restore reads there.
    fn backup_stores(&mut self) {
        let (Inputs { cluster, identity, .. }, partition) = (self.inputs, self.partition);
        for store in cluster.etcd.clusters().iter().filter_map(|etcd| etcd.backups.store.as_ref()).dedup() {
            let Location::S3 { bucket, prefix } = store.join(&identity.id) else { continue };
            let (bucket, own) = (format!("arn:{partition}:s3:::{bucket}"), format!("{prefix}*"));
            self.allow("s3", "DeleteObject GetObject PutObject", &[format!("{bucket}/{own}")], None);
            self.allow("s3", "ListBucket", &[bucket], Some(json!({"StringLike": {"s3:prefix": own}})));
        }
    }

    /// The issuer, and the claim on an etcd member's volume and name.
    fn master_agent(&mut self, zone_id: &str) {
        let partition = self.partition;
        self.allow("ec2", "DescribeInstances DescribeVolumes", &[ANY.into()], None);
        self.allow("ec2", "AttachVolume", &self.ec2("instance volume"), self.owned("ResourceTag"));
        let zone = [format!("arn:{partition}:route53:::hostedzone/{zone_id}")];
        let members = format!("*.etcd-*.{}", self.inputs.cluster.private_zone());
        let only_members =
            json!({"ForAllValues:StringLike": {"route53:ChangeResourceRecordSetsNormalizedRecordNames": members}});
        self.allow("route53", "ChangeResourceRecordSets", &zone, Some(only_members));
        self.allow("route53", "ListResourceRecordSets", &zone, None);
        self.allow("route53", "GetChange", &[format!("arn:{partition}:route53:::change/*")], None);

        let members = self.inputs.cluster.etcd.clusters().iter().flat_map(|etcd| &etcd.members);
        let keys = members.filter_map(|member| member.volume.as_ref()?.kms_key.as_ref());
        // An alias cannot be a policy's resource.
        let is_key = |key: &String| key.starts_with("arn:") && key.contains(":key/");
        let keys = keys.map(|key| if is_key(key) { key.clone() } else { ANY.into() }).sorted().dedup().collect_vec();
        if !keys.is_empty() {
            let through_ec2 = json!({"StringLike": {"kms:ViaService": format!("ec2.{}.*", self.inputs.aws.region)}});
            let actions = "CreateGrant Decrypt DescribeKey GenerateDataKeyWithoutPlaintext";
            self.allow("kms", actions, &keys, Some(through_ec2));
        }
    }

    /// An operator lends a route table to the cluster by giving it the tag, with any value.
    fn pod_routes(&mut self) {
        let tag = tags::kubernetes_cluster(&self.inputs.identity.id);
        let tagged = json!({"Null": {format!("aws:ResourceTag/{tag}"): "false"}});
        self.allow("ec2", "DescribeRouteTables", &[ANY.into()], None);
        self.allow("ec2", "CreateRoute DeleteRoute ReplaceRoute", &self.ec2("route-table"), Some(tagged));
        self.allow("ec2", "ModifyInstanceAttribute", &self.ec2("instance"), self.owned("ResourceTag"));
    }

    fn cloud_controller(&mut self) {
        let any = [ANY.into()];
        let reads = "DescribeAvailabilityZones DescribeInstanceTopology DescribeRegions DescribeRouteTables \
                     DescribeSecurityGroups DescribeSubnets DescribeVpcs";
        self.allow("ec2", reads, &any, None);
        self.allow("ec2", "CreateSecurityGroup", &self.ec2("security-group"), self.owned("RequestTag"));
        self.allow("ec2", "CreateSecurityGroup", &self.ec2("vpc"), None);
        let rules = "AuthorizeSecurityGroupIngress DeleteSecurityGroup RevokeSecurityGroupIngress";
        self.allow("ec2", rules, &self.ec2("security-group"), self.owned("ResourceTag"));

        self.allow("elasticloadbalancing", "Describe*", &any, None);
        let creations = "CreateListener CreateLoadBalancer CreateTargetGroup";
        self.allow("elasticloadbalancing", creations, &any, self.owned("RequestTag"));
        let at_creation = json!({"StringEquals": {
            "elasticloadbalancing:CreateAction": creations.split(' ').collect_vec(),
        }});
        self.allow("elasticloadbalancing", "AddTags", &any, Some(at_creation));
        let changes = "AddTags ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets ConfigureHealthCheck \
                       CreateListener CreateLoadBalancerListeners CreateLoadBalancerPolicy DeleteListener \
                       DeleteLoadBalancer DeleteLoadBalancerListeners DeleteTargetGroup \
                       DeregisterInstancesFromLoadBalancer DeregisterTargets DetachLoadBalancerFromSubnets \
                       ModifyListener ModifyLoadBalancerAttributes ModifyTargetGroup ModifyTargetGroupAttributes \
                       RegisterInstancesWithLoadBalancer RegisterTargets SetLoadBalancerPoliciesForBackendServer \
                       SetLoadBalancerPoliciesOfListener";
        self.allow("elasticloadbalancing", changes, &any, self.owned("ResourceTag"));
    }

    fn ebs_csi(&mut self) {
        let reads = "DescribeAvailabilityZones DescribeInstanceTypes DescribeSnapshots DescribeVolumeStatus \
                     DescribeVolumesModifications";
        self.allow("ec2", reads, &[ANY.into()], None);
        self.allow("ec2", "CreateSnapshot CreateVolume", &self.ec2("snapshot volume"), self.owned("RequestTag"));
        self.allow("ec2", "CreateVolume", &self.ec2("snapshot"), self.owned("ResourceTag"));
        let changes = "CreateSnapshot DeleteSnapshot DeleteVolume DetachVolume ModifyVolume";
        self.allow("ec2", changes, &self.ec2("instance snapshot volume"), self.owned("ResourceTag"));
    }

    /// Tagging what exists would be a way to make it the cluster's.
    fn tagging_at_creation(&mut self) {
        let creations = ["CreateSecurityGroup", "CreateSnapshot", "CreateVolume"];
        let at_creation = json!({"StringEquals": {"ec2:CreateAction": creations}});
        self.allow("ec2", "CreateTags", &self.ec2("security-group snapshot volume"), Some(at_creation));
    }

    /// The plugin's interfaces do not carry the cluster's tag.
    fn vpc_plugin(&mut self) {
        let actions = "AssignPrivateIpAddresses AttachNetworkInterface CreateNetworkInterface DeleteNetworkInterface \
                       DescribeInstanceTypes DescribeInstances DescribeNetworkInterfaces DescribeSecurityGroups \
                       DescribeSubnets DescribeTags DetachNetworkInterface ModifyNetworkInterfaceAttribute \
                       UnassignPrivateIpAddresses";
        self.allow("ec2", actions, &[ANY.into()], None);
        self.allow("ec2", "CreateTags", &self.ec2("network-interface"), None);
    }
}
