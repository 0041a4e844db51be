//! The parts of a Cluster that exist on AWS alone.

use std::collections::BTreeMap;

use super::subnets;
use crate::diagnostics::Diagnostics;
use crate::model::{ApiLoadBalancer, Aws, Component, Iam, Role, Source, SshKey, Subnet, SubnetKind};
use crate::spec::formats;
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
    Aws {
        region: subnets.first().and_then(|subnet| formats::region_of(&subnet.zone)).unwrap_or_default().into(),
        vpc_id: spec.string_at("networkID"),
        cidr: spec.parsed_at("networkCIDR").unwrap_or_default(),
        additional_cidrs: spec.texts_at("additionalNetworkCIDRs").filter_map(|range| range.parse().ok()).collect(),
        api: load_balancer(spec, cluster_name, &subnets, found),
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

fn load_balancer(spec: &Node, cluster_name: &str, subnets: &[Subnet], found: &mut Diagnostics) -> ApiLoadBalancer {
    let has_public_subnet = subnets.iter().any(|subnet| subnet.kind != SubnetKind::Private);
    let public = spec.text_at("api.loadBalancer.type").map_or(has_public_subnet, |kind| kind == "Public");
    if public && !has_public_subnet && subnets.len() == spec.items_at("subnets").len() && !subnets.is_empty() {
        let message = "a public load balancer needs a Public or Utility subnet";
        found.error(spec.origin_of("api.loadBalancer.type"), message, "add one, or use `type: Internal`");
    }
    let kind = if public { "a public" } else { "an internal" };
    if let Some(dns) = spec.get("api.dns").filter(|_| spec.get("api.loadBalancer").is_none()) {
        found.note(&dns.origin, format!("`api.dns` becomes {kind} network load balancer in front of the API servers"));
    }
    if spec.text_at("api.loadBalancer.class") == Some("Classic") {
        found.note(spec.origin_of("api.loadBalancer.class"), "the Classic load balancer becomes a Network one");
    }
    let (public_name, dns_zone) = public_name(spec, cluster_name, found);
    ApiLoadBalancer {
        public,
        include_masters: spec.is_true("api.loadBalancer.includeMasters"),
        additional_security_groups: spec.strings_at("api.loadBalancer.additionalSecurityGroups"),
        security_group_override: spec.string_at("api.loadBalancer.securityGroupOverride"),
        public_name,
        dns_zone,
    }
}

/// The API's name, and the zone in which to publish it.
fn public_name(spec: &Node, cluster_name: &str, found: &mut Diagnostics) -> (Option<String>, Option<String>) {
    let is_gossip = cluster_name.ends_with(".k8s.local");
    if is_gossip {
        let message = "a `.k8s.local` name needs no gossip here: kubeconfigs dial the load balancer by its own name";
        found.note(&spec.origin, message);
    }
    let is_published = !is_gossip && spec.text_at("topology.dns.type") != Some("None");
    let given = spec.string_at("masterPublicName");
    match spec.get("dnsZone") {
        Some(zone) if is_published => {
            return (given.or_else(|| Some(format!("api.{cluster_name}"))), zone.text().map(str::to_owned));
        }
        Some(zone) => found.note(&zone.origin, "`dnsZone` has no effect: this cluster publishes no name"),
        None if is_published && given.is_some() => found.warning(
            spec.origin_of("masterPublicName"),
            "the API's certificate covers `masterPublicName`, but no DNS record is made for it",
            "set `dnsZone` to the Route 53 zone that holds the name, or point it at the load balancer yourself",
        ),
        None => {}
    }
    (given, None)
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
    }
}

fn statements(node: &Node, found: &mut Diagnostics) -> Vec<serde_json::Value> {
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
