//! Whether the pod and Service ranges suit the cluster.

use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

use super::go;
use super::settings::Setting;
use super::verdicts::Verdicts;
use crate::diagnostics::Severity;
use crate::model::{Cluster, Etcd, Group, NetworkPlugin};
use crate::render::components::{MASK_FLAG, MOST_IPV6_NODE_BITS, family_mask_flag};
use crate::words::counted;

/// A range reaches certificates, DNS, routes and firewalls too, and those follow the field.
pub fn check_flag(flag: &Setting, wanted: &[IpNet], field: &str) {
    let given: Option<Vec<IpNet>> = flag.text().split(',').map(go::range).collect();
    if flag.is_set() && given.as_deref() != Some(wanted) {
        let cause = format_args!("is {}, and the rest of the cluster has {}", flag.shown(), wanted.iter().join(","));
        let kubeadm = if field == "podCIDR" { "podSubnet" } else { "serviceSubnet" };
        let fix = format!("remove the flag, and set `{field}`, or in a kubeadm file `networking.{kubeadm}`");
        flag.report(Severity::Error, cause, &fix);
    }
}

/// An address in either range is taken for a pod's or a Service's, and never leaves the node.
pub fn check_endpoints(cluster: &Cluster, verdicts: &Verdicts) {
    let host_of = |url: &str| Some(url::Url::parse(url).ok()?.host_str()?.trim_matches(['[', ']']).to_owned());
    let mut hosts = Vec::new();
    if cluster.field_origins.contains_key("controlPlaneEndpoint") {
        hosts.push(("controlPlaneEndpoint", Some(cluster.api_endpoint().host)));
    }
    if let Etcd::External(etcd) = &cluster.etcd {
        hosts.extend(etcd.endpoints.iter().map(|url| ("externalEtcd", host_of(url))));
    }
    hosts.extend(cluster.proxy.iter().map(|proxy| ("egressProxy", host_of(&proxy.url))));
    let network = &cluster.network;
    let pods = network.pods.iter().filter(|_| !network.pods_in_vpc).map(|range| ("pod", range));
    let ranges = pods.chain(network.services.iter().map(|range| ("Service", range)));
    let addresses = hosts.into_iter().filter_map(|(field, host)| Some((field, host?.parse::<IpAddr>().ok()?)));
    for ((field, address), (what, range)) in addresses.cartesian_product(ranges) {
        if range.contains(&address) {
            let message = format!("the address {address} of `{field}` is inside the {what} range {range}");
            verdicts.error(
                field,
                cluster.origin_of(field),
                message,
                &format!("choose a {what} range that it is not in"),
            );
        }
    }
}

/// `flags` are the controller-manager's.
pub fn check_node_ranges(cluster: &Cluster, flags: &Setting) {
    let (allocates, controllers) = (flags.get("allocate-node-cidrs"), flags.get("controllers"));
    let names = ["node-ipam-controller", "nodeipam"];
    let runs = names.iter().any(|name| controllers.lists(name))
        || (controllers.lists("*") || !controllers.is_set())
            && !names.iter().any(|it| controllers.lists(&format!("-{it}")));
    let is_needed =
        matches!(cluster.network.plugin, NetworkPlugin::Kubenet | NetworkPlugin::Flannel | NetworkPlugin::Kindnet);
    if !allocates.is_true() || !runs {
        if is_needed {
            let cause = "gives no node a range for its pods, which this pod network needs";
            let fix = "leave it as keelson sets it, or choose a plugin with addresses of its own in `networking`";
            (if runs { &allocates } else { &controllers }).report(Severity::Error, cause, fix);
        }
        return;
    }
    let ranges: Vec<IpNet> = flags.get("cluster-cidr").text().split(',').filter_map(go::range).collect();
    let general = flags.get(MASK_FLAG);
    if general.is_set() && ranges.len() > 1 {
        let fix = format!("use --{MASK_FLAG}-ipv4 and --{MASK_FLAG}-ipv6");
        return general.refuse("cannot serve both address families", &fix);
    }
    for family in ["ipv4", "ipv6"].map(|family| flags.get(&format!("{MASK_FLAG}-{family}"))) {
        family.excludes(&general);
        if family.is_set() && !ranges.iter().any(|range| family_mask_flag(range) == family.name) {
            family.refuse("is for an address family that the pod range lacks", "remove it");
        }
    }
    for range in &ranges {
        let flag = if general.is_set() { general.clone() } else { flags.get(&family_mask_flag(range)) };
        check_mask(cluster, range, &flag, if is_needed { Severity::Error } else { Severity::Warning });
    }
}

/// `shortage` is the severity of too few ranges.
fn check_mask(cluster: &Cluster, range: &IpNet, flag: &Setting, shortage: Severity) {
    let (default, most_bits) = if range.addr().is_ipv4() { (24.0, 32) } else { (64.0, MOST_IPV6_NODE_BITS) };
    let mask = flag.amount().filter(|mask| *mask != 0.0).unwrap_or(default);
    let (widest, narrowest) = (range.prefix_len(), range.max_prefix_len().min(range.prefix_len() + most_bits));
    let origin = flag.written_at().unwrap_or(cluster.origin_of("podCIDR"));
    if !(widest.into()..=narrowest.into()).contains(&mask) {
        let message = format!("the pod range {range} cannot be cut into a /{mask} for each node");
        let fix = format!("change the range, or set {} from {widest} to {narrowest}", flag.title());
        return flag.all.verdicts.error("podCIDR", origin, message, &fix);
    }
    let fit = 1_usize << (mask as u8 - widest);
    let most = |group: &Group| group.machines().map_or(group.hosts().len(), |machines| machines.max_size as usize);
    let nodes: usize = cluster.groups.iter().filter(|group| group.role.runs_kubelet()).map(most).sum();
    if nodes > fit {
        let have = if cluster.aws().is_some() { "the groups' `maxSize` add up to" } else { "the groups have" };
        let message = format!("the pod range {range} has a /{mask} for {}, and {have} {nodes}", counted(fit, "node"));
        let fix = format!("use a larger range, or give each node less with {}", flag.title());
        flag.all.verdicts.add(shortage, "podCIDR", cluster.origin_of("podCIDR"), message, &fix);
    }
}
