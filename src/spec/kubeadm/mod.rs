//! Rewrites kubeadm's documents as keelson's. Every value keeps the place where it was written.

mod groups;
mod omissions;

pub use groups::add_groups;
pub use omissions::Omissions;

use ipnet::IpNet;
use itertools::Itertools;

use super::conform::conform;
use super::document::bare_document;
use super::fields;
use super::findings::Findings;
use crate::model::DEFAULT_REGISTRY;
use crate::schema::{Effect, Shape, Tables, rows};
use crate::yaml::{Node, Value};

const DEFAULT_SERVICES: &str = "10.96.0.0/12";
/// Older kubeadm versions wrote the first of these into every file.
const DEFAULT_REGISTRIES: [&str; 2] = ["k8s.gcr.io", DEFAULT_REGISTRY];

/// The Cluster for a ClusterConfiguration.
pub fn cluster(mut config: Node, findings: &mut Findings) -> Node {
    for path in ["networking.podSubnet", "networking.serviceSubnet"] {
        config.get_mut(path).into_iter().for_each(|ranges| drop_host_bits(ranges, findings));
    }
    if config
        .text_at("kubernetesVersion")
        .is_none_or(|text| ["", "stable", "latest"].contains(&text.split('-').next().unwrap_or_default()))
    {
        let origin = config.origin_of("kubernetesVersion").clone();
        let message = "kubeadm would look up `kubernetesVersion`, and keelson renders offline";
        findings.found.error(&origin, message, "write a full version such as 1.34.3, or pass --kubernetes-version");
        findings.mark_rejected(&origin);
        config.set("kubernetesVersion", Node::new(&origin, Value::Null));
    }
    conform(&mut config, fields::kubeadm::CLUSTER, None, findings);
    let origin = config.origin.clone();
    let name = config.take("clusterName").unwrap_or_else(|| Node::string(&origin, "kubernetes"));
    let mut spec = Node::map(&origin, [("cloudProvider", Node::string(&origin, "none"))]);
    copy_fields(&config, fields::kubeadm::CLUSTER, &mut spec);
    if spec.get("serviceClusterIPRange").is_none() {
        spec.set("serviceClusterIPRange", Node::string(config.origin_of("networking"), DEFAULT_SERVICES));
    }

    let registry = config.take("imageRepository").filter(|registry| !is_default_registry(registry));
    if let Some(registry) = &registry {
        spec.set("assets.containerRegistry", registry.clone());
    }
    let registry = registry.as_ref().and_then(Node::text);
    if let Some(local) = config.take("etcd.local") {
        spec.push("etcdClusters", local_etcd(local, registry.unwrap_or(DEFAULT_REGISTRY), findings));
    }
    let dns_registry = registry.unwrap_or("registry.k8s.io/coredns");
    if let Some(image) = config.get("dns").and_then(|dns| image(dns, dns_registry, "coredns", findings)) {
        spec.set("kubeDNS.coreDNSImage", image);
    }
    for (from, to) in [("dns.disabled", "kubeDNS.enabled"), ("proxy.disabled", "kubeProxy.enabled")] {
        if let Some(disabled) = config.get(from).filter(|disabled| disabled.boolean() == Some(true)) {
            spec.set(to, switched_off(disabled));
        }
    }
    let mut cluster = bare_document(&origin, "Cluster", name);
    cluster.set("spec", spec);
    cluster
}

fn drop_host_bits(node: &mut Node, findings: &mut Findings) {
    let given = node.text().unwrap_or_default().split(',').map(|range| range.trim().parse::<IpNet>());
    let Ok(ranges) = given.collect::<Result<Vec<_>, _>>() else { return };
    if ranges.iter().any(|range| range.trunc() != *range) {
        let networks = ranges.iter().map(IpNet::trunc).join(",");
        findings
            .found
            .note(&node.origin, format!("`{}` is read as {networks}, as kubeadm does", ranges.iter().join(",")));
        node.value = Value::Text(networks);
    }
}

fn is_default_registry(registry: &Node) -> bool {
    registry.text().is_some_and(|name| DEFAULT_REGISTRIES.contains(&name))
}

fn switched_off(by: &Node) -> Node {
    Node::new(&by.origin, Value::Plain("false".into()))
}

fn copy_fields(from: &Node, tables: Tables, spec: &mut Node) {
    for field in rows(tables) {
        match (field.effect, field.shape, from.get(field.name)) {
            (Effect::Becomes(path), _, Some(value)) => spec.set(path, value.clone()),
            (_, Shape::Object(tables), Some(inner)) => copy_fields(inner, tables, spec),
            _ => {}
        }
    }
}

fn local_etcd(mut local: Node, registry: &str, findings: &mut Findings) -> Node {
    let mut etcd = Node::map(&local.origin, [("name", Node::string(&local.origin, "main"))]);
    if let Some(image) = image(&local, registry, "etcd", findings) {
        etcd.set("image", image);
    }
    for (from, to) in [("dataDir", "dataDir"), ("extraArgs", "extraArgs"), ("extraEnvs", "env")] {
        if let Some(value) = local.take(from) {
            etcd.set(to, value);
        }
    }
    etcd
}

fn image(parts: &Node, registry: &str, name: &str, findings: &mut Findings) -> Option<Node> {
    let repository = parts.get("imageRepository").filter(|repository| !is_default_registry(repository));
    match (repository, parts.get("imageTag")) {
        (_, Some(tag)) => {
            let repository = repository.and_then(Node::text).unwrap_or(registry);
            Some(Node::string(&tag.origin, format!("{repository}/{name}:{}", tag.text()?)))
        }
        (Some(repository), None) if repository.text() != Some(registry) => {
            findings.unsupported(&repository.origin, "`imageRepository` without `imageTag`", "add the image's tag");
            None
        }
        _ => None,
    }
}

/// The settings of a component's own configuration document.
pub fn component_config(mut document: Node) -> Node {
    if let Value::Map(entries) = &mut document.value {
        // kubeadm prints an empty string for what is not set. Only `resolvConf` means something by it.
        let is_unset = |key: &str, node: &Node| node.text() == Some("") && key != "resolvConf";
        entries.retain(|entry| !["apiVersion", "kind"].contains(&&*entry.key) && !is_unset(&entry.key, &entry.node));
    }
    document
}
