//! The settings of the agent's tasks. A machine has those of the tasks that it runs.

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::model::{Cluster, Group, NetworkPlugin, PodNetworkAccess, Role};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LeaderSettings {
    pub pods: Vec<IpNet>,
    /// Whether the pod network is the built-in one.
    pub routes_pods: bool,
    pub pod_access: PodNetworkAccess,
}

impl LeaderSettings {
    /// `None` for all but Masters.
    pub fn new(cluster: &Cluster, group: &Group) -> Option<Self> {
        let network = &cluster.network;
        (group.role == Role::Master).then(|| Self {
            pods: network.pods.clone(),
            routes_pods: network.plugin == NetworkPlugin::Kubenet,
            pod_access: network.pod_access,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RouteSettings {
    pub pods: Vec<IpNet>,
    pub non_masquerade: Option<IpNet>,
    /// On AWS the routes are the VPC's.
    pub host_routes: bool,
}

impl RouteSettings {
    /// `None` for a machine that has no part in the built-in pod network.
    pub fn new(cluster: &Cluster, group: &Group) -> Option<Self> {
        let network = &cluster.network;
        (network.plugin == NetworkPlugin::Kubenet && network.reaches(group.role)).then(|| Self {
            pods: network.pods.clone(),
            non_masquerade: network.non_masquerade,
            host_routes: cluster.aws().is_none(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum GatewaySettings {
    /// On a worker, with the cluster's pod and Service ranges.
    Gateway { ranges: Vec<IpNet> },
    /// Beside an API server.
    Relay,
}

impl GatewaySettings {
    /// `None` for a machine that is neither end of a tunnel.
    pub fn new(cluster: &Cluster, group: &Group) -> Option<Self> {
        let network = &cluster.network;
        match (network.pod_access, group.role) {
            (PodNetworkAccess::Direct, _) | (_, Role::Bastion) => None,
            (_, Role::Master | Role::ApiServer) => Some(Self::Relay),
            (_, Role::Node) => Some(Self::Gateway { ranges: [&network.pods[..], &network.services].concat() }),
        }
    }
}
