//! A model of etcd's membership, and of the agents that change it. Unlike etcd, it refuses no change that is unsafe.

use jiff::Timestamp;

use super::cloud::{Cloud, id, index};
use super::effects::Violation;
use crate::config::{Fault, Health, MemberAnswer, MemberDetail, MemberHealth, MemberTask, Order, Seat, Status};
use crate::model::EtcdKind;
use crate::roll::world::MemberOrder;

/// From the observation that a permit rests on to the agent's use of it.
const PERMIT_DELAY: u64 = 20;
/// etcd's read timeout on a peer's stream.
pub const UNNOTICED_SECONDS: u64 = 5;

#[derive(Clone)]
pub struct Member {
    /// Its id, and whether it is a learner.
    pub seat: Option<(usize, bool)>,
    pub has_data: bool,
    /// While it lacks its data, etcd runs and exits on what is left.
    pub is_damaged: bool,
    pub has_volume: bool,
    pub departs: bool,
    pub is_removed: bool,
}

pub struct Stored {
    id: String,
    machine: usize,
    task: MemberTask,
    written: u64,
    /// When the agent takes its next step, once it has begun.
    next_step: Option<u64>,
    outcome: Option<Result<(), String>>,
}

impl Member {
    pub fn voter(id: usize) -> Self {
        Self {
            seat: Some((id, false)),
            has_data: true,
            is_damaged: false,
            has_volume: true,
            departs: false,
            is_removed: false,
        }
    }

    pub fn status(&self) -> Option<Status> {
        let summary = "exits: panic: failed to open database".into();
        let fault = Fault { program: "etcd".into(), summary, lines: Vec::new(), permanent: true };
        (self.is_damaged && !self.has_data).then(|| Status { faults: vec![fault], ..Status::default() })
    }

    pub fn votes(&self) -> bool {
        matches!(self.seat, Some((_, false)))
    }
}

impl Cloud {
    pub fn health(&self, machine: usize) -> Health {
        let (group, is_cut_off) = (self.machines[machine].group, self.machines[machine].cut_off);
        let (member, sees_quorum) = (&self.groups[group].member, self.has_quorum() && !is_cut_off);
        let healthy = sees_quorum && member.votes() && self.member_runs(group);
        let peers = self.masters().filter(|&peer| peer != group && self.groups[peer].member.seat.is_some());
        let seat = |group: usize| {
            let (id, learner) = self.groups[group].member.seat?;
            Some(Seat { id: id.to_string(), name: group.to_string(), learner })
        };
        let own = MemberHealth {
            cluster: EtcdKind::Main,
            member: group.to_string(),
            healthy,
            leader: healthy && self.leader == group,
            error: None,
            unreachable_peers: peers
                .filter(|&it| is_cut_off || !(self.member_runs(it) || healthy && self.has_just_gone_silent(it)))
                .map(|it| it.to_string())
                .collect(),
            detail: MemberDetail {
                roster: (sees_quorum && self.agents_report).then(|| self.masters().filter_map(seat).collect()),
                awaits_data: !member.has_data && !member.is_damaged,
                ..MemberDetail::default()
            },
        };
        let order = self.member_order.as_ref().filter(|order| order.machine == machine && order.next_step.is_some());
        Health {
            instance: id(machine),
            group: self.groups[group].name.clone(),
            time: Timestamp::from_second(self.now.cast_signed()).unwrap(),
            members: vec![own],
            api_servers: Vec::new(),
            keeps_etcd: self.agents_report,
            answer: order.map(|it| MemberAnswer {
                order: it.id.clone(),
                step: "at work".into(),
                outcome: it.outcome.clone(),
            }),
        }
    }

    fn has_just_gone_silent(&self, group: usize) -> bool {
        let is_recent =
            |lost_power_at| (self.now.saturating_sub(UNNOTICED_SECONDS)..=self.now).contains(&lost_power_at);
        self.of(group).any(|(_, machine)| machine.is_live() && is_recent(machine.lost_power_at))
    }

