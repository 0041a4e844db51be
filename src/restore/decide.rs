//! The next step of a restore.

use std::collections::BTreeMap;
use std::time::Duration;

use super::world::{Server, State, World};
use crate::config::{Restore, RestoreStage};
use crate::model::EtcdKind;

/// Several of an agent's heartbeats, and a restart of it.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);
const LONGEST_STALL: Duration = Duration::from_mins(30);
/// A successor that does no better has a fault that replacing will not cure.
const MOST_REPLACEMENTS: usize = 2;

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Act(Action),
    Wait(String),
    /// The Masters run on the new data.
    Started,
    /// No machine has touched its data, so the restore is withdrawn.
    Abandon(String),
    /// It stays, to be resumed.
    Stop(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    RenewVolumes(String),
    /// With `shrink`, it gets no successor.
    Terminate {
        machine: String,
        shrink: bool,
    },
    Choose(String),
    Advance {
        to: RestoreStage,
        built: BTreeMap<EtcdKind, String>,
    },
}

/// Timers, and what this run has done. None of it is stored.
#[derive(Default)]
pub struct Memory {
    /// By machine, its last heartbeat and when that was first seen.
    heard: BTreeMap<String, (Option<i128>, Duration)>,
    done: Vec<Action>,
    /// The group of each terminated machine.
    terminated: BTreeMap<String, String>,
    last_wait: (String, Duration),
}

impl Memory {
    pub fn record(&mut self, action: &Action, world: &World) {
        if let Action::Terminate { machine, .. } = action {
            let server = world.servers.iter().find(|server| server.id == *machine);
            self.terminated.extend(server.map(|server| (machine.clone(), server.group.clone())));
        }
        self.done.push(action.clone());
    }
}

impl Action {
    /// What the store must hold afterwards, if that changes.
    pub fn applied_to(&self, restore: &Restore) -> Option<Restore> {
        match self.clone() {
            Self::Choose(builder) => Some(Restore { builder: Some(builder), ..restore.clone() }),
            Self::Advance { to, built } => Some(Restore { stage: to, built, ..restore.clone() }),
            Self::RenewVolumes(_) | Self::Terminate { .. } => None,
        }
    }
}

/// `now` is the time since this run began.
pub fn next_step(restore: &Restore, world: &mut World, memory: &mut Memory, now: Duration) -> Step {
    for server in &mut world.servers {
        let beat = server.answer.as_ref().map(|answer| answer.time.as_nanosecond());
        let heard = memory.heard.entry(server.id.clone()).or_insert((beat, now));
        if beat.is_some() && beat != heard.0 || server.state != State::Running {
            *heard = (beat, now);
        }
        if memory.terminated.contains_key(&server.id) {
            server.state = State::ShuttingDown;
        } else if now >= heard.1 + LONGEST_SILENCE {
            server.state = State::Unfit;
        }
    }
    let step = Decision { restore, world, memory }.decide();
    let Step::Wait(obstacle) = &step else { return step };
    if memory.last_wait.0 != *obstacle {
        memory.last_wait = (obstacle.clone(), now);
    } else if now >= memory.last_wait.1 + LONGEST_STALL {
        return Step::Stop(format!("nothing has moved for {}: {obstacle}", humantime::format_duration(LONGEST_STALL)));
    }
    step
}

struct Decision<'a> {
    restore: &'a Restore,
    world: &'a World,
    memory: &'a Memory,
}

