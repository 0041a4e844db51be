//! What a roll would observe of the model.

use super::agent::BAD_FLAG;
use super::cloud::{Cloud, Machine, NEVER, Node, Report, id};
use crate::config::{Fault, Status};
use crate::fleet::Phase;
use crate::model::{EtcdKind, Role};
use crate::roll::readings;
use crate::roll::world::{self, Api, Load, MemberId, Problem, Surge, World};

pub const LAUNCH_FAILURE: &str = "AWS says: no capacity in the zone";

impl Cloud {
    pub fn observe(&self) -> World {
        let api = match (self.cloud_only, self.api_answers()) {
            (true, _) => Api::Ignored,
            (false, true) => Api::Observed,
            (false, false) => Api::Unreachable("cannot reach the API".into()),
        };
        let exists = |&group: &usize| !self.groups[group].member.is_removed;
        let groups: Vec<world::Group> =
            (0..self.groups.len()).filter(exists).map(|group| self.observe_group(group, &api)).collect();
        let marked =
            |machine: &Machine| machine.node.as_ref().is_some_and(|node| node.tainted || node.cordoned || node.called);
        let orphans = self
            .machines
            .iter()
            .enumerate()
            .filter(|(_, machine)| !machine.is_live() && machine.hold.is_none() && marked(machine));
        World {
            problems: groups.iter().filter(|_| api == Api::Observed).flat_map(problems).collect(),
            orphans: orphans.filter(|_| api == Api::Observed).map(|(index, _)| id(index)).collect(),
            reports: self
                .groups
                .iter()
                .filter_map(|group| Some(report(group.report.as_ref()?, group.member.status().as_ref(), self.now)))
                .collect(),
            workers_held: self.workers_held,
            member_order: self.observe_member_order(),
            groups,
            api,
        }
    }

    fn observe_group(&self, index: usize, api: &Api) -> world::Group {
        let group = &self.groups[index];
        let member =
            (group.role == Role::Master).then(|| MemberId { cluster: EtcdKind::Main, name: index.to_string() });
        world::Group {
            name: group.name.clone(),
            role: group.role,
            desired: group.desired,
            surge: (group.surge_base.map(|base| base.clamp(*group.sizes.start(), *group.sizes.end())))
                .map(|base| Surge { base, min: group.min }),
            limits: group.limits,
            load_balanced: group.balanced,
            members: member.into_iter().collect(),
            selected: true,
            departing: group.member.departs,
            lost_volume: !group.member.has_volume,
            launch_failure: (group.launches_fail_until > self.now).then(|| LAUNCH_FAILURE.into()),
            machines: self.of(index).map(|(index, machine)| self.observe_machine(index, machine, api)).collect(),
        }
    }

    fn observe_machine(&self, index: usize, machine: &Machine, api: &Api) -> world::Machine {
        let blind = matches!(api, Api::Unreachable(_)) && self.groups[machine.group].role.runs_kubelet();
        let damage = self.groups[machine.group].member.status().and_then(|it| it.fatal_fault().map(Fault::in_full));
        world::Machine {
            id: id(index),
            phase: machine.phase,
            hold: machine.hold,
            growth: machine.growth,
            outdated: machine.outdated,
            method: machine.method,
            damaged: damage.is_some(),
            order: machine.agent.observe(),
            fault: (machine.boots_at == NEVER && self.agents_report).then(|| BAD_FLAG.into()).or(damage),
            old_version: machine.old_version,
            unready: (blind || !self.seems_ready(machine)).then(|| format!("{} is not ready", id(index))),
            targets: machine.targets,
            last_target: false,
            node: machine
                .node
                .as_ref()
                .filter(|_| *api == Api::Observed)
                .map(|found| node(found, self.works(machine), self.now)),
        }
    }

    /// Without Kubernetes, a worker is ready once AWS has it in service.
    pub fn seems_ready(&self, machine: &Machine) -> bool {
        let role = self.groups[machine.group].role;
        let in_service = matches!(machine.phase, Phase::InService | Phase::Detached);
        let has_data = role != Role::Master || self.groups[machine.group].member.has_data;
        in_service
            && has_data
            && (self.works(machine) || role == Role::Bastion || self.cloud_only && role == Role::Node)
    }
}

fn node(node: &Node, ready: bool, now: u64) -> world::Node {
    let pods = node.pods.iter().map(|pod| world::Pod {
        namespace: "shop".into(),
        name: format!("web-{}", pod.uid),
        uid: pod.uid.to_string(),
        terminating: pod.stops_at.is_some(),
        tolerates_cordon: false,
        replicas: None,
    });
    let cordoned = node.cordoned;
    world::Node {
        ready,
        tainted: node.tainted,
        called: node.called,
        cordoned,
        cordoned_by_roll: cordoned,
        load: cordoned.then(|| Load {
            pods: pods.collect(),
            volumes: Vec::from_iter((node.detached_at > now).then(|| "vol-1".into())),
            services: Vec::from_iter((node.unbalanced_at > now).then(|| "shop/web".into())),
        }),
    }
}

fn report(report: &Report, status: Option<&Status>, now: u64) -> world::Report {
    // Every other Master has a wrong clock.
    let just_written = report.machine.is_multiple_of(2) && now <= report.time + world::JUST_WRITTEN.as_secs();
    world::Report { just_written, ..readings::report(&report.health, status, report.health.time) }
}

fn problems(group: &world::Group) -> impl Iterator<Item = Problem> {
    group.live().filter_map(|machine| {
        Some(Problem {
            message: machine.unready.clone()?,
            group: Some(group.name.clone()),
            machine: Some(machine.id.clone()),
        })
    })
}
