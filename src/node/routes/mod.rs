//! A machine's part of the built-in pod network: masquerade and, without a cloud, routes to the other hosts' pods.

mod masquerade;
mod table;

use std::time::Duration;

use anyhow::{Context, Result};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::cluster::complaints::Complaints;
use super::cluster::directory::{self, Latest};
use super::system::{self, QUICK};
use crate::model::{Cluster, Group, NetworkPlugin, Node};
use crate::render::addons::has_pod_network;

/// How soon rules and routes come back after something else, such as a firewall's reload, has removed them.
const REPAIR_EVERY: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pods: Vec<IpNet>,
    non_masquerade: Option<IpNet>,
    /// On AWS the routes are the VPC's.
    host_routes: bool,
}

impl Settings {
    /// `None` for a machine that has no part in the built-in pod network.
    pub fn new(cluster: &Cluster, group: &Group) -> Option<Self> {
        let network = &cluster.network;
        (network.plugin == NetworkPlugin::Kubenet && has_pod_network(network.pod_access, group.role)).then(|| Self {
            pods: network.pods.clone(),
            non_masquerade: network.non_masquerade,
            host_routes: cluster.aws().is_none(),
        })
    }
}

pub async fn run(settings: Settings, node: &Node) -> Result<()> {
    let rules = keep_masquerade(&settings);
    if !settings.host_routes {
        return rules.await;
    }
    let (latest, follow) = directory::follow();
    tokio::try_join!(rules, follow, keep_routes(node, latest)).map(drop)
}

async fn keep_masquerade(settings: &Settings) -> Result<()> {
    let script = masquerade::script(&settings.pods, settings.non_masquerade);
    let mut complaints = Complaints::default();
    loop {
        complaints.note(system::run("nft", &[&script], QUICK).await);
        sleep(REPAIR_EVERY).await;
    }
}

async fn keep_routes(node: &Node, mut latest: Latest) -> Result<()> {
    let mut complaints = Complaints::default();
    loop {
        let directory = latest.borrow_and_update().clone();
        if let Some(directory) = directory {
            let result = table::converge(node, &directory).await;
            complaints.note(result.context("cannot route to other hosts' pods (hosts must share one network)"));
        }
        if let Ok(changed) = timeout(REPAIR_EVERY, latest.changed()).await {
            changed?;
        }
    }
}
