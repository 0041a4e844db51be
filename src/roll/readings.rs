//! From what AWS, the store and the API said to the world that `decide` works on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use jiff::Timestamp;

use super::limits::limits;
use super::scope::Scope;
use super::world::{
    self, Answer, Api, Group, JUST_WRITTEN, Machine, MemberId, MemberReport, Node, Problem, Report, Targets, World,
};
use crate::config::{Fault, Health, Order, Status};
use crate::fleet::{Fleet, Growth, Instance, Phase, TargetState};
use crate::model::{Cluster, Role};
use crate::validate::{Check, Failure};

/// The raw readings of one observation.
pub struct Readings<'a> {
    pub cluster: &'a Cluster,
    pub now: Timestamp,
    pub scope: &'a Scope,
    pub fleet: &'a Fleet,
    pub health: &'a [Health],
    /// By instance, as `statuses`.
    pub orders: &'a BTreeMap<String, Order>,
    pub statuses: &'a BTreeMap<String, Status>,
    /// By target group, then by instance.
    pub targets: HashMap<String, HashMap<String, TargetState>>,
    pub launch_failures: BTreeMap<String, String>,
    pub api: Api,
    pub nodes: BTreeMap<String, Node>,
    pub failures: Vec<Failure>,
}

pub fn report(health: &Health, now: Timestamp) -> Report {
    let members = health.members.iter().map(|member| MemberReport {
        cluster: member.cluster.name().to_owned(),
        failure: (!member.healthy).then(|| member.error.clone().unwrap_or_else(|| "it has no quorum".into())),
        leader: member.leader,
        unreachable_peers: member.unreachable_peers.clone(),
    });
    Report {
        machine: health.instance.clone(),
        stamp: health.time.as_nanosecond(),
        just_written: health.time.duration_until(now).unsigned_abs() <= JUST_WRITTEN,
        members: members.collect(),
    }
}

