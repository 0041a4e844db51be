//! Asks AWS, the store and the API for one observation.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use futures::future::try_join_all;
use itertools::Itertools;
use jiff::Timestamp;
use k8s_openapi::api::core::v1 as k8s;

use super::request::Roll;
use crate::aws::fleet;
use crate::config::{Order, Status};
use crate::fleet::{Fleet, TargetState};
use crate::kube::{self, nodes};
use crate::objects;
use crate::ops::Observer;
use crate::roll::world::{Api, Node, World};
use crate::roll::{Readings, Scope};
use crate::state::StatusCache;
use crate::validate;

pub struct Observation {
    pub world: World,
    pub fleet: Fleet,
    /// By instance, as `statuses`.
    pub orders: BTreeMap<String, Order>,
    pub statuses: BTreeMap<String, Status>,
}

pub async fn observe(
    roll: &Roll<'_>,
    scope: &Scope,
    observer: Option<&Observer>,
    statuses: &StatusCache,
) -> Result<Observation> {
    let aws = async {
        let mut fleet = fleet::observe_machines(roll.clients, roll.cluster_id).await?;
        scope.correct(&mut fleet);
        let (targets, launch_failures) =
            tokio::try_join!(read_targets(roll, &fleet), fleet::launch_failures(roll.clients, &fleet))?;
        anyhow::Ok((fleet, targets, launch_failures))
    };
    let kubernetes = async {
        Ok(match observer {
            Some(observer) => Some((observer, observer.kubernetes().await)),
            None => None,
        })
    };
    let ((fleet, targets, launch_failures), health, orders, statuses, kubernetes) =
        tokio::try_join!(aws, roll.state.health(), roll.state.orders(), statuses.read(roll.state), kubernetes)?;
    let mut readings = Readings {
        cluster: roll.cluster,
        now: Timestamp::now(),
        scope,
        fleet: &fleet,
        health: &health,
        orders: &orders,
        statuses: &statuses,
        targets,
        launch_failures,
        api: Api::Ignored,
        nodes: BTreeMap::new(),
        failures: Vec::new(),
    };
    if let Some((observer, kubernetes)) = kubernetes {
        let snapshot =
            observer.on_aws(roll.cluster, &fleet, &readings.launch_failures, (health.clone(), &statuses), kubernetes);
        let nodes = match &snapshot.kubernetes {
            Ok(kubernetes) => {
                read_nodes(&observer.client, &kubernetes.nodes).await.map_err(|error| format!("{error:#}"))
            }
            Err(cause) => Err(cause.clone()),
        };
        match nodes {
            Ok(nodes) => {
                (readings.api, readings.nodes, readings.failures) =
                    (Api::Observed, nodes, validate::judge(&snapshot).failures)
            }
            Err(cause) => readings.api = Api::Unreachable(cause),
        }
    }
    let world = readings.into_world();
    Ok(Observation { world, fleet, orders, statuses })
}

async fn read_targets(roll: &Roll<'_>, fleet: &Fleet) -> Result<HashMap<String, HashMap<String, TargetState>>> {
    let arns = fleet.groups.iter().flat_map(|group| &group.target_groups).unique();
    let reads = arns.map(async |arn| anyhow::Ok((arn.clone(), fleet::target_states(roll.clients, arn).await?)));
    Ok(try_join_all(reads).await?.into_iter().collect())
}

async fn read_nodes(client: &kube::Client, found: &BTreeMap<String, k8s::Node>) -> Result<BTreeMap<String, Node>> {
    let reads = found.iter().map(async |(name, node)| {
        let cordoned_by_roll = nodes::is_departing(node);
        let pods = if cordoned_by_roll { Some(client.pods_to_move(name).await?) } else { None };
        let node = Node {
            ready: objects::is_ready(node),
            tainted: nodes::is_tainted(node),
            cordoned: objects::is_cordoned(node),
            cordoned_by_roll,
            called: nodes::is_called(node),
            pods,
        };
        anyhow::Ok((name.clone(), node))
    });
    Ok(try_join_all(reads).await?.into_iter().collect())
}
