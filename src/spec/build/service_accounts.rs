//! The issuer of service account tokens, and the IAM roles that trust it.

use super::aws::statements;
use super::values::report_duplicates;
use crate::diagnostics::Diagnostics;
use crate::layout::names::domain;
use crate::location::Location;
use crate::model::{Discovery, ServiceAccountRole};
use crate::yaml::Node;

pub const STORE: &str = "serviceAccountIssuerDiscovery.discoveryStore";
const PROVIDER: &str = "serviceAccountIssuerDiscovery.enableAWSOIDCProvider";
const ROLES: &str = "iam.serviceAccountExternalPermissions";

pub fn discovery(spec: &Node, region: &str, found: &mut Diagnostics) -> Option<Discovery> {
    let (text, store) = (spec.text_at(STORE)?, spec.parsed_at::<Location>(STORE));
    let s3 = format!("s3.{region}.{}", domain(region));
    let url = match &store {
        // S3's certificate covers only one label before its own name.
        Some(Location::S3 { bucket, prefix }) if bucket.contains('.') => format!("https://{s3}/{bucket}/{prefix}"),
        Some(Location::S3 { bucket, prefix }) => format!("https://{bucket}.{s3}/{prefix}"),
        Some(Location::File(_)) => {
            found.error(spec.origin_of(STORE), "IAM cannot read keys from a folder", "write s3://BUCKET/PREFIX");
            return None;
        }
        None => format!("https://{}", text.split_once("://")?.1),
    };
    Some(Discovery {
        store,
        url: url.trim_end_matches('/').into(),
        has_provider: spec.is_true(PROVIDER),
        additional_audiences: spec.strings_at("serviceAccountIssuerDiscovery.additionalAudiences"),
    })
}

pub fn roles(spec: &Node, found: &mut Diagnostics) -> Vec<ServiceAccountRole> {
    let entries = spec.items_at(ROLES);
    let asks = [(ROLES, !entries.is_empty()), ("iam.useServiceAccountExternalPermissions", addons_have_roles(spec))];
    for (path, _) in
        asks.into_iter().filter(|(_, asks)| *asks && !spec.is_true(PROVIDER) && !spec.is_rejected(PROVIDER))
    {
        let fix = "set `serviceAccountIssuerDiscovery`, with a `discoveryStore` and `enableAWSOIDCProvider: true`";
        found.error(spec.origin_of(path), format!("`{path}` needs IAM to trust the cluster's tokens"), fix);
    }
    let account = |entry: &Node| Some(format!("{}/{}", entry.text_at("namespace")?, entry.text_at("name")?));
    report_duplicates(entries.iter().filter_map(|it| Some((account(it)?, &it.origin))), "service account", found);
    entries.iter().filter_map(|entry| role(entry, found)).collect()
}

pub fn addons_have_roles(spec: &Node) -> bool {
    spec.is_true("iam.useServiceAccountExternalPermissions")
}

fn role(entry: &Node, found: &mut Diagnostics) -> Option<ServiceAccountRole> {
    Some(ServiceAccountRole {
        policy_arns: entry.strings_at("aws.policyARNs"),
        statements: entry.get("aws.inlinePolicy").map(|policy| statements(policy, found)).unwrap_or_default(),
        namespace: entry.string_at("namespace")?,
        name: entry.string_at("name")?,
    })
}
