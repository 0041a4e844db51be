//! Asks AWS, the store and the API for one observation.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use futures::future::try_join_all;
use itertools::Itertools;
use jiff::Timestamp;
use k8s_openapi::api::core::v1 as k8s;

use super::request::Roll;
use crate::aws::{fleet, members};
use crate::config::{Health, MemberOrder, Order, Status};
use crate::fleet::{Fleet, MemberVolume, TargetState};
use crate::kube::{self, nodes};
use crate::model::EtcdKind;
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
    pub member_order: Option<MemberOrder>,
    pub volumes: Option<Vec<MemberVolume>>,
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
            Some(observer) => {
                let (kubernetes, names) = tokio::join!(observer.kubernetes(), observer.names(roll.clients, roll.state));
                Some((observer, kubernetes, names?))
            }
            None => None,
        })
    };
    let state = roll.state;
    let ((fleet, targets, launch_failures), health, orders, member_order, statuses, kubernetes) =
        tokio::try_join!(aws, state.health(), state.orders(), state.member_order(), statuses.read(state), kubernetes)?;
    let member_order = member_order.map(|(order, _)| order);
    let volumes = match health.is_empty() || members_work(roll, &fleet, &health) {
        true => None,
        false => Some(members::volumes(roll.clients, roll.cluster_id).await?),
    };
    let mut readings = Readings {
        cluster: roll.cluster,
        now: Timestamp::now(),
        scope,
        fleet: &fleet,
        health: &health,
        orders: &orders,
        statuses: &statuses,
        member_order: member_order.as_ref(),
        volumes: volumes.as_deref(),
        targets,
        launch_failures,
        api: Api::Ignored,
        nodes: BTreeMap::new(),
        failures: Vec::new(),
    };
    if let Some((observer, kubernetes, names)) = kubernetes {
        let mut snapshot =
            observer.on_aws(roll.cluster, &fleet, &readings.launch_failures, (health.clone(), &statuses), kubernetes);
        snapshot.etcd.names = names;
        let nodes = match &snapshot.kubernetes {
            _ if validate::is_full(&snapshot, EtcdKind::Main) => Err(validate::fullness(EtcdKind::Main)),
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
    Ok(Observation { world, fleet, orders, statuses, member_order, volumes })
}

fn members_work(roll: &Roll<'_>, fleet: &Fleet, health: &[Health]) -> bool {
    let current = || health.iter().filter(|report| fleet.live().any(|instance| instance.id == report.instance));
    roll.cluster.etcd.members().all(|(cluster, member)| {
        let own = current().find(|report| report.group == member.group);
        own.and_then(|report| report.member(cluster)).is_some_and(|member| member.healthy)
    })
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