impl Readings<'_> {
    pub fn into_world(self) -> World {
        let instances = self.fleet.instances.iter().into_group_map_by(|instance| &instance.group);
        let built = self.fleet.groups.iter().map(|group| (group.role, &group.group));
        // A Master group that has vanished still counts towards quorum, and an instance may outlive its group.
        let masters = self.cluster.groups_of(Role::Master).map(|group| (group.role, &group.name));
        let names: BTreeSet<_> =
            built.chain(masters).chain(self.fleet.instances.iter().map(|i| (i.role, &i.group))).collect();
        let groups = names
            .into_iter()
            .map(|(role, name)| self.group(role, name, instances.get(name).map_or(&[], Vec::as_slice)));

        let live: BTreeSet<&String> = self.fleet.live().map(|instance| &instance.id).collect();
        let orphans = self.nodes.iter().filter(|(name, node)| node.is_marked() && !live.contains(name));
        let problems = self.failures.iter().filter(|failure| failure.check.holds_up_a_roll()).map(|failure| Problem {
            group: failure.group.clone(),
            machine: failure.machine.clone(),
            message: failure.message.clone(),
        });
        World {
            groups: groups.collect(),
            reports: self.health.iter().map(|health| report(health, self.now)).collect(),
            api: self.api.clone(),
            problems: problems.collect(),
            orphans: orphans.map(|(name, _)| name.clone()).collect(),
            workers_held: self.scope.workers_held,
        }
    }

    fn group(&self, role: Role, name: &str, instances: &[&Instance]) -> Group {
        let found = self.fleet.group(name);
        let desired = found.map_or(0, |found| found.desired);
        let added = instances.iter().filter(|i| i.growth == Growth::Granted && i.phase != Phase::Terminating).count();
        let settings = self.cluster.group(name).map(|group| group.rolling_update).unwrap_or_default();
        let members = self.cluster.etcd.clusters().iter().flat_map(|etcd| {
            let own = etcd.members.iter().filter(|member| member.group == name);
            own.map(|member| MemberId { cluster: etcd.kind.name().to_owned(), name: member.name.clone() })
        });
        let target_groups = found.map_or(&[][..], |found| &found.target_groups);
        Group {
            name: name.to_owned(),
            role,
            desired,
            limits: limits(role, settings, desired.saturating_sub(added)),
            load_balanced: found.is_some_and(|found| found.load_balanced),
            members: members.collect(),
            launch_failure: self.launch_failures.get(name).cloned(),
            machines: instances.iter().map(|instance| self.machine(instance, target_groups)).collect(),
        }
    }

    fn machine(&self, instance: &Instance, target_groups: &[String]) -> Machine {
        let groups: Vec<_> = target_groups.iter().filter_map(|arn| self.targets.get(arn)).collect();
        let states: Vec<Option<TargetState>> =
            groups.iter().map(|targets| targets.get(&instance.id).copied()).collect();
        let alone = |targets: &&HashMap<String, TargetState>| {
            targets.iter().filter(|(_, state)| **state == TargetState::Healthy).map(|(id, _)| id).eq([&instance.id])
        };
        let status = self.statuses.get(&instance.id);
        Machine {
            id: instance.id.clone(),
            method: self.scope.method(instance),
            order: self.orders.get(&instance.id).map(|found| order(found, status)),
            fault: status.and_then(Status::fatal_fault).map(Fault::in_full),
            phase: instance.phase,
            growth: instance.growth,
            outdated: self.scope.covers(instance),
            old_version: instance.version.is_some_and(|version| version < self.cluster.version),
            unready: self.unready(instance, &states),
            targets: targets(&states),
            last_target: instance.role == Role::ApiServer && groups.iter().any(alone),
            node: self.nodes.get(&instance.id).cloned(),
        }
    }

    /// A healthy target proves nothing of a machine, but an API server that is not one gets no requests.
    fn unready(&self, instance: &Instance, targets: &[Option<TargetState>]) -> Option<String> {
        let about = |problem: &str| Some(format!("{} ({}): {problem}", instance.id, instance.group));
        let own =
            |failure: &&Failure| failure.check == Check::Machine && failure.machine.as_ref() == Some(&instance.id);
        if let Some(failure) = self.failures.iter().find(own) {
            return Some(failure.message.clone());
        }
        if let Some(state) = instance.phase.not_running() {
            return about(&format!("the instance is {state}"));
        }
        let fatal = self.statuses.get(&instance.id).and_then(Status::fatal_fault);
        if let Some(fault) = fatal.filter(|_| self.api != Api::Observed) {
            return about(&fault.to_string());
        }
        if matches!(self.api, Api::Unreachable(_)) && instance.role.runs_kubelet() {
            return about("the API cannot say how its node is");
        }
        if !instance.role.serves_api() || instance.phase == Phase::Detached {
            return None;
        }
        if targets.iter().any(|state| !matches!(state, Some(TargetState::Healthy | TargetState::Unchecked))) {
            return about("its load balancer does not count it as healthy");
        }
        let current = || self.health.iter().filter(|health| self.fleet.live().any(|live| live.id == health.instance));
        let listed = |health: &Health| instance.address.is_some_and(|address| health.api_servers.contains(&address));
        if self.api == Api::Ignored && current().next().is_some() && !current().any(listed) {
            return about("no Master lists its API server");
        }
        None
    }
}

fn order(order: &Order, status: Option<&Status>) -> world::Order {
    let answer = status.and_then(|status| status.answer_to(order)).map(|change| Answer {
        stage: change.stage,
        step: change.step.clone(),
        stamp: change.time.as_nanosecond(),
        failure: change.failure.as_ref().map(Fault::in_full),
    });
    world::Order { may_switch: order.may_switch, answer }
}

fn targets(states: &[Option<TargetState>]) -> Targets {
    let registered = states.iter().flatten().filter(|&&state| state != TargetState::Draining).count();
    match registered {
        _ if states.is_empty() => Targets::None,
        0 if states.contains(&Some(TargetState::Draining)) => Targets::Draining,
        0 => Targets::Out,
        _ if registered == states.len() => Targets::Registered,
        _ => Targets::Partly,
    }
}
