//! What a roll remembers between observations: timers, and its own recent writes.
//!
//! None of it is stored. A roll that starts with an empty memory waits for its evidence again and
//! finds its place from the world.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::quorum::Evidence;
use super::step::Action;
use crate::fleet::{Growth, Phase};
use crate::roll::drain::Drain;
use crate::roll::world::{Api, Machine, World};

/// How long a machine must be unready to count as broken, not as starting or restarting.
const BROKEN_AFTER: Duration = Duration::from_secs(30);
/// How long AWS may go on reporting a group's former capacity.
const CAPACITY_LAG: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub struct Memory {
    pub(super) evidence: Evidence,
    pub(super) departures: BTreeMap<String, Departure>,
    /// Groups that were changed and have not validated since.
    pub(super) unsettled: BTreeSet<String>,
    /// Deadlines run from here.
    pub(super) last_progress: Duration,
    /// When the quorum guard last passed, or had a new Master to wait for.
    pub(super) last_quorum_progress: Duration,
    pub(super) last_termination: Option<Duration>,
    pub(super) passes: Passes,
    pub(super) approved: Option<String>,
    /// Repairs, warnings and the workers' release, which are each done once at most.
    once: Vec<Action>,
    unready_since: BTreeMap<String, Duration>,
    terminated: BTreeSet<String>,
    detached: BTreeSet<String>,
    grown: BTreeSet<String>,
    capacities: BTreeMap<String, (usize, Duration)>,
}

/// A machine on its way out.
#[derive(Debug, Default)]
pub(super) struct Departure {
    pub began: Duration,
    pub drained: Option<Duration>,
    /// The drain timed out, and the operator asked to go on in that case.
    pub drain_waived: bool,
    pub drain: Drain,
}

/// Counts consecutive observations that validated.
#[derive(Debug, Default)]
pub(super) struct Passes {
    before: u32,
    now: bool,
}

impl Passes {
    /// Counts the current observation, once, and returns the length of the run.
    pub fn pass(&mut self) -> u32 {
        self.now = true;
        self.before + 1
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }

    fn next_observation(&mut self) {
        *self = Self { before: if self.now { self.before + 1 } else { 0 }, now: false };
    }
}

impl Memory {
    /// Takes in an observation, and corrects it where AWS does not show the roll's own writes yet.
    pub(super) fn absorb(&mut self, world: &mut World, now: Duration) {
        for group in &mut world.groups {
            match self.capacities.get(&group.name) {
                Some(&(size, set)) if size != group.desired && now < set + CAPACITY_LAG => group.desired = size,
                _ => _ = self.capacities.remove(&group.name),
            }
            for machine in &mut group.machines {
                if self.terminated.contains(&machine.id) {
                    machine.phase = Phase::Terminating;
                } else if self.detached.contains(&machine.id) && machine.phase != Phase::Terminating {
                    machine.phase = Phase::Detached;
                } else if self.grown.contains(&machine.id) {
                    machine.growth = Growth::Granted;
                }
            }
        }
        let live: BTreeMap<&str, &Machine> =
            world.groups.iter().flat_map(|group| group.live()).map(|machine| (machine.id.as_str(), machine)).collect();

        let departing = self.departures.len();
        self.departures.retain(|id, _| live.contains_key(id.as_str()));
        if self.departures.len() < departing {
            self.last_progress = now;
        }
        // Without the API every machine looks unready, which says nothing about any of them.
        let blind = matches!(world.api, Api::Unreachable(_));
        self.unready_since = live
            .values()
            .filter(|machine| machine.unready.is_some() && !blind)
            .map(|machine| (machine.id.clone(), self.unready_since.get(&machine.id).copied().unwrap_or(now)))
            .collect();
        self.passes.next_observation();
        self.evidence.absorb(world, now);
    }

    /// Notes that an action succeeded.
    pub fn record(&mut self, action: &Action, world: &World, now: Duration) {
        let group_of =
            |id: &str| world.groups.iter().find(|group| group.machines.iter().any(|machine| machine.id == id));
        let changed = match action {
            Action::Ask(machine) => {
                self.approved = Some(machine.clone());
                None
            }
            Action::Detach(machine) => {
                self.detached.insert(machine.clone());
                group_of(machine).map(|group| &group.name)
            }
            Action::Grow { group, machines, size } => {
                self.grown.extend(machines.iter().cloned());
                self.capacities.insert(group.clone(), (*size, now));
                Some(group)
            }
            Action::Begin(machine) => {
                self.departures.insert(machine.clone(), Departure { began: now, ..Departure::default() });
                group_of(machine).map(|group| &group.name)
            }
            Action::Terminate { machine, shrink } => {
                self.terminated.insert(machine.clone());
                self.last_termination = Some(now);
                let group = group_of(machine);
                if let Some(group) = group {
                    self.evidence.replacing(&group.name);
                    if *shrink {
                        let size = self.capacities.get(&group.name).map_or(group.desired, |&(size, _)| size);
                        self.capacities.insert(group.name.clone(), (size.saturating_sub(1), now));
                    }
                }
                group.map(|group| &group.name)
            }
            Action::ReleaseWorkers => {
                self.once.push(action.clone());
                None
            }
            Action::Warn(_) | Action::DeleteNode(_) | Action::Unmark(_) | Action::Register(_) => {
                self.once.push(action.clone());
                return;
            }
            Action::Taint(_) | Action::Cordon(_) | Action::Evict { .. } | Action::Deregister(_) => return,
        };
        self.unsettled.extend(changed.cloned());
        self.last_progress = now;
        self.passes.reset();
    }

    /// Notes that an action failed, which leaves open whether it took effect.
    pub fn record_failure(&mut self) {
        self.capacities.clear();
    }

    pub(super) fn has_done(&self, action: &Action) -> bool {
        self.once.contains(action)
    }

    /// Notes why the API would not evict a pod, for the messages.
    pub fn record_refusal(&mut self, machine: &str, pod_uid: &str, cause: String) {
        if let Some(departure) = self.departures.get_mut(machine) {
            departure.drain.record_refusal(pod_uid, cause);
        }
    }

    /// The machine serves nothing and will not recover by itself, so replacing it can only help.
    pub(super) fn is_broken(&self, machine: &Machine, now: Duration) -> bool {
        machine.interrupted() || self.unready_since.get(&machine.id).is_some_and(|&since| now >= since + BROKEN_AFTER)
    }
}
