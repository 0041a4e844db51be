//! The parts of a Cluster that exist on AWS alone.

use std::collections::BTreeMap;

use super::{load_balancers, service_accounts, subnets};
use crate::diagnostics::Diagnostics;
use crate::model::{Aws, Component, Iam, Role, Source, SshKey};
use crate::schema::formats;
use crate::yaml::{self, Node};

pub fn build(spec: &Node, cluster_name: &str, api_server: &Component, found: &mut Diagnostics) -> Aws {
    let subnets = subnets::build(spec, found);
    let sources = |path: &str| {
        let unique: std::collections::BTreeSet<Source> = spec.texts_at(path).filter_map(formats::source).collect();
        unique.into_iter().collect::<Vec<_>>()
    };
    check_tags(spec, found);
    if spec.get("kubernetesApiAccess").is_none() {
        let message = "`kubernetesApiAccess` is not set, so only the cluster's own machines can reach the API";
        found.warning(&spec.origin, message, "list the ranges that you work from, or write `[]`");
    }
    let region = subnets::region(spec).unwrap_or_default().to_owned();
    let api = load_balancers::api(spec, cluster_name, &subnets, found);
    Aws {
        discovery: service_accounts::discovery(spec, &region, found),
        bastion: load_balancers::bastion(spec, &api, found),
        region,
        vpc_id: spec.string_at("networkID"),
        cidr: spec.parsed_at("networkCIDR").unwrap_or_default(),
        additional_cidrs: spec.texts_at("additionalNetworkCIDRs").filter_map(|range| range.parse().ok()).collect(),
        api,
        subnets,
        api_access: sources("kubernetesApiAccess"),
        ssh_access: sources("sshAccess"),
        node_port_access: sources("nodePortAccess"),
        node_ports: api_server.flag("service-node-port-range").and_then(formats::port_range).unwrap_or(30000..=32767),
        ssh_key: ssh_key(spec, found),
        tags: spec.string_map_at("cloudLabels"),
        iam: iam(spec, found),
    }
}

/// The cluster's tags also go on IAM roles and load balancers, which allow fewer characters than EC2.
fn check_tags(spec: &Node, found: &mut Diagnostics) {
    let is_allowed = |c: &char| c.is_alphanumeric() || " _.:/=+-@".contains(*c);
    for entry in spec.entries_at("cloudLabels") {
        let mut characters = entry.key.chars().chain(entry.node.text().unwrap_or_default().chars());
        if let Some(odd) = characters.find(|c| !is_allowed(c)) {
            let message = format!("the tag `{}` holds {odd:?}, which IAM and load balancers refuse", entry.key);
            found.error(&entry.node.origin, message, "use letters, digits, spaces and `_.:/=+-@`");
        }
    }
}

fn ssh_key(spec: &Node, found: &mut Diagnostics) -> Option<SshKey> {
    match (spec.text_at("sshKeyName").filter(|name| !name.is_empty()), spec.text_at("sshPublicKey")) {
        (Some(_), Some(_)) => {
            let message = "a machine has one SSH key, and both `sshKeyName` and a public key are given";
            found.error(spec.origin_of("sshKeyName"), message, "keep one of them");
            None
        }
        (Some(name), None) => Some(SshKey::Named(name.into())),
        (None, key) => key.map(|key| SshKey::Public(key.trim().into())),
    }
}

fn iam(spec: &Node, found: &mut Diagnostics) -> Iam {
    let by_role = |path: &'static str| {
        spec.entries_at(path).iter().filter_map(|entry| Some((entry.key.parse::<Role>().ok()?, &entry.node)))
    };
    let mut additional_policies = BTreeMap::<Role, Vec<_>>::new();
    for (role, node) in by_role("additionalPolicies") {
        additional_policies.entry(role).or_default().extend(statements(node, found));
    }
    let mut external_policies = BTreeMap::<Role, Vec<_>>::new();
    for (role, node) in by_role("externalPolicies") {
        external_policies
            .entry(role)
            .or_default()
            .extend(node.items().iter().filter_map(Node::text).map(str::to_owned));
    }
    Iam {
        permissions_boundary: spec.string_at("iam.permissionsBoundary"),
        allow_container_registry: spec.is_true("iam.allowContainerRegistry"),
        additional_policies,
        external_policies,
        service_accounts: service_accounts::roles(spec, found),
        addons_have_roles: service_accounts::addons_have_roles(spec),
    }
}

pub fn statements(node: &Node, found: &mut Diagnostics) -> Vec<serde_json::Value> {
    let lists = match node.text() {
        Some(_) => yaml::embedded(node).map_err(|errors| found.extend(errors)).unwrap_or_default(),
        None => vec![node.clone()],
    };
    let mut statements = Vec::new();
    for list in lists.iter().filter(|list| !list.is_null()) {
        for statement in if list.is_list() { list.items() } else { std::slice::from_ref(list) } {
            let has_any = |keys: [&str; 2]| keys.iter().any(|key| statement.get(key).is_some());
            let has_effect = matches!(statement.text_at("Effect"), Some("Allow" | "Deny"));
            if has_effect && has_any(["Action", "NotAction"]) && has_any(["Resource", "NotResource"]) {
                // An account's id may start with a zero.
                statements.push(statement.to_json_as_typed());
            } else {
                let fix = "write a list of statements, each with `Effect` (Allow or Deny), `Action` and `Resource`";
                found.error(&statement.origin, "this is not an IAM statement", fix);
            }
        }
    }
    statements
}
