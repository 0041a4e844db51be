//! Validation before each batch and after the last: what must hold, and how long to wait for it.

use std::time::Duration;

use super::step::{self, Reason, Step, Wait};
use super::{Decision, Goal, span};
use crate::fleet::{Phase, shortage};
use crate::model::Role;
use crate::roll::world::{Api, Group, Machine, Problem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Go on to disturb working machines, or finish.
    Proceed,
    /// Replace a broken machine. What the replacement may cure does not count against it.
    Repair,
}

impl Decision<'_> {
    /// `None` lets the roll through. The first of `groups` is the one in hand.
    pub(super) fn gate(&mut self, groups: &[&Group], purpose: Purpose) -> Option<Step> {
        self.gate_with(groups, purpose, Vec::new())
    }

    fn gate_with(&mut self, groups: &[&Group], purpose: Purpose, known: Vec<Wait>) -> Option<Step> {
        let first = groups.first()?;
        if self.options.goal == Goal::Retire {
            return None;
        }
        if let Some(pause) = self.pause(first) {
            return Some(pause);
        }
        let mut waits = known;
        for group in groups {
            waits.extend(shortfalls(group, purpose));
        }
        if first.role != Role::Bastion {
            waits = self.with_problems(first, purpose, waits);
        }
        if waits.is_empty() {
            return self.confirm(first);
        }
        self.memory.passes.reset();
        let timeout = self.options.validation_timeout;
        let is_needed = |group: &&Group| group.role.serves_api() || groups.iter().any(|it| it.name == group.name);
        let failure = match self.failed_for_good(self.world.groups.iter().filter(is_needed), &waits) {
            Some(failure) => failure,
            None if !self.overdue(timeout) => return Some(Step::wait(waits)),
            None => format!("the cluster did not validate within {}:{}", span(timeout), step::list(&waits)),
        };
        if self.options.fail_on_validate_error {
            return Some(Step::Stop(failure));
        }
        self.warnings.push(format!("going on, although {failure}"));
        None
    }

    pub(super) fn overdue(&self, timeout: Duration) -> bool {
        self.now >= self.memory.last_progress + timeout
    }

    /// The validation after a group's last machine.
    pub(super) fn settle(&mut self, groups: &[&Group], known: Vec<Wait>) -> Option<Step> {
        if !groups.iter().any(|group| self.memory.unsettled.contains(&group.name)) {
            return None;
        }
        let step = self.gate_with(groups, Purpose::Proceed, known);
        if step.is_none() {
            self.memory.unsettled.retain(|name| groups.iter().all(|group| &group.name != name));
            self.memory.last_progress = self.now;
            self.memory.last_termination = None;
        }
        step
    }

    fn pause(&mut self, group: &Group) -> Option<Step> {
        let interval = self.options.interval(group.role);
        if interval.is_zero() || self.now >= self.memory.last_termination? + interval {
            return None;
        }
        self.memory.last_progress = self.now;
        Some(Step::wait(vec![Wait::new(
            Reason::Interval,
            &group.name,
            None,
            format!("pausing for {}", span(interval)),
        )]))
    }

    fn confirm(&mut self, group: &Group) -> Option<Step> {
        let validates = self.world.api != Api::Ignored && group.role != Role::Bastion;
        let (passes, needed) = (self.memory.passes.pass(), self.options.validate_count);
        (validates && passes < needed).then(|| {
            Step::wait(vec![Wait::new(
                Reason::Confirming,
                &group.name,
                None,
                format!("validated {passes} of {needed} times"),
            )])
        })
    }

    fn with_problems(&self, rolled: &Group, purpose: Purpose, mut waits: Vec<Wait>) -> Vec<Wait> {
        if let Api::Unreachable(cause) = &self.world.api {
            waits.retain(|wait| wait.reason != Reason::Validation);
            waits.push(Wait::new(
                Reason::Validation,
                &rolled.name,
                None,
                format!("{cause} (--cloudonly rolls without the API)"),
            ));
            return waits;
        }
        for problem in self.world.problems.iter().filter(|problem| self.counts(problem, rolled, purpose)) {
            if waits.iter().all(|wait| wait.detail != problem.message) {
                let group = problem.group.as_ref().unwrap_or(&rolled.name);
                waits.push(Wait::new(Reason::Validation, group, problem.machine.as_deref(), &problem.message));
            }
        }
        waits
    }

    fn counts(&self, problem: &Problem, rolled: &Group, purpose: Purpose) -> bool {
        let Some(group) = self.world.groups.iter().find(|group| Some(&group.name) == problem.group.as_ref()) else {
            return purpose == Purpose::Proceed;
        };
        let machine = group.machines.iter().find(|machine| Some(&machine.id) == problem.machine.as_ref());
        let outdated = machine.is_some_and(|machine| machine.outdated);
        match (rolled.role, group.role) {
            _ if group.departing => false,
            // The API tier's turn comes after the Masters', and it may be broken for the same reason.
            (Role::Master, Role::ApiServer) => !outdated,
            (Role::Master, Role::Master) => !(outdated && purpose == Purpose::Repair),
            _ if group.name == rolled.name => !(outdated && purpose == Purpose::Repair),
            (Role::ApiServer, Role::ApiServer) => !outdated,
            _ => group.role.serves_api(),
        }
    }

    /// A machine that is awaited in vain: it has the configuration that it should, and cannot run it.
    pub(super) fn failed_for_good<'a>(
        &self,
        mut groups: impl Iterator<Item = &'a Group>,
        waits: &[Wait],
    ) -> Option<String> {
        // Without the API, no wait names a machine.
        let is_blind = matches!(self.world.api, Api::Unreachable(_));
        let is_awaited =
            |machine: &Machine| is_blind || waits.iter().any(|wait| wait.machine.as_ref() == Some(&machine.id));
        groups.find_map(|group| {
            let mut awaited = group.live().filter(|it| !it.outdated && !self.can_mend(group, it) && is_awaited(it));
            let (id, fault) = awaited.find_map(|machine| Some((&machine.id, machine.failed_for_good()?)))?;
            Some(format!("{id} ({}) has failed, and waiting will not cure it: {fault}", group.name))
        })
    }
}

/// What a group lacks. An outdated machine that is unready gets time to recover, or to prove broken.
fn shortfalls(group: &Group, purpose: Purpose) -> Vec<Wait> {
    let mut waits = Vec::new();
    let members = group.live().filter(|machine| machine.phase != Phase::Detached).count();
    if members < group.desired {
        let detail = shortage(&group.name, members, group.desired, group.launch_failure.as_deref());
        waits.push(Wait::new(Reason::Launch, &group.name, None, detail));
    }
    for machine in
        group.live().filter(|machine| !machine.outdated || purpose == Purpose::Proceed && group.limits.terminate)
    {
        if let Some(cause) = &machine.unready {
            waits.push(Wait::new(Reason::Validation, &group.name, Some(&machine.id), cause));
        }
    }
    waits
}
