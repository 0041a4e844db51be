//! The pod and Service ranges, and the network plugin.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};
use itertools::Itertools;

use crate::catalog;
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{Addons, Network, NetworkPlugin, PodNetworkAccess};
use crate::schema::formats;
use crate::yaml::Node;

/// Its upper half is the default for pods, and its first eighth for Services.
const DEFAULT_SPACE: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10);
/// The API server refuses a Service range with more host bits than this.
const MOST_SERVICE_BITS: u8 = 20;
/// DNS has the tenth address.
const FEWEST_SERVICE_BITS: u8 = 4;

pub fn overlap(a: &IpNet, b: &IpNet) -> bool {
    a.contains(b) || b.contains(a)
}

/// The VPC's ranges, each with its place.
pub fn vpc_ranges(spec: &Node) -> Vec<(IpNet, &Origin)> {
    let nodes = spec.get("networkCIDR").into_iter().chain(spec.items_at("additionalNetworkCIDRs"));
    nodes.filter_map(|node| Some((formats::range(node.text()?)?, &node.origin))).collect()
}

pub fn build(spec: &Node, addons: &Addons, found: &mut Diagnostics) -> Network {
    let plugin = plugin(spec, found);
    let pods_in_vpc = pods_in_vpc(spec, plugin, addons);
    let vpc = vpc_ranges(spec);
    let non_masquerade = spec.text_at("nonMasqueradeCIDR").and_then(formats::range);
    // As in kops, the defaults are cut from this range, unless it is only there to cover the VPC or everything.
    let space = match non_masquerade {
        Some(IpNet::V4(space)) if (1..=24).contains(&space.prefix_len()) => space,
        _ => DEFAULT_SPACE,
    };
    let space = if vpc.iter().any(|(range, _)| overlap(range, &space.into())) { DEFAULT_SPACE } else { space };
    let part = |bits: u8, position: usize| {
        let mut parts = space.subnets(bits).into_iter().flatten();
        vec![IpNet::V4(parts.nth(position).unwrap_or(space))]
    };
    let given = |path: &str| spec.text_at(path).and_then(formats::ranges);
    let pods = given("podCIDR").unwrap_or_else(|| match vpc.first() {
        Some((range, _)) if pods_in_vpc => vec![*range],
        _ => part(space.prefix_len() + 1, 1),
    });
    let services =
        given("serviceClusterIPRange").unwrap_or_else(|| part((space.prefix_len() + 3).max(32 - MOST_SERVICE_BITS), 0));
    let network = Network {
        pods,
        services,
        non_masquerade,
        dns_domain: spec.string_at("clusterDNSDomain").unwrap_or_else(|| "cluster.local".into()),
        dns_address: spec.parsed_at("kubeDNS.serverIP"),
        plugin,
        pods_in_vpc,
        pod_access: match spec.text_at("podNetworkAccess") {
            Some("Gateway") => PodNetworkAccess::Gateway,
            _ => PodNetworkAccess::Direct,
        },
    };
    if !spec.is_rejected("podCIDR") && !spec.is_rejected("serviceClusterIPRange") {
        check_ranges(spec, &network, &vpc, found);
        check_dns_address(spec, &network, found);
    }
    if spec.text_at("cloudProvider") == Some("aws") {
        refuse_ipv6(spec, found);
    }
    network
}

fn refuse_ipv6(spec: &Node, found: &mut Diagnostics) {
    for path in ["nonMasqueradeCIDR", "podCIDR", "serviceClusterIPRange"] {
        if spec.text_at(path).is_some_and(|ranges| ranges.contains(':')) {
            let message = format!("`{path}` asks for an IPv6 cluster, which keelson cannot build on AWS");
            found.error(spec.origin_of(path), message, "use an IPv4 range");
        }
    }
}

