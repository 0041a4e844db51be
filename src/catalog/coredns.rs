//! CoreDNS.

use serde_json::{Value, json};

use super::context::{size, tolerations};
use super::descriptor::{BuiltIn, ON_BY_DEFAULT, Source, unless_disabled};
use super::{Context, IN_KUBE_DNS};
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, Group};
use crate::schema::prelude::*;
use crate::yaml::Node;

pub const ADDON: BuiltIn = BuiltIn {
    name: "coredns",
    order: 30,
    field: field("kubeDNS", Object(&[FIELDS, IN_KUBE_DNS]), "CoreDNS."),
    is_on: unless_disabled,
    source: Source::Template(include_str!("../../templates/addons/coredns.yaml")),
    values,
    prepare,
    ..BuiltIn::PLAIN
};

const SERVERS: Shape = List(&Formatted(&NAME_SERVER));

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    ON_BY_DEFAULT,
    field("coreDNSImage", Formatted(&IMAGE), "In place of the image that goes with the Kubernetes version."),
    only("provider", &["CoreDNS"], "it is the one DNS server that keelson installs"),
    field("replicas", Number(1, 1000), "Default: 2."),
    field("tolerations", List(&Any), "As in a Pod."),
    field("affinity", Any, "As in a Pod. Default: apart, by zone."),
    field("podAnnotations", ANNOTATIONS, "For its pods."),
    field("cpuRequest", AMOUNT_OF, "Default: 100m."),
    field("memoryRequest", AMOUNT_OF, "Default: 70Mi."),
    field("memoryLimit", AMOUNT_OF, "Default: 256Mi."),
    field("externalCoreFile", Text, "A whole Corefile, which serves on port 53 and has `health` and `ready`."),
    field("stubDomains", Map(&DNS_NAME, &SERVERS), "The name servers of each of these domains."),
    field("upstreamNameservers", SERVERS, "For all other names. Default: the machine's."),
    field("serverIP", Formatted(&ADDRESS), "Default: the tenth address of the Service range."),
    unsupported("cpaImage", "install a DNS autoscaler through `addons`"),
    no_effect("image", "it was for kube-dns"),
    no_effect("cacheMaxSize", "it was for kube-dns"),
    no_effect("cacheMaxConcurrent", "it was for kube-dns"),
];

/// It runs on ordinary workers. Where there are none, it tolerates what it must in order to run at all.
fn values(context: &Context) -> Value {
    let Context { cluster, settings, .. } = *context;
    let tag = match context.version.minor {
        ..=30 => "v1.11.1",
        31 | 32 => "v1.11.3",
        33 => "v1.12.0",
        34 => "v1.12.1",
        35 => "v1.13.1",
        36.. => "v1.14.2",
    };
    let is_open = |group: &&Group| group.all_taints().iter().all(|taint| taint.effect == "PreferNoSchedule");
    let possible = cluster.groups.iter().filter(|group| cluster.network.reaches(group.role));
    let open_machines: usize = possible.clone().filter(is_open).map(size).sum();
    let mut tolerated = tolerations(possible.filter(|_| open_machines == 0).flat_map(Group::all_taints));
    tolerated.extend(settings.items_at("tolerations").iter().map(Node::to_json));
    let stubs = settings.entries_at("stubDomains").iter().filter(|stub| !stub.node.items().is_empty());
    let stubs: Vec<Value> = stubs.map(|stub| json!({"domain": stub.key, "servers": stub.node.to_json()})).collect();
    let upstreams = Some(settings.strings_at("upstreamNameservers").join(" ")).filter(|servers| !servers.is_empty());
    json!({
        "image": context.image_or("coreDNSImage", "coredns/coredns", tag),
        "domain": cluster.network.dns_domain,
        "address": cluster.network.dns_service_address(),
        "tolerations": tolerated,
        "several_machines": open_machines > 1,
        "replicas": settings.parsed_at::<u32>("replicas").unwrap_or(2),
        "affinity": context.json_at("affinity"),
        "annotations": context.json_at("podAnnotations"),
        "resources": context.resources(json!({
            "requests": {"cpu": "100m", "memory": "70Mi"},
            "limits": {"memory": "256Mi"},
        })),
        "corefile": context.json_at("externalCoreFile"),
        "port": if settings.get("externalCoreFile").is_some() { 53 } else { 1053 },
        "stubs": stubs,
        "upstreams": upstreams.as_deref().unwrap_or("/etc/resolv.conf"),
    })
}

fn prepare(spec: &Node, _: &mut Cluster, found: &mut Diagnostics) {
    for path in ["kubeDNS.stubDomains", "kubeDNS.upstreamNameservers"] {
        if let Some(node) = spec.get(path).filter(|_| spec.get("kubeDNS.externalCoreFile").is_some()) {
            let message = format!("`spec.{path}` has no effect: `externalCoreFile` is the whole Corefile");
            found.warning(&node.origin, message, "write it there");
        }
    }
}
