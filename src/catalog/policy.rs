//! Writing the statements of an IAM policy for one cluster.

use serde_json::{Value, json};

use crate::layout::names::partition;
use crate::layout::tags;

pub const ANY: &str = "*";

pub struct Policy {
    pub partition: &'static str,
    pub region: String,
    /// The tag by which Kubernetes knows what is the cluster's.
    pub cluster_tag: String,
    pub statements: Vec<Value>,
}

impl Policy {
    pub fn new(region: &str, cluster_id: &str) -> Self {
        let cluster_tag = tags::kubernetes_cluster(cluster_id);
        Self { partition: partition(region), region: region.into(), cluster_tag, statements: Vec::new() }
    }

    pub fn allow(&mut self, service: &str, actions: &str, resources: &[String], condition: Option<Value>) {
        // IAM may hand a list of one back as its only item, which would look like drift.
        let list = |items: Vec<String>| if items.len() == 1 { json!(items[0]) } else { json!(items) };
        let actions = actions.split_whitespace().map(|action| format!("{service}:{action}")).collect();
        let mut statement = json!({"Effect": "Allow", "Action": list(actions), "Resource": list(resources.to_vec())});
        if let Some(condition) = condition {
            statement["Condition"] = condition;
        }
        self.statements.push(statement);
    }

    pub fn allow_everywhere(&mut self, service: &str, actions: &str) {
        self.allow(service, actions, &[ANY.into()], None);
    }

    pub fn ec2(&self, kinds: &str) -> Vec<String> {
        kinds.split_whitespace().map(|kind| format!("arn:{}:ec2:{}:*:{kind}/*", self.partition, self.region)).collect()
    }

    pub fn route53(&self, resource: &str) -> String {
        format!("arn:{}:route53:::{resource}", self.partition)
    }

    /// `source` is `ResourceTag` for what exists, and `RequestTag` for what is being made.
    pub fn owned(&self, source: &str) -> Option<Value> {
        Some(json!({"StringEquals": {format!("aws:{source}/{}", self.cluster_tag): "owned"}}))
    }

    /// Tagging what exists would be a way to make it the cluster's.
    pub(super) fn tagging_at_creation(&mut self) {
        let creations = ["CreateSecurityGroup", "CreateSnapshot", "CreateVolume"];
        let at_creation = json!({"StringEquals": {"ec2:CreateAction": creations}});
        self.allow("ec2", "CreateTags", &self.ec2("security-group snapshot volume"), Some(at_creation));
    }

    /// For a controller that makes security groups, and opens the cluster's to them.
    pub(super) fn security_groups(&mut self) {
        self.allow("ec2", "CreateSecurityGroup", &self.ec2("security-group"), self.owned("RequestTag"));
        self.allow("ec2", "CreateSecurityGroup", &self.ec2("vpc"), None);
        let rules = "AuthorizeSecurityGroupIngress DeleteSecurityGroup RevokeSecurityGroupIngress";
        self.allow("ec2", rules, &self.ec2("security-group"), self.owned("ResourceTag"));
    }

    /// Making what these actions make, with the cluster's tag.
    pub(super) fn balancer_creations(&mut self, creations: &str) {
        let any = [ANY.into()];
        self.allow("elasticloadbalancing", "Describe*", &any, None);
        self.allow("elasticloadbalancing", creations, &any, self.owned("RequestTag"));
        let actions: Vec<&str> = creations.split(' ').collect();
        let at_creation = json!({"StringEquals": {"elasticloadbalancing:CreateAction": actions}});
        self.allow("elasticloadbalancing", "AddTags", &any, Some(at_creation));
    }
}