impl Decision<'_> {
    fn decide(&self) -> Step {
        let mut renewals = self.world.lost_volumes.iter().cloned().map(Action::RenewVolumes);
        if let Some(renewal) = renewals.find(|action| !self.memory.done.contains(action)) {
            return Step::Act(renewal);
        }
        if let Some(step) = self.world.servers.iter().find_map(|server| self.failure_of(server)) {
            return step;
        }
        let advance = |to| Step::Act(Action::Advance { to, built: self.restore.built.clone() });
        match self.restore.stage {
            RestoreStage::Build => self.build(),
            RestoreStage::Prepare => self.await_members(false).unwrap_or_else(|| advance(RestoreStage::Stop)),
            RestoreStage::Stop => (self.terminate_the_unfit())
                .or_else(|| self.world.servers.iter().find_map(|server| self.await_stop(server)))
                .or_else(|| self.await_members(true))
                .unwrap_or_else(|| advance(RestoreStage::Start)),
            RestoreStage::Start => {
                self.terminate_the_unfit().or_else(|| self.await_members(true)).unwrap_or(Step::Started)
            }
        }
    }

    fn gets_data(&self, server: &Server) -> bool {
        self.restore.groups.contains(&server.group)
    }

    fn failure_of(&self, server: &Server) -> Option<Step> {
        let cause = match (&server.state, server.answer.as_ref().and_then(|answer| answer.outcome.as_ref())) {
            (State::Running, Some(Err(cause))) => cause,
            (State::Broken(cause), _) if self.gets_data(server) => cause,
            _ => return None,
        };
        let failure = format!("{} ({}): {cause}", server.id, server.group);
        Some(if self.restore.has_stopped_the_cluster() { Step::Stop(failure) } else { Step::Abandon(failure) })
    }

    /// A Master is replaced before the backup is checked only if there is no other to check it.
    fn build(&self) -> Step {
        let masters = || self.world.servers.iter().filter(|server| self.gets_data(server));
        let fit = || masters().filter(|server| server.state == State::Running);
        if let Some(builder) = fit().find(|server| self.restore.builder.as_ref() == Some(&server.id)) {
            return match builder.answer.as_ref().filter(|_| is_done(builder)) {
                Some(answer) => Step::Act(Action::Advance { to: RestoreStage::Prepare, built: answer.built.clone() }),
                None => awaiting(builder),
            };
        }
        if let Some(builder) = fit().find(|server| server.answer.is_some()) {
            return Step::Act(Action::Choose(builder.id.clone()));
        }
        let is_coming = |server: &&Server| server.state != State::Unfit;
        let empty = self.restore.groups.iter().find(|group| masters().all(|server| server.group != **group));
        match (masters().find(is_coming), empty, masters().next()) {
            (Some(coming), ..) => awaiting(coming),
            (None, None, Some(unfit)) => self.terminate(unfit),
            (None, group, _) => self.awaiting_a_machine(group.map_or("the cluster", String::as_str)),
        }
    }

    /// Waits for each Master group's machine. An unfit one counts only if `all` must.
    fn await_members(&self, all: bool) -> Option<Step> {
        self.restore.groups.iter().find_map(|group| {
            let own = || self.world.servers.iter().filter(|server| server.group == *group);
            match own().find(|server| server.state != State::ShuttingDown) {
                Some(server) if is_done(server) || !all && server.state == State::Unfit => None,
                Some(server) => Some(awaiting(server)),
                None => Some(self.awaiting_a_machine(group)),
            }
        })
    }

    fn await_stop(&self, server: &Server) -> Option<Step> {
        let serves_nothing = is_done(server) || matches!(server.state, State::Booting(_) | State::Broken(_));
        (!serves_nothing).then(|| awaiting(server))
    }

    /// A Master that has left the spec goes too: it gets no data.
    fn terminate_the_unfit(&self) -> Option<Step> {
        let is_departing = |server: &Server| server.is_master && !self.gets_data(server);
        let mut live = self.world.servers.iter().filter(|server| server.state != State::ShuttingDown);
        live.find(|server| server.state == State::Unfit || is_departing(server)).map(|server| self.terminate(server))
    }

    fn terminate(&self, server: &Server) -> Step {
        let earlier = self.memory.terminated.values().filter(|group| **group == server.group).count();
        if server.is_master && earlier >= MOST_REPLACEMENTS {
            return Step::Stop(format!("the new machines of {} take no part either", server.group));
        }
        Step::Act(Action::Terminate { machine: server.id.clone(), shrink: server.is_master && !self.gets_data(server) })
    }

    fn awaiting_a_machine(&self, group: &str) -> Step {
        Step::Wait(crate::fleet::shortage(group, 0, 1, self.world.launch_failures.get(group).map(String::as_str)))
    }
}

fn is_done(server: &Server) -> bool {
    server.state == State::Running && server.answer.as_ref().is_some_and(|answer| answer.outcome == Some(Ok(())))
}

fn awaiting(server: &Server) -> Step {
    let doing = match &server.state {
        State::Booting(step) => format!("it is booting: {step}"),
        State::ShuttingDown => "it is shutting down".into(),
        State::Unknown => "it has published no status yet".into(),
        _ => server.answer.as_ref().map_or("it has not taken up the restore".into(), |answer| answer.step.clone()),
    };
    Step::Wait(format!("{} ({}): {doing}", server.id, server.group))
}
