//! Which Master goes next: one at a time, under the quorum guard.

use std::time::Duration;

use super::gate::Purpose;
use super::step::{self, Step, Wait};
use super::{Decision, Standing};
use crate::fleet::Phase;
use crate::model::Role;
use crate::roll::world::{Api, Group, Machine};

/// How long to wait for an unhealthy member whose machine is not being replaced.
pub(super) const QUORUM_TIMEOUT: Duration = Duration::from_secs(30);

impl<'a> Decision<'a> {
    /// `None` when the Masters are finished.
    pub(super) fn roll_masters(&mut self) -> Option<Step> {
        let mut groups = self.groups(Role::Master);
        for group in &groups {
            // The guard holds until the very termination, or the departure is called off.
            if self.objections(group).is_empty() {
                if let Some(step) = self.depart(group) {
                    self.memory.last_quorum_progress = self.now;
                    return Some(step);
                }
            } else {
                self.memory.departures.retain(|id, _| group.machines.iter().all(|machine| &machine.id != id));
            }
        }
        let Some((standing, group, machine)) = self.next_master(&groups) else {
            let absent = self.memory.evidence.unhealthy(self.world, |_| true);
            return self.settle(&groups, absent);
        };
        if self.world.reports.is_empty() && self.world.api == Api::Ignored && !group.members.is_empty() {
            self.warnings
                .push("no Master has ever published its health, so nothing guards etcd's quorum in this roll".into());
        }
        let objections = self.objections(group);
        if !objections.is_empty() {
            let verb = if machine.is_replaced() { "replace" } else { "change" };
            return Some(self.await_quorum(&format!("{verb} {} ({})", group.name, machine.id), objections));
        }
        self.memory.last_quorum_progress = self.now;
        groups.sort_by_key(|other| other.name != group.name);
        // Nothing may stand in the way of repairing a member that is down, or the API itself.
        let took_the_api_down = machine.fault.is_some() && matches!(self.world.api, Api::Unreachable(_));
        let held = if took_the_api_down || self.world.is_full() || self.memory.evidence.has_down_member(group, self.now)
        {
            None
        } else if standing <= Standing::Silent || self.memory.is_broken(machine, self.now) {
            self.gate(&groups, Purpose::Repair)
        } else if machine.phase == Phase::Detached {
            // Its successor cannot start while it holds the volume.
            None
        } else {
            self.gate(&groups, Purpose::Proceed)
        };
        held.or_else(|| self.consent(machine))
            .or_else(|| self.back_up())
            .or_else(|| Some(Step::act(vec![Self::begin(machine)])))
    }

    pub(super) fn objections(&self, group: &Group) -> Vec<Wait> {
        self.memory.evidence.objections(self.world, group, self.now)
    }

    fn next_master(&mut self, groups: &[&'a Group]) -> Option<(Standing, &'a Group, &'a Machine)> {
        let mut candidates = Vec::new();
        for &group in groups {
            for machine in group.live().filter(|machine| machine.outdated) {
                if group.limits.terminate {
                    candidates.push((self.memory.evidence.standing(self.world, group, self.now), group, machine));
                } else {
                    self.warnings.push(format!(
                        "{} keeps its outdated machine, because it has drainAndTerminate: false",
                        group.name
                    ));
                }
            }
        }
        candidates.into_iter().min_by_key(|&(standing, group, machine)| {
            let working = !self.memory.is_broken(machine, self.now) && machine.phase != Phase::Detached;
            (standing.min(Standing::Follower), !machine.interrupted(), working, standing, &group.name)
        })
    }

    /// No flag waives this wait.
    pub(super) fn await_quorum(&mut self, deed: &str, objections: Vec<Wait>) -> Step {
        let timeout = self.options.validation_timeout;
        if let Some(failure) = self.failed_for_good(self.groups(Role::Master).into_iter(), &objections) {
            return Step::Stop(failure);
        }
        if objections.iter().any(|wait| self.memory.evidence.is_returning(&wait.group)) {
            self.memory.last_quorum_progress = self.now;
        }
        let quiet_since = self.memory.last_quorum_progress.max(self.memory.last_progress);
        if !self.overdue(timeout) && self.now < quiet_since + QUORUM_TIMEOUT {
            return Step::wait(objections);
        }
        let (list, advice) = (step::list(&objections), self.advice(&objections));
        Step::Stop(format!("refusing to {deed}, which could cost etcd its quorum:{list}\n{advice}"))
    }

    /// Names a Master only if the guard would let it go.
    fn advice(&self, objections: &[Wait]) -> String {
        let is_blamed = |group: &&Group| objections.iter().any(|wait| wait.group == group.name);
        let blamed = self.groups(Role::Master).into_iter().filter(is_blamed);
        let replaceable = blamed.filter(|group| group.live().next().is_some() && self.objections(group).is_empty());
        match replaceable.min_by_key(|group| self.memory.evidence.standing(self.world, group, self.now)) {
            Some(group) if !self.options.on_hosts => {
                format!("Repair that Master first; `--force --instance-group {}` replaces it.", group.name)
            }
            _ => "Repair those first; `keelson validate cluster` says what is wrong with each.".into(),
        }
    }
}
