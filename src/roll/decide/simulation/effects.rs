//! What each action does to the model, and the invariants that it must respect.

use super::cloud::{Cloud, Machine, index};
use crate::fleet::{Growth, Phase};
use crate::model::Role;
use crate::roll::decide::{Action, Memory};
use crate::roll::world::{Method, Targets};

/// No guard can know of a crash before etcd does, and the next report.
const UNREPORTED_SECONDS: u64 = super::etcd::UNNOTICED_SECONDS + 3;
pub const BUDGET: &str = "The disruption budget web needs 2 healthy pods";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    LostQuorum,
    LostTheOnlyCopy,
    NoBackup,
    UnsafeAdvice,
    SeatWithoutAMachine,
    TooManyUnavailable,
    TooMuchSurge,
    Undrained,
    StillATarget,
    UpToDateMachineRemoved,
    WorkersAheadOfApi,
    TaggedUnchanged,
    Endless,
}

impl Cloud {
    pub fn check(&self, action: &Action) -> Result<(), Violation> {
        let require = |holds: bool, violation| if holds { Ok(()) } else { Err(violation) };
        match action {
            Action::Begin(id) => require(self.may_disturb(&self.machines[index(id)]), Violation::TooManyUnavailable),
            Action::Order { machine, .. } => {
                let machine = &self.machines[index(machine)];
                require(machine.outdated, Violation::UpToDateMachineRemoved)?;
                require(machine.begun || self.may_disturb(machine), Violation::TooManyUnavailable)
            }
            Action::Finish(id) => require(self.machines[index(id)].agent.has_changed, Violation::TaggedUnchanged),
            Action::Detach(id) => require(
                self.may_surge(self.machines[index(id)].group, std::slice::from_ref(id)),
                Violation::TooMuchSurge,
            ),
            Action::Grow { machines, .. } => {
                require(self.may_surge(self.machines[index(&machines[0])].group, machines), Violation::TooMuchSurge)
            }
            Action::Terminate { machine, .. } => {
                let machine = &self.machines[index(machine)];
                require(machine.outdated, Violation::UpToDateMachineRemoved)?;
                require(machine.begun, Violation::TooManyUnavailable)?;
                require(self.spares_quorum(machine), Violation::LostQuorum)?;
                let (role, member) = (self.groups[machine.group].role, &self.groups[machine.group].member);
                require(role != Role::Master || self.backups > 0, Violation::NoBackup)?;
                require(!member.departs || member.seat.is_none(), Violation::SeatWithoutAMachine)?;
                require(self.is_drained(machine), Violation::Undrained)?;
                require(matches!(machine.targets, Targets::None | Targets::Out), Violation::StillATarget)
            }
            Action::RemoveGroup(name) => {
                let is_seated = self.groups.iter().any(|group| group.name == *name && group.member.seat.is_some());
                require(!is_seated, Violation::SeatWithoutAMachine)
            }
            Action::ReleaseWorkers => {
                let old_api = |machine: &Machine| self.groups[machine.group].role.serves_api() && machine.old_version;
                require(
                    !self.machines.iter().any(|machine| old_api(machine) && machine.gone_at > self.now),
                    Violation::WorkersAheadOfApi,
                )
            }
            _ => Ok(()),
        }
    }

    fn may_disturb(&self, machine: &Machine) -> bool {
        let serves = |machine: &Machine| {
            let cordoned = machine.node.as_ref().is_some_and(|node| node.cordoned);
            self.seems_ready(machine)
                && !machine.begun
                && !cordoned
                && matches!(machine.targets, Targets::None | Targets::Registered)
        };
        let group = &self.groups[machine.group];
        let serving = self.of(machine.group).filter(|(_, machine)| serves(machine)).count();
        let limits = if machine.method == Method::Replace { group.limits } else { group.limits.in_place() };
        !serves(machine) || serving + limits.unavailable > group.size
    }

    fn may_surge(&self, group: usize, more: &[String]) -> bool {
        let surged = |(at, machine): &(usize, &Machine)| {
            machine.phase == Phase::Detached || machine.growth != Growth::None || more.iter().any(|id| index(id) == *at)
        };
        self.of(group).filter(|(_, machine)| machine.is_live()).filter(surged).count()
            <= self.groups[group].limits.surge
    }

    /// Stricter than quorum itself: a working member goes only if every other one runs.
    pub fn spares_quorum(&self, machine: &Machine) -> bool {
        let just_crashed = |group| {
            self.of(group).any(|(_, other)| {
                other.is_live() && (other.lost_power_at..=other.lost_power_at + UNREPORTED_SECONDS).contains(&self.now)
            })
        };
        let votes = self.voters().any(|group| group == machine.group) && self.member_runs(machine.group);
        let contributes = votes && self.works(machine) && self.has_quorum();
        !contributes || self.voters().all(|group| self.member_runs(group) || just_crashed(group))
    }