    pub fn observe_member_order(&self) -> Option<MemberOrder> {
        let order = self.member_order.as_ref()?;
        let report = self.groups[self.machines[order.machine].group].report.as_ref();
        let answer = report.and_then(|report| report.health.answer.clone()).filter(|answer| answer.order == order.id);
        Some(MemberOrder { machine: id(order.machine), task: order.task.clone(), answer })
    }

    pub fn order_member(&mut self, machine: &str, task: &MemberTask) {
        let (id, machine, task) = (self.rng.u64(..).to_string(), index(machine), task.clone());
        self.member_order = Some(Stored { id, machine, task, written: self.now, next_step: None, outcome: None });
    }

    pub fn renew_member_order(&mut self) {
        self.member_order.iter_mut().for_each(|order| order.written = self.now);
    }

    pub fn advance_member_order(&mut self) {
        let Some(mut order) = self.member_order.take() else { return };
        let is_permitted = self.now < order.written + Order::PERMIT_LIFETIME.as_secs();
        if order.outcome.is_none() && self.is_on(&self.machines[order.machine]) {
            match order.next_step {
                None if is_permitted => order.next_step = Some(self.now + self.rng.u64(1..6)),
                Some(due) if self.now >= due + 45 => order.outcome = Some(Err("an etcd member is away".into())),
                Some(due) if self.now >= due && self.has_quorum() && self.step(&order, is_permitted) => {
                    order.outcome = self.is_carried_out(&order).then_some(Ok(()));
                    order.next_step = Some(self.now + self.rng.u64(1..20));
                }
                _ => {}
            }
        }
        self.member_order = Some(order);
    }

    fn is_carried_out(&self, order: &Stored) -> bool {
        let member = &self.groups[self.machines[order.machine].group].member;
        !matches!(order.task, MemberTask::Join { .. }) || member.votes() && member.has_data
    }

    /// Says whether it could take one.
    fn step(&mut self, order: &Stored, is_permitted: bool) -> bool {
        let group = self.machines[order.machine].group;
        let has_learner = self.masters().any(|other| matches!(self.groups[other].member.seat, Some((_, true))));
        let (new_id, member) = (self.rng.usize(1000..), &mut self.groups[group].member);
        match (&order.task, member.seat) {
            (MemberTask::Join { .. }, Some((_, true))) if !member.has_data => member.has_data = true,
            (MemberTask::Join { .. }, Some((id, _))) if member.has_data => member.seat = Some((id, false)),
            _ if !is_permitted => return false,
            (MemberTask::Join { .. }, None) if !has_learner => {
                (member.seat, member.has_data) = (Some((new_id, true)), false);
            }
            (MemberTask::Join { .. }, _) => return false,
            (MemberTask::Leave, _) => {
                self.unseat(group, order.written);
                self.groups[group].member.has_data = false;
            }
            (MemberTask::Remove { seat, .. }, _) => {
                let holds = |&it: &usize| self.groups[it].member.seat.is_some_and(|(id, _)| id.to_string() == *seat);
                self.masters().find(holds).into_iter().for_each(|holder| self.unseat(holder, order.written));
            }
        }
        true
    }

    /// A permit cannot know of a crash that came after it, or just before.
    fn unseat(&mut self, group: usize, permitted: u64) {
        let worked = self.groups[group].member.votes() && self.member_runs(group);
        self.groups[group].member.seat = None;
        let is_excused = |other: usize| {
            self.of(other)
                .any(|(_, it)| (permitted.saturating_sub(PERMIT_DELAY)..=self.now).contains(&it.lost_power_at))
        };
        let violation = if !self.voters().any(|other| self.groups[other].member.has_data) {
            Some(Violation::LostTheOnlyCopy)
        } else if self.backups == 0 {
            Some(Violation::NoBackup)
        } else {
            let is_risky = worked && self.voters().any(|other| !self.member_runs(other) && !is_excused(other));
            is_risky.then_some(Violation::LostQuorum)
        };
        self.violation = self.violation.or(violation);
    }
}
