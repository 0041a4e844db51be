//! A model of a machine's agent, which goes on by itself whatever becomes of the roll.

use super::cloud::Cloud;
use super::effects::Violation;
use crate::config::{self, Stage};
use crate::roll::world::{Answer, Method, Order, Targets};

pub const BAD_FLAG: &str = "kube-apiserver exits: unknown flag";
/// From an observation to the permit that follows from it, and on to the machine's reading it.
const PERMIT_DELAY: u64 = 12;

#[derive(Clone, Default)]
pub struct Agent {
    /// It runs the new configuration.
    pub has_changed: bool,
    pub switches: usize,
    /// It takes no orders.
    pub is_deaf: bool,
    order: Option<Stored>,
    orders_given: u32,
    change: Option<Change>,
}

#[derive(Clone, Copy)]
struct Stored {
    id: u32,
    may_switch: bool,
    written: u64,
}

#[derive(Clone, Copy)]
struct Change {
    order: u32,
    stage: Stage,
    until: u64,
    time: u64,
}

impl Agent {
    pub fn order(&mut self, may_switch: bool, is_new: bool, now: u64) {
        self.orders_given += u32::from(is_new);
        self.order = Some(Stored { id: self.orders_given, may_switch, written: now });
    }

    pub fn remove_order(&mut self) {
        self.order = None;
    }

    pub fn has_stopped_programs(&self) -> bool {
        self.change.is_some_and(|change| matches!(change.stage, Stage::Switching | Stage::Reverting))
    }

    pub fn observe(&self) -> Option<Order> {
        let order = self.order?;
        let answer = self.change.filter(|change| change.order == order.id).map(|change| Answer {
            stage: change.stage,
            step: format!("{:?}", change.stage),
            stamp: change.time.into(),
            failure: matches!(change.stage, Stage::Reverting | Stage::Failed).then(|| BAD_FLAG.into()),
        });
        Some(Order { may_switch: order.may_switch, answer })
    }
}

impl Cloud {
    pub fn advance_agent(&mut self, index: usize) {
        let (now, machine) = (self.now, &self.machines[index]);
        if !self.is_on(machine) || machine.agent.is_deaf {
            return;
        }
        let (order, is_bad) = (machine.agent.order, self.groups[machine.group].bad_config);
        let Some(change) = machine.agent.change.filter(|change| !change.stage.has_ended()) else {
            let is_new = |order: &Stored| machine.agent.change.is_none_or(|change| change.order != order.id);
            if let Some(order) = order.filter(is_new) {
                let until = now + self.rng.u64(..20);
                self.machines[index].agent.change =
                    Some(Change { order: order.id, stage: Stage::Staging, until, time: now });
            }
            return;
        };
        let own = order.filter(|order| order.id == change.order);
        let has_permit =
            own.is_some_and(|it| it.may_switch && now < it.written + config::Order::PERMIT_LIFETIME.as_secs());
        let stage = match change.stage {
            stage if now < change.until => stage,
            Stage::Staging => Stage::Staged,
            Stage::Staged if own.is_none() => return self.machines[index].agent.change = None,
            Stage::Staged if has_permit => {
                self.violation = self.violation.or(self.check_switch(index, own.map_or(now, |order| order.written)));
                self.machines[index].agent.switches += 1;
                Stage::Switching
            }
            Stage::Switching if is_bad => Stage::Reverting,
            Stage::Switching => Stage::Done,
            Stage::Reverting => Stage::Failed,
            stage => stage,
        };
        let takes_time = stage != change.stage && stage != Stage::Staged;
        let until = if takes_time { now + self.rng.u64(1..25) } else { change.until };
        let agent = &mut self.machines[index].agent;
        agent.has_changed |= stage == Stage::Done;
        agent.change = Some(Change { stage, until, time: now, ..change });
    }

    /// A permit cannot know of a crash that came after it, or just before.
    fn check_switch(&self, index: usize, permitted: u64) -> Option<Violation> {
        let machine = &self.machines[index];
        let has_just_crashed = |other: &super::cloud::Machine| {
            (permitted.saturating_sub(PERMIT_DELAY)..=self.now).contains(&other.lost_power_at)
        };
        let drains = machine.method == Method::InPlace { drains: true };
        let is_target = matches!(machine.targets, Targets::Registered | Targets::Draining);
        if !self.spares_quorum(machine) && !self.machines.iter().any(has_just_crashed) {
            Some(Violation::LostQuorum)
        } else if drains && !self.is_drained(machine) {
            Some(Violation::Undrained)
        } else {
            (drains && is_target && !self.groups[machine.group].role.serves_api()).then_some(Violation::StillATarget)
        }
    }
}
