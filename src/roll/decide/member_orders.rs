//! An order for etcd's members, from its writing to its answer. While one stands, nothing else is begun.

use std::time::Duration;

use super::step::{Action, Reason, Step, Wait};
use super::{Decision, Goal, span};
use crate::config::{MemberTask, Order};
use crate::roll::world::Machine;

const RENEWAL: Duration = Duration::from_secs(5);
/// Longer than a permit lasts and a report takes.
const LONGEST_SILENCE: Duration = Duration::from_secs(3 * Order::PERMIT_LIFETIME.as_secs());
/// Longer than all of the agent's own deadlines.
const LONGEST_ORDER: Duration = Duration::from_hours(3);
/// An order may be given again because a report was behind, but not for ever.
const MOST_REPEATS: usize = 3;

impl Decision<'_> {
    pub(super) fn order_member(&self, machine: &Machine, task: MemberTask) -> Step {
        let words = format!("{} has been told {MOST_REPEATS} times to {task}, and it does not last", machine.id);
        let order = Action::OrderMember { machine: machine.id.clone(), task };
        if self.memory.times_done(&order) >= MOST_REPEATS {
            return Step::Stop(format!("{words}\n  fix: read `journalctl -u keelson-agent` there"));
        }
        self.back_up().unwrap_or_else(|| Step::act(vec![order]))
    }

    /// `None` if none stands.
    pub(super) fn follow_member_order(&mut self) -> Option<Step> {
        let order = self.world.member_order.as_ref().filter(|_| self.options.goal == Goal::Replace)?;
        let (id, task, close) = (&order.machine, &order.task, Some(Step::act(vec![Action::CloseMemberOrder])));
        let Some(group) = self.world.groups.iter().find(|group| group.live().any(|it| it.id == *id)) else {
            return close;
        };
        let is_reporting = self.memory.evidence.fresh_report(self.world, group, self.now).is_some();
        let is_permitted = match task {
            MemberTask::Join { .. } => true,
            MemberTask::Leave => self.objections(group).is_empty(),
            // It takes a moment, and what spoke for it is not looked at again.
            MemberTask::Remove { .. } => false,
        };
        let ordered = self.memory.member_order.as_mut()?;
        if is_reporting && order.answer.is_some() {
            ordered.heard = self.now;
        }
        let step = order.answer.as_ref().map_or("it has not taken up its order", |answer| &answer.step);
        let failure = match order.answer.as_ref().and_then(|answer| answer.outcome.clone()) {
            Some(Ok(())) => return close,
            Some(Err(cause)) => cause,
            None if self.now >= ordered.heard + LONGEST_SILENCE => {
                format!("it has said nothing for {} since: {step}", span(LONGEST_SILENCE))
            }
            None if self.now >= ordered.began + LONGEST_ORDER => format!("after {}, {step}", span(LONGEST_ORDER)),
            None => {
                let renews = ordered.is_own && is_permitted && self.now >= ordered.written + RENEWAL;
                return Some(Step::Continue {
                    actions: renews.then_some(Action::RenewMemberOrder).into_iter().collect(),
                    waits: vec![Wait::new(Reason::Member, &group.name, Some(id), format!("{id}: {step}"))],
                });
            }
        };
        if !ordered.is_own {
            return close;
        }
        Some(Step::Stop(format!(
            "{id} ({}) failed to {task}: {failure}\n  \
             fix: read `journalctl -u keelson-agent` there, and run the same command again",
            group.name
        )))
    }
}