fn check_ranges(spec: &Node, network: &Network, vpc: &[(IpNet, &Origin)], found: &mut Diagnostics) {
    let first_given = |paths: &[&str]| paths.iter().find_map(|path| spec.get(path)).map(|node| &node.origin);
    let own_origin = first_given(&["serviceClusterIPRange", "podCIDR"]).unwrap_or(&spec.origin);
    for (pods, services) in network.pods.iter().cartesian_product(&network.services).filter(|(a, b)| overlap(a, b)) {
        let message = format!("the pod range {pods} and the Service range {services} overlap");
        found.error(own_origin, message, "choose ranges that do not");
    }
    let pods = network.pods.iter().filter(|_| !network.pods_in_vpc);
    let pods = pods.map(|range| ("pod", "podCIDR", range));
    let services = network.services.iter().map(|range| ("Service", "serviceClusterIPRange", range));
    for ((what, path, range), (vpc, vpc_origin)) in pods.chain(services).cartesian_product(vpc) {
        if overlap(range, vpc) {
            let message = format!("the {what} range {range} and the VPC's range {vpc} overlap");
            found.error(first_given(&[path]).unwrap_or(vpc_origin), message, format!("set `{path}` outside the VPC"));
        }
    }
    for range in &network.services {
        let (bits, most) = (range.max_prefix_len() - range.prefix_len(), range.max_prefix_len());
        if !(FEWEST_SERVICE_BITS..=MOST_SERVICE_BITS).contains(&bits) {
            let fix =
                format!("use a prefix length from {} to {}", most - MOST_SERVICE_BITS, most - FEWEST_SERVICE_BITS);
            let size = if bits < FEWEST_SERVICE_BITS { "small" } else { "large" };
            found.error(own_origin, format!("the Service range {range} is too {size}"), fix);
        }
    }
    let families = |ranges: &[IpNet]| ranges.iter().map(|range| range.addr().is_ipv6()).collect_vec();
    if !families(&network.services).iter().all(|family| families(&network.pods).contains(family)) {
        let message = "the Service range has an address family that the pod range lacks";
        found.error(own_origin, message, "give both ranges the same families");
    }
}

fn plugin(spec: &Node, found: &mut Diagnostics) -> NetworkPlugin {
    let chosen = spec.entries_at("networking");
    if let [first, second, ..] = chosen {
        let message = format!("`networking` names two plugins, `{}` and `{}`", first.key, second.key);
        found.error(&second.node.origin, message, "keep one");
    }
    let Some(entry) = chosen.first().filter(|entry| !entry.node.is_null()) else { return NetworkPlugin::Kubenet };
    let built_in = catalog::ALL.iter().find(|addon| addon.field.name == entry.key);
    match (built_in.and_then(|addon| addon.pod_network.as_ref()), entry.key.as_str()) {
        (Some(network), _) => network.plugin,
        (None, "kubenet") => NetworkPlugin::Kubenet,
        (None, "kindnet") => NetworkPlugin::Kindnet,
        (None, "kopeio") => NetworkPlugin::Kopeio,
        (None, _) => NetworkPlugin::Other,
    }
}

/// The settings of a plugin that is the user's say nothing.
fn pods_in_vpc(spec: &Node, plugin: NetworkPlugin, addons: &Addons) -> bool {
    let Some(addon) = catalog::of_plugin(plugin) else { return false };
    let none = Node::map(&spec.origin, []);
    let settings = spec.get(&addon.path()).filter(|_| addons.installs(addon.name)).unwrap_or(&none);
    addon.pod_network.as_ref().is_some_and(|network| (network.pods_in_vpc)(settings))
}

fn check_dns_address(spec: &Node, network: &Network, found: &mut Diagnostics) {
    let range = network.services[0];
    let is_free = |address: &IpAddr| range.contains(address) && *address > network.api_service_address();
    if let Some(address) = network.dns_address.filter(|address| !is_free(address)) {
        let fix = format!("use one of {range} after {}", network.api_service_address());
        found.error(spec.origin_of("kubeDNS.serverIP"), format!("no Service can have the address {address}"), fix);
    }
}