    pub fn is_drained(&self, machine: &Machine) -> bool {
        let repairing =
            self.groups[machine.group].role == Role::Master && !(self.member_runs(machine.group) && self.has_quorum());
        let Some(node) = machine.node.as_ref().filter(|_| !self.cloud_only) else { return true };
        let stopped = node.pods.iter().all(|pod| pod.stops_at.is_some() && !self.works(machine));
        node.cordoned && stopped || repairing && !self.api_answers()
    }

    pub fn apply(&mut self, action: &Action, memory: &mut Memory) {
        match action {
            Action::Ask(_) | Action::Warn(_) => {}
            Action::BackUp => self.backups += 1,
            Action::OrderMember { machine, task } => self.order_member(machine, task),
            Action::RenewMemberOrder => self.renew_member_order(),
            Action::CloseMemberOrder => self.member_order = None,
            Action::RenewVolumes(name) => self.named(name).member.has_volume = true,
            Action::RemoveGroup(name) => {
                let group = self.named(name);
                (group.member.is_removed, group.desired, group.size, group.report) = (true, 0, 0, None);
            }
            Action::Taint(ids) => ids.iter().for_each(|id| self.mark(id, |node| node.tainted = true)),
            Action::Detach(id) => self.machines[index(id)].phase = Phase::Detached,
            Action::Grow { .. } => self.grow(action, 3),
            Action::Begin(id) | Action::Cordon(id) => {
                self.machines[index(id)].begun = true;
                self.mark(id, |node| node.cordoned = true);
            }
            Action::Unmark(id) => {
                self.mark(id, |node| (node.tainted, node.cordoned, node.called) = (false, false, false))
            }
            Action::Order { machine, may_switch } => {
                self.machines[index(machine)].begun = true;
                self.machines[index(machine)].agent.order(*may_switch, !memory.has_ordered(machine), self.now);
                self.mark(machine, |node| node.called = true);
            }
            Action::CallOff(id) => self.machines[index(id)].agent.order(false, false, self.now),
            Action::Finish(id) | Action::Reverted { machine: id, .. } | Action::Dismiss(id) => {
                let machine = &mut self.machines[index(id)];
                machine.agent.remove_order();
                machine.begun = false;
                if matches!(action, Action::Finish(_)) {
                    (machine.outdated, machine.old_version) = (false, false);
                }
            }
            Action::Evict { machine, pods } => {
                let found = self.machines[index(machine)].node.iter_mut().flat_map(|node| &mut node.pods);
                for pod in found.filter(|pod| pods.iter().any(|asked| asked.uid == pod.uid.to_string())) {
                    if pod.blocked_until > self.now {
                        memory.record_refusal(machine, &pod.uid.to_string(), BUDGET.into());
                    } else {
                        pod.stops_at = Some(self.now + self.rng.u64(..4));
                    }
                }
            }
            Action::Deregister(id) => {
                self.machines[index(id)].targets = Targets::Draining;
                self.machines[index(id)].out_at = self.now + self.rng.u64(..4);
            }
            Action::Register(id) => self.machines[index(id)].targets = Targets::Registered,
            Action::Terminate { machine, shrink } => {
                self.groups[self.machines[index(machine)].group].desired -= usize::from(*shrink);
                self.terminate(index(machine));
            }
            Action::DeleteNode(id) => self.machines[index(id)].node = None,
            Action::ReleaseWorkers => {
                self.workers_held = false;
                self.machines.iter_mut().for_each(|machine| machine.outdated |= machine.old_version);
            }
        }
    }

    /// A `Grow` is three calls, of which only the first `calls` are made.
    pub fn grow(&mut self, action: &Action, calls: u8) {
        let Action::Grow { machines, size, .. } = action else { return };
        for id in machines {
            let machine = &mut self.machines[index(id)];
            machine.growth = if calls == 3 { Growth::Granted } else { Growth::Requested(*size) };
            if calls >= 2 {
                self.groups[machine.group].desired = *size;
            }
        }
    }

    fn named(&mut self, name: &str) -> &mut super::cloud::Group {
        self.groups.iter_mut().find(|group| group.name == name).unwrap()
    }

    /// Whether the Master that a refusal advises to replace could go.
    pub fn is_safe_to_follow(&self, refusal: &str) -> bool {
        let advised =
            |group: &usize| refusal.contains(&format!("--force --instance-group {}`", self.groups[*group].name));
        let mut machines = self.masters().filter(advised).flat_map(|group| self.of(group));
        machines.all(|(_, machine)| self.spares_quorum(machine))
    }

    fn mark(&mut self, id: &str, change: impl Fn(&mut super::cloud::Node)) {
        let reachable = !self.cloud_only && self.api_answers();
        self.machines[index(id)].node.iter_mut().filter(|_| reachable).for_each(change);
    }
}
