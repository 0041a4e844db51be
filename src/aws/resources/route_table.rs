use std::collections::BTreeMap;

use anyhow::Result;
use aws_sdk_ec2::types::{self, ResourceType, RouteOrigin};
use ipnet::IpNet;

use super::ec2::{filter, owned, tagged};
use super::managed::{Managed, new_id};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::RouteTable;
use crate::plan::{Found, Link};

/// A route's destination and target, unless it is somebody else's to keep.
fn own_route(route: &types::Route, pods: &[IpNet]) -> Option<(String, Link)> {
    let destination = route.destination_cidr_block()?;
    let gateway = route.gateway_id();
    let automatic =
        matches!(route.origin(), Some(RouteOrigin::CreateRouteTable | RouteOrigin::EnableVgwRoutePropagation))
            || gateway.is_some_and(|gateway| gateway == "local" || gateway.starts_with("vpce-"));
    let to_pods = destination.parse::<IpNet>().is_ok_and(|range| pods.iter().any(|pods| pods.contains(&range)));
    let target = gateway
        .or(route.nat_gateway_id())
        .or(route.transit_gateway_id())
        .or(route.vpc_peering_connection_id())
        .or(route.instance_id())
        .or(route.network_interface_id());
    (!automatic && !to_pods).then(|| (destination.into(), Link::id(target.unwrap_or("nothing"))))
}

/// Sets the parameter that goes with the target's kind.
macro_rules! via {
    ($request:expr, $target:expr) => {
        match $target.split('-').next() {
            Some("nat") => $request.nat_gateway_id($target),
            Some("tgw") => $request.transit_gateway_id($target),
            Some("pcx") => $request.vpc_peering_connection_id($target),
            Some("eni") => $request.network_interface_id($target),
            Some("i") => $request.instance_id($target),
            _ => $request.gateway_id($target),
        }
    };
}

impl Managed for RouteTable {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let pods = &observer.built.pods;
        let claim = |table: &types::RouteTable| {
            let routes = table.routes().iter().filter_map(|route| own_route(route, pods)).collect();
            observer.claim(
                table.route_table_id(),
                tag_map!(table.tags()),
                Self { vpc: Link::id(table.vpc_id()?), routes },
            )
        };
        let tables = all!(observer.aws.ec2.describe_route_tables().filters(owned(observer)), "route tables")?;
        Ok(tables.iter().filter_map(claim).collect())
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.ec2.create_route_table().vpc_id(step.id(&self.vpc)?).client_token(step.token());
        let made = once!(request.tag_specifications(tagged(ResourceType::RouteTable, step)))?;
        let id = new_id(made.route_table().and_then(types::RouteTable::route_table_id))?;
        Ok((id, Self { routes: BTreeMap::new(), ..self.clone() }))
    }

    async fn update(&self, old: &Self, id: &str, step: &Step<'_>) -> Result<()> {
        let ec2 = &step.aws.ec2;
        for (destination, target) in &self.routes {
            let target = &step.id(target)?;
            match step.optional_id(old.routes.get(destination))? {
                Some(current) if current == *target => {}
                Some(_) => {
                    repeat!(via!(ec2.replace_route().route_table_id(id).destination_cidr_block(destination), target))?;
                }
                None => repeat!(
                    via!(ec2.create_route().route_table_id(id).destination_cidr_block(destination), target),
                    "RouteAlreadyExists"
                )?,
            }
        }
        for destination in old.routes.keys().filter(|destination| !self.routes.contains_key(*destination)) {
            remove!(ec2.delete_route().route_table_id(id).destination_cidr_block(destination))?;
        }
        Ok(())
    }

    /// By now the cluster's subnets are gone or routed elsewhere, but AWS may still list their associations.
    async fn delete(&self, id: &str, step: &Step<'_>) -> Result<()> {
        let ec2 = &step.aws.ec2;
        let reader = &step.reader.ec2;
        let tables = all!(reader.describe_route_tables().filters(filter("route-table-id", [id])), "route tables")?;
        for association in tables.iter().flat_map(types::RouteTable::associations) {
            let Some(subnet) = association.subnet_id() else { continue };
            // Another's subnet keeps its routes, and the table then cannot go.
            if all!(reader.describe_subnets().filters(filter("subnet-id", [subnet])), "subnets")?.is_empty() {
                let association = association.route_table_association_id().map(Into::into);
                remove!(ec2.disassociate_route_table().set_association_id(association))?;
            }
        }
        remove!(ec2.delete_route_table().route_table_id(id))
    }
}
