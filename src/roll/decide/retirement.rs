//! The way out of a Master group that has left the spec: drain, leave etcd, terminate, delete.
//!
//! The member leaves while it still runs, since of two members neither can stop first.

use super::departure::Need;
use super::gate::Purpose;
use super::step::{Action, Reason, Step, Wait};
use super::{Decision, Goal};
use crate::config::{MemberTask, Seat};
use crate::model::Role;
use crate::roll::world::{Group, Machine, MemberId};

/// A member's seat, and a machine that can remove it.
type Seated<'a> = (&'a MemberId, &'a Seat, &'a Machine);

impl<'a> Decision<'a> {
    /// Those whose votes are gone or of no use. They would only hold up the rest.
    pub(super) fn retire_lost_masters(&mut self) -> Option<Step> {
        let is_lost = |group: &&Group| self.seats(group).is_some_and(|seats| !self.has_a_say(&seats));
        let group = self.departing().find(is_lost).filter(|_| self.strays().is_empty())?;
        Some(self.retire(group))
    }

    /// `None` when none is left.
    pub(super) fn retire_masters(&mut self) -> Option<Step> {
        let standing = |group: &&Group| {
            let has_begun = group.live().any(|it| it.interrupted() || self.memory.departures.contains_key(&it.id));
            (!has_begun, self.memory.evidence.standing(self.world, group, self.now))
        };
        let group = self.departing().min_by_key(standing)?;
        Some(self.retire(group))
    }

    fn departing(&self) -> impl Iterator<Item = &'a Group> {
        let is_due = |group: &&Group| !self.memory.has_done(&Action::RemoveGroup(group.name.clone()));
        let selected = |group: &&Group| group.departing && group.selected && self.options.goal == Goal::Replace;
        self.world.groups.iter().filter(selected).filter(is_due)
    }

    /// `None` while no Master can list them.
    fn seats(&self, group: &'a Group) -> Option<Vec<Seated<'a>>> {
        let mut seated = Vec::new();
        for member in &group.members {
            let (by, seats) = self.roster(member.cluster, Some(group))?;
            let by = self.roster(member.cluster, None).map_or(by, |(other, _)| other);
            seated.extend(seats.iter().find(|seat| seat.name == member.name).map(|seat| (member, seat, by)));
        }
        Some(seated)
    }

    fn has_a_say(&self, seats: &[Seated<'_>]) -> bool {
        seats.iter().any(|(member, seat, _)| !seat.learner && !self.memory.evidence.is_down(member, self.now))
    }

    fn retire(&mut self, group: &'a Group) -> Step {
        let deed = format!("remove {}", group.name);
        let wait = |reason, detail: String| Wait::new(reason, &group.name, None, detail);
        let Some(seats) = self.seats(group) else {
            return self.await_quorum(&deed, vec![wait(Reason::Quorum, "no Master can list etcd's members".into())]);
        };
        let has_a_say = self.has_a_say(&seats);
        let mut objections = if has_a_say { self.objections(group) } else { Vec::new() };
        objections.extend(self.strays().iter().map(|(cluster, _, seat)| {
            wait(Reason::Quorum, format!("etcd member {} of {cluster} belongs to no group", seat.name))
        }));
        if !objections.is_empty() {
            return self.await_quorum(&deed, objections);
        }
        self.memory.last_quorum_progress = self.now;
        let machine = group.live().next();
        if let Some(step) = machine.and_then(|machine| self.clear(group, machine, has_a_say)) {
            return step;
        }
        match (seats.first(), machine) {
            (Some(_), Some(machine)) if has_a_say && self.keeper(group).is_some() => {
                self.order_member(machine, MemberTask::Leave)
            }
            (Some((member, seat, by)), _) => self.remove(by, member.cluster, seat),
            (None, Some(machine)) => Step::act(self.terminate(group, machine).actions),
            // Its agent would write its report again.
            (None, None) if !group.machines.is_empty() && !self.overdue(self.options.validation_timeout) => {
                Step::wait(vec![wait(Reason::Member, format!("{} is shutting down", group.machines[0].id))])
            }
            (None, None) => Step::act(vec![Action::RemoveGroup(group.name.clone())]),
        }
    }

    /// `None` once the machine has no pods and gets no traffic.
    fn clear(&mut self, group: &Group, machine: &Machine, has_a_say: bool) -> Option<Step> {
        let Some(mut departure) = self.memory.departures.remove(&machine.id) else {
            let masters = self.groups(Role::Master);
            let held = if has_a_say && !machine.interrupted() { self.gate(&masters, Purpose::Proceed) } else { None };
            let begin = || Some(Step::act(vec![Action::Begin(machine.id.clone())]));
            return held.or_else(|| self.consent(machine)).or_else(|| self.back_up()).or_else(begin);
        };
        let need = self.vacate(group, machine, &mut departure);
        self.memory.departures.insert(machine.id.clone(), departure);
        match need {
            Ok(need) => need.map(|Need { actions, wait }| {
                let wait = wait.map(|(reason, detail)| Wait::new(reason, &group.name, Some(&machine.id), detail));
                Step::Continue { actions, waits: wait.into_iter().collect() }
            }),
            Err(cause) => Some(Step::Stop(cause)),
        }
    }
}
