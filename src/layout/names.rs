//! The names on AWS that both the plan and the add-ons use.

use sha2::{Digest, Sha256};

/// Stands for the account's id in the built-in add-ons, until an update knows it.
pub const ACCOUNT_PLACEHOLDER: &str = "AWS-ACCOUNT-ID";

/// Eight hex digits that stand for a longer text.
pub fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..4])
}

/// The first part of ARNs in a region.
pub fn partition(region: &str) -> &'static str {
    const PREFIXES: [(&str, &str); 7] = [
        ("cn-", "aws-cn"),
        ("us-gov-", "aws-us-gov"),
        ("us-iso-", "aws-iso"),
        ("us-isob-", "aws-iso-b"),
        ("eu-isoe-", "aws-iso-e"),
        ("us-isof-", "aws-iso-f"),
        ("eusc-", "aws-eusc"),
    ];
    PREFIXES.iter().find(|(prefix, _)| region.starts_with(prefix)).map_or("aws", |(_, partition)| partition)
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub name: String,
    pub id: String,
}

impl Identity {
    /// A name that no other cluster and no other part has, however it was cut to fit.
    pub fn aws_name(&self, part: &str, limit: usize) -> String {
        let suffix = digest(&format!("{}/{part}", self.id));
        let readable: String = format!("{part}.{}", self.name).chars().take(limit - suffix.len() - 1).collect();
        format!("{}-{suffix}", readable.trim_end_matches(['.', '-']))
    }

    /// What offline commands render with, since `create` makes the id.
    pub fn unstored(name: &str) -> Self {
        Self { name: name.into(), id: "CLUSTER-ID".into() }
    }

    /// Under this path lie the roles of the cluster's service accounts, and nothing else.
    pub fn service_account_path(&self) -> String {
        format!("/keelson/{}/", self.id)
    }

    /// A namespace may be a pattern.
    pub fn service_account_role(&self, namespace: &str, name: &str) -> String {
        self.aws_name(&format!("{name}.{namespace}.sa"), 64).replace('*', "_")
    }

    pub fn service_account_role_arn(&self, region: &str, namespace: &str, name: &str) -> String {
        let (path, role) = (self.service_account_path(), self.service_account_role(namespace, name));
        format!("arn:{}:iam::{ACCOUNT_PLACEHOLDER}:role{path}{role}", partition(region))
    }

    /// Of the names of the cluster's EventBridge rules.
    pub fn rule_prefix(&self) -> String {
        format!("keelson-{}-", self.id)
    }

    pub fn queue_name(&self) -> String {
        self.aws_name("interruptions", 80).replace('.', "-")
    }
}

/// The domain of a region's endpoints.
pub fn domain(region: &str) -> &'static str {
    match partition(region) {
        "aws-cn" => "amazonaws.com.cn",
        "aws-eusc" => "amazonaws.eu",
        _ => "amazonaws.com",
    }
}
