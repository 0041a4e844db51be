//! From what AWS, the store and the API said to the world that `decide` works on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use jiff::Timestamp;

use super::limits::limits;
use super::scope::Scope;
use super::volumes::Volumes;
use super::world::{
    self, Answer, Api, Group, JUST_WRITTEN, Machine, MemberId, MemberReport, Method, Node, Problem, Report, Surge,
    Targets, World,
};
use crate::config::{Damage, Fault, Health, MemberOrder, Order, Status};
use crate::fleet::{Fleet, Growth, Instance, MemberVolume, Phase, TargetState};
use crate::model::{Cluster, EtcdKind, Role};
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
    pub member_order: Option<&'a MemberOrder>,
    /// `None` if they were not read, since no member is in trouble.
    pub volumes: Option<&'a [MemberVolume]>,
    /// By target group, then by instance.
    pub targets: HashMap<String, HashMap<String, TargetState>>,
    pub launch_failures: BTreeMap<String, String>,
    pub api: Api,
    pub nodes: BTreeMap<String, Node>,
    pub failures: Vec<Failure>,
}

pub fn report(health: &Health, status: Option<&Status>, now: Timestamp) -> Report {
    let members = health.members.iter().map(|member| MemberReport {
        cluster: member.cluster,
        failure: member.failure(),
        leader: member.leader,
        unreachable_peers: member.unreachable_peers.clone(),
        full: member.is_full(),
        awaits_data: member.detail.awaits_data,
        roster: member.detail.roster.clone(),
        need: member.need(status),
    });
    Report {
        machine: health.instance.clone(),
        stamp: health.time.as_nanosecond(),
        just_written: health.time.duration_until(now).unsigned_abs() <= JUST_WRITTEN,
        keeps_etcd: health.keeps_etcd,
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

        // One that its group holds is still being drained.
        let running = self.fleet.instances.iter().filter(|it| it.phase != Phase::Terminating || it.hold.is_some());
        let running: BTreeSet<&String> = running.map(|instance| &instance.id).collect();
        let orphans = self.nodes.iter().filter(|(name, node)| node.is_marked() && !running.contains(name));
        let problems = self.failures.iter().filter(|failure| failure.check.holds_up_a_roll()).map(|failure| Problem {
            group: failure.group.clone(),
            machine: failure.machine.clone(),
            message: failure.message.clone(),
        });
        World {
            groups: groups.collect(),
            reports: self
                .health
                .iter()
                .map(|health| report(health, self.statuses.get(&health.instance), self.now))
                .collect(),
            api: self.api.clone(),
            problems: problems.collect(),
            orphans: orphans.map(|(name, _)| name.clone()).collect(),
            workers_held: self.scope.workers_held,
            member_order: self.member_order.map(|order| {
                let own = self.health.iter().find(|health| health.instance == order.instance);
                let answer = own.and_then(|health| health.answer.clone()).filter(|answer| answer.order == order.id);
                world::MemberOrder { machine: order.instance.clone(), task: order.task.clone(), answer }
            }),
        }
    }

    fn volumes(&self) -> Option<Volumes<'_>> {
        Some(Volumes { cluster: self.cluster, fleet: self.fleet, statuses: self.statuses, found: self.volumes? })
    }

    fn is_departing(&self, role: Role, group: &str) -> bool {
        role == Role::Master && self.cluster.group(group).is_none() && !self.cluster.etcd.clusters().is_empty()
    }

    /// The spec's or, for a group that has left it, those of its last report.
    fn members(&self, group: &str) -> Vec<MemberId> {
        let wanted = self.cluster.etcd.members().filter(|(_, member)| member.group == group);
        let reports = self.health.iter().filter(|it| it.group == group && self.cluster.group(group).is_none());
        let reported = reports.flat_map(|health| &health.members).map(|member| (member.cluster, &member.member));
        let members = wanted.map(|(cluster, member)| (cluster, &member.name)).chain(reported);
        members.map(|(cluster, name)| MemberId { cluster, name: name.clone() }).collect()
    }

    /// A member that works has its volume, whatever a listing says.
    fn lacks_its_volume(&self, instance: &Instance) -> bool {
        let works = |it: &Health| it.instance == instance.id && it.members.iter().all(|member| member.healthy);
        self.scope.groups.contains(&instance.group)
            && !self.health.iter().any(works)
            && self.volumes().is_some_and(|volumes| volumes.need_another_machine_than(instance))
    }

    fn group(&self, role: Role, name: &str, instances: &[&Instance]) -> Group {
        let found = self.fleet.group(name);
        let desired = found.map_or(0, |found| found.desired);
        let added = instances.iter().filter(|i| i.growth == Growth::Granted && i.phase != Phase::Terminating).count();
        let settings = self.cluster.group(name).map(|group| group.rolling_update).unwrap_or_default();
        let departing = self.is_departing(role, name);
        let target_groups = found.map_or(&[][..], |found| &found.target_groups);
        Group {
            name: name.to_owned(),
            role,
            desired,
            surge: found.and_then(|found| {
                // The spec may have changed since an interrupted roll.
                let sizes = self.cluster.group(name)?.machines()?;
                let base = found.surge_base?.min(sizes.max_size as usize).max(sizes.min_size as usize);
                Some(Surge { base, min: found.min })
            }),
            limits: limits(role, settings, desired.saturating_sub(added)),
            load_balanced: found.is_some_and(|found| found.load_balanced),
            members: self.members(name),
            selected: if departing { self.scope.removes_masters } else { self.scope.groups.contains(name) },
            departing,
            lost_volume: self.volumes().is_some_and(|volumes| volumes.are_lost(name)),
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
        let lacks_volume = self.lacks_its_volume(instance);
        let departs = self.scope.removes_masters && self.is_departing(instance.role, &instance.group);
        let is_damaged =
            |cluster| matches!(status.and_then(|it| it.damage(cluster)), Some(Damage::Suspected | Damage::Data));
        Machine {
            id: instance.id.clone(),
            method: if lacks_volume { Method::Replace } else { self.scope.method(instance) },
            order: self.orders.get(&instance.id).map(|found| order(found, status)),
            fault: status.and_then(Status::fatal_fault).map(Fault::in_full),
            phase: instance.phase,
            hold: instance.hold,
            growth: instance.growth,
            outdated: self.scope.covers(instance) || lacks_volume || departs,
            damaged: EtcdKind::ALL.into_iter().any(is_damaged),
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
