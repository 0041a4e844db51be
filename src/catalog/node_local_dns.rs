//! NodeLocal DNSCache: a cache on every node, which its pods ask first.

use serde_json::{Value, json};

use super::Context;
use super::descriptor::{BuiltIn, ENABLED, Source};
use crate::diagnostics::Diagnostics;
use crate::model::Cluster;
use crate::schema::prelude::*;
use crate::templates::fill;
use crate::yaml::Node;

const DEFAULT_ADDRESS: &str = "169.254.20.10";

pub const ADDON: BuiltIn = BuiltIn {
    name: "node-local-dns",
    order: 35,
    parent: "kubeDNS",
    field: field("nodeLocalDNS", Object(&[FIELDS]), "A DNS cache on every node.").optional(),
    source: Source::Template(include_str!("../../templates/addons/node-local-dns.yaml")),
    values,
    prepare,
    ..BuiltIn::PLAIN
};

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    ENABLED,
    field("image", Formatted(&IMAGE), "In place of the default image."),
    field("localIP", Formatted(&ADDRESS), "Where pods find it. Default: 169.254.20.10."),
    field("forwardToKubeDNS", Bool, "Asks CoreDNS for names outside the cluster too. Default: if CoreDNS has name servers of its own."),
    field("externalCoreFile", Text, "A whole Corefile, with `health` on port 3989 of `localIP`."),
    field("additionalConfig", Text, "Added to the Corefile."),
    field("cpuRequest", AMOUNT_OF, "Default: 25m."),
    field("memoryRequest", AMOUNT_OF, "Default: 5Mi."),
    field("podAnnotations", ANNOTATIONS, "For its pods."),
];

fn values(context: &Context) -> Value {
    let Context { cluster, settings, .. } = *context;
    let address = context.text_or("localIP", DEFAULT_ADDRESS);
    let has_own_servers = ["stubDomains", "upstreamNameservers", "externalCoreFile"]
        .iter()
        .any(|key| cluster.addons.settings.get(&format!("kubeDNS.{key}")).is_some());
    let to_coredns = format!("{} {{\n        force_tcp\n    }}", cluster.network.dns_service_address());
    let outside =
        if settings.bool_at("forwardToKubeDNS").unwrap_or(has_own_servers) { &to_coredns } else { "/etc/resolv.conf" };
    let zones = json!([
        {"names": format!("{}:53 in-addr.arpa:53 ip6.arpa:53", cluster.network.dns_domain), "forward": to_coredns},
        {"names": ".:53", "forward": outside},
    ]);
    let own = fill(
        include_str!("../../templates/addons/node-local-dns.Corefile"),
        &json!({"address": address, "zones": zones}),
    );
    let has_external = settings.get("externalCoreFile").is_some();
    json!({
        "image": context.image_or("image", "dns/k8s-dns-node-cache", "1.26.8"),
        "address": address,
        "corefile": format!("{}\n{}", context.text_or("externalCoreFile", &own), context.text_or("additionalConfig", "")),
        // A Corefile that was written for kops has kops's port, which here is the gateway's.
        "health_port": if has_external { 3989 } else { 8053 },
        "annotations": settings.string_map_at("podAnnotations"),
        "resources": context.resources(json!({"requests": {"cpu": "25m", "memory": "5Mi"}})),
    })
}

fn prepare(spec: &Node, cluster: &mut Cluster, _: &mut Diagnostics) {
    let address = spec.text_at("kubeDNS.nodeLocalDNS.localIP").unwrap_or(DEFAULT_ADDRESS);
    let access = cluster.network.pod_access;
    for group in cluster.groups.iter_mut().filter(|group| access.reaches(group.role)) {
        group.kubelet.config.values.entry("clusterDNS").or_insert(json!([address]));
    }
}
