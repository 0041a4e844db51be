//! What no single group's files can show: that the groups agree with each other and with the cluster.

use itertools::Itertools;

use super::components::{api_port, control_plane_of};
use crate::catalog;
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, Group, Patch, PatchTarget, Role};

pub fn check(cluster: &Cluster, found: &mut Diagnostics) {
    for patch in cluster.patches.iter().chain(groups_patches(cluster)) {
        let absence = match patch.target {
            PatchTarget::Etcd if cluster.etcd.clusters().is_empty() => "etcd is external",
            PatchTarget::CoreDnsDeployment if !cluster.addons.installs(catalog::COREDNS) => "CoreDNS is switched off",
            _ => continue,
        };
        found.error(&patch.origin, format!("{absence}, so there is nothing to patch"), "remove the patch");
    }
    check_ports(cluster, found);
    check_endpoint(cluster, found);
}

fn groups_patches(cluster: &Cluster) -> impl Iterator<Item = &Patch> {
    cluster.groups.iter().flat_map(|group| &group.patches)
}

/// Only a group's own patch can set it apart from the others.
fn check_ports(cluster: &Cluster, found: &mut Diagnostics) {
    let first_patch = |target| groups_patches(cluster).find(|patch| patch.target == target);
    if let Some(patch) = first_patch(PatchTarget::ApiServer) {
        let servers = cluster.groups.iter().filter(|group| group.role.serves_api());
        let ports: Vec<u16> = servers.map(|group| control_plane_of(cluster, group).api.port).unique().collect();
        if ports.len() > 1 {
            let message = format!(
                "API servers listen on ports {}, but the kubernetes Service has one",
                ports.iter().join(" and ")
            );
            found.error(&patch.origin, message, "set --secure-port once, on the Cluster");
        }
    }
    if let Some(patch) = first_patch(PatchTarget::Etcd)
        && !cluster.groups_of(Role::Master).map(|group| control_plane_of(cluster, group).etcd_members).all_equal()
    {
        let message =
            "the Master groups' etcd members disagree on --initial-cluster, so they would not form one cluster";
        found.error(&patch.origin, message, "set peer URLs once, on the Cluster");
    }
}

/// A proxy of the user's may listen there, so this is only a warning.
fn check_endpoint(cluster: &Cluster, found: &mut Diagnostics) {
    let endpoint = cluster.api_endpoint();
    let mut servers = cluster.groups.iter().filter(|group| group.role.serves_api()).flat_map(Group::hosts);
    let Some(host) = servers.find(|host| endpoint.host.parse() == Ok(host.node.address)) else { return };
    let port = api_port(cluster);
    if port != endpoint.port {
        let message =
            format!("nodes will dial {}, but the API server on {} has port {port}", endpoint.url(), host.node.name);
        found.warning(&cluster.origin, message, "put that port in controlPlaneEndpoint");
    }
}
