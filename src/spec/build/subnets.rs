//! The VPC's subnets.

use ipnet::{IpNet, Ipv4Net};
use itertools::Itertools;

use super::network::{overlap, vpc_ranges};
use super::values::{report_duplicates, texts_of};
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{Egress, Route, Subnet, SubnetKind};
use crate::schema::formats;
use crate::yaml::Node;

/// The prefix lengths that AWS allows for a VPC's range and for a subnet.
const PREFIX_LENGTHS: std::ops::RangeInclusive<u8> = 16..=28;

pub fn build(spec: &Node, found: &mut Diagnostics) -> Vec<Subnet> {
    let listed = spec.items_at("subnets");
    if spec.get("subnets").is_some_and(Node::is_list) && listed.is_empty() {
        found.error(spec.origin_of("subnets"), "the cluster has no subnet", "list one as `{name, type, zone, cidr}`");
    }
    report_duplicates(texts_of(listed, "name"), "subnet name", found);
    report_duplicates(texts_of(listed, "id"), "subnet id", found);
    let subnets: Vec<Subnet> = listed.iter().filter_map(|node| subnet(node, zone(node, spec, found)?)).collect();
    for node in listed.iter().filter(|node| node.is_map() && node.get("cidr").is_none() && node.get("id").is_none()) {
        found.error(&node.origin, "this subnet has no `cidr`", "add its range, or the `id` of an existing subnet");
    }
    let placed: Vec<&Subnet> = subnets.iter().filter(|subnet| !subnet.zone.is_empty()).collect();
    placed.iter().for_each(|subnet| check_region(subnet, placed[0], found));
    check_ranges(spec, &subnets, found);
    for subnet in &subnets {
        check_routing(subnet, found);
        if subnet.id.is_some() && spec.get("networkID").is_none() {
            let message = format!("the subnet `{}` exists already, so its VPC does too", subnet.name);
            found.error(&subnet.origin, message, "set `networkID` to that VPC");
        }
        if placed.len() == listed.len() {
            check_nat_gateway(subnet, &subnets, found);
        }
    }
    subnets
}

/// By the first subnet that has a zone or, as kops names them, ends in one.
pub fn region(spec: &Node) -> Option<&str> {
    let listed = spec.items_at("subnets");
    let is_country = |end: &&str| end.split('-').next().is_some_and(|part| part.len() == 2);
    let names = texts_of(listed, "name").map(|(name, _)| name);
    let ends =
        names.flat_map(|name| std::iter::once(name).chain(name.match_indices('-').map(|(at, _)| &name[at + 1..])));
    texts_of(listed, "zone").map(|(zone, _)| zone).chain(ends.filter(is_country)).find_map(formats::region_of)
}

/// An existing subnet's stays empty, and `update` asks AWS.
fn zone(node: &Node, spec: &Node, found: &mut Diagnostics) -> Option<String> {
    if node.get("zone").is_some() || !node.is_map() {
        return node.string_at("zone");
    }
    let name = node.text_at("name")?;
    if node.get("id").is_some() && region(spec).is_some() {
        found.note(&node.origin, format!("the subnet `{name}` has no `zone`, so `update` asks AWS for it"));
        return Some(String::new());
    }
    let fix = if node.get("id").is_some() {
        "give one subnet its zone, to tell the region"
    } else {
        "add one, such as us-east-1a"
    };
    found.error(&node.origin, format!("the subnet `{name}` has no `zone`"), fix);
    None
}

fn subnet(node: &Node, zone: String) -> Option<Subnet> {
    let route = |route: &Node| Some(Route { cidr: route.parsed_at("cidr")?, target: route.string_at("target")? });
    Some(Subnet {
        name: node.string_at("name")?,
        kind: match node.text_at("type")? {
            "Public" => SubnetKind::Public,
            "Utility" => SubnetKind::Utility,
            _ => SubnetKind::Private,
        },
        zone,
        cidr: node.parsed_at::<Ipv4Net>("cidr"),
        id: node.string_at("id"),
        egress: node.text_at("egress").map(|egress| match egress {
            "External" => Egress::External,
            address if address.starts_with("eipalloc-") => Egress::ElasticIp(address.into()),
            target => Egress::Target(target.into()),
        }),
        additional_routes: node.items_at("additionalRoutes").iter().filter_map(route).collect(),
        origin: node.origin.clone(),
    })
}

fn check_ranges(spec: &Node, subnets: &[Subnet], found: &mut Diagnostics) {
    let vpc = vpc_ranges(spec);
    let own: Vec<(IpNet, &Origin)> =
        subnets.iter().filter_map(|subnet| Some((subnet.cidr?.into(), &subnet.origin))).collect();
    for ranges in [&vpc, &own] {
        for (position, (range, origin)) in ranges.iter().enumerate() {
            if !PREFIX_LENGTHS.contains(&range.prefix_len()) {
                found.error(origin, format!("AWS does not allow a range the size of {range}"), "use /16 to /28");
            }
            if let Some((other, other_origin)) = ranges[..position].iter().find(|(other, _)| overlap(range, other)) {
                found.error(origin, format!("{range} overlaps {other} at {other_origin}"), "choose ranges that do not");
            }
        }
    }
    if spec.text_at("networkCIDR").is_none() {
        return;
    }
    for (range, origin) in own.iter().filter(|(range, _)| !vpc.iter().any(|(outer, _)| outer.contains(range))) {
        let ranges = vpc.iter().map(|(range, _)| range).join(" or ");
        let fix = format!("choose a range inside {ranges}, or add to `additionalNetworkCIDRs`");
        found.error(origin, format!("the subnet {range} is outside the VPC"), fix);
    }
}

fn check_region(subnet: &Subnet, first: &Subnet, found: &mut Diagnostics) {
    if formats::region_of(&subnet.zone) != formats::region_of(&first.zone) {
        let message = format!("the zones {} and {} are in different regions", first.zone, subnet.zone);
        found.error(&subnet.origin, message, "keep a cluster in one region");
    }
}

fn check_routing(subnet: &Subnet, found: &mut Diagnostics) {
    let name = &subnet.name;
    let has_gateway = subnet.egress.as_ref().is_some_and(|egress| *egress != Egress::External);
    let has_routes = !subnet.additional_routes.is_empty();
    if subnet.id.is_some() && has_gateway {
        found.note(&subnet.origin, format!("`egress` has no effect: `{name}` exists already, with its own routes"));
    } else if subnet.kind != SubnetKind::Private && has_gateway {
        let message = format!("the subnet `{name}` is not private, so its default route is the internet gateway");
        found.error(&subnet.origin, message, "remove its `egress`, or make it Private");
    }
    if has_routes && subnet.id.is_some() {
        let message = format!("`{name}` exists already, and keelson leaves its routes alone");
        found.error(&subnet.origin, message, "remove `additionalRoutes`, and add them to its route table");
    }
}

fn check_nat_gateway(subnet: &Subnet, all: &[Subnet], found: &mut Diagnostics) {
    let is_own_private = subnet.kind == SubnetKind::Private && subnet.id.is_none();
    let needs_gateway = is_own_private && matches!(subnet.egress, None | Some(Egress::ElasticIp(_)));
    if needs_gateway && !all.iter().any(|other| other.zone == subnet.zone && other.kind != SubnetKind::Private) {
        let message =
            format!("the private subnet `{}` has no subnet in {} for its NAT gateway", subnet.name, subnet.zone);
        found.error(&subnet.origin, message, "add a Utility subnet in that zone, or set `egress`");
    }
}
