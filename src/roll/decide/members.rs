//! Gives each member that the spec wants its data and its vote, one Master at a time.
//!
//! Nothing here waits for the cluster to validate, since it is what makes it valid. Each step needs a quorum, and none
//! takes a vote from a member that works.

use super::masters::QUORUM_TIMEOUT;
use super::quorum::{holdup, report_of};
use super::step::{self, Action, Reason, Step, Wait};
use super::{Decision, Goal, span};
use crate::config::{MemberNeed, MemberTask, Seat};
use crate::model::{EtcdKind, Role};
use crate::roll::world::{Group, Machine, MemberId, Report};

impl<'a> Decision<'a> {
    /// `None` if there is nothing that could be done now.
    pub(super) fn mend_members(&mut self) -> Option<Step> {
        if self.options.goal != Goal::Replace {
            return None;
        }
        self.remove_strays()
            .or_else(|| self.retire_lost_masters())
            .or_else(|| self.renew_volumes())
            .or_else(|| self.unseat())
            .or_else(|| self.join())
    }

    fn wanted(&self) -> impl Iterator<Item = &'a Group> + use<'a> {
        self.groups(Role::Master).into_iter().filter(|group| group.selected && !group.members.is_empty())
    }

    /// Whether this roll can cure the machine's etcd, once a fresh report says how. Any report will do for a sign of a
    /// quorum, since a roll that has just begun may have no fresh one.
    pub(super) fn can_mend(&self, group: &Group, machine: &Machine) -> bool {
        let mut members = self.world.reports.iter().flat_map(|report| &report.members);
        self.options.goal == Goal::Replace && group.selected && machine.damaged && members.any(|it| it.roster.is_some())
    }

    /// The group's machine and what it says, if that is fresh and it takes orders.
    pub(super) fn keeper(&self, group: &Group) -> Option<(&'a Machine, &'a Report)> {
        let report = self.memory.evidence.fresh_report(self.world, group, self.now).filter(|it| it.keeps_etcd)?;
        Some((self.world.machine(&report.machine)?, report))
    }

    /// An etcd cluster's seats, and the machine that lists them. `first`'s own word shows what it has just done.
    pub(super) fn roster(&self, cluster: EtcdKind, first: Option<&Group>) -> Option<(&'a Machine, &'a [Seat])> {
        let of = |group: &Group| {
            let (machine, report) = self.keeper(group)?;
            Some((machine, report.members.iter().find(|it| it.cluster == cluster)?.roster.as_deref()?))
        };
        first.and_then(of).or_else(|| self.groups(Role::Master).into_iter().filter_map(of).min_by_key(|it| it.1.len()))
    }

    /// The seats that are no group's.
    pub(super) fn strays(&self) -> Vec<(EtcdKind, &'a Machine, &'a Seat)> {
        let of = |cluster| {
            let (machine, seats) = self.roster(cluster, None).unzip();
            let is_stray = move |seat: &&Seat| {
                let mut members = self.world.groups.iter().flat_map(|group| &group.members);
                !members.any(|member| member.cluster == cluster && member.name == seat.name)
            };
            seats.into_iter().flatten().filter(is_stray).filter_map(move |seat| Some((cluster, machine?, seat)))
        };
        EtcdKind::ALL.into_iter().flat_map(of).collect()
    }

    pub(super) fn remove(&self, by: &Machine, cluster: EtcdKind, seat: &Seat) -> Step {
        self.order_member(by, MemberTask::Remove { cluster, seat: seat.id.clone(), name: seat.name.clone() })
    }

    /// Nothing is known of a stray's health, so every other seat must be healthy.
    fn remove_strays(&self) -> Option<Step> {
        let (cluster, machine, seat) = *self.strays().first()?;
        let (_, seats) = self.roster(cluster, None)?;
        let is_seated = |member: &MemberId| member.cluster == cluster && seats.iter().any(|it| it.name == member.name);
        let is_safe = seat.learner || self.memory.evidence.unhealthy(self.world, is_seated).is_empty();
        let is_asked = self.groups(Role::Master).iter().all(|group| group.selected);
        (is_safe && is_asked).then(|| self.remove(machine, cluster, seat))
    }

    fn has_quorum(&self) -> bool {
        let members = || self.world.groups.iter().flat_map(|group| &group.members);
        members().all(|own| members().any(|it| it.cluster == own.cluster && self.memory.evidence.is_healthy(it)))
    }

    fn renew_volumes(&self) -> Option<Step> {
        let renewals = self.wanted().filter(|it| it.lost_volume).map(|group| Action::RenewVolumes(group.name.clone()));
        let renewal = { renewals }.find(|action| !self.memory.has_done(action)).filter(|_| self.has_quorum())?;
        self.back_up().or_else(|| Some(Step::act(vec![renewal])))
    }

    /// All that have lost their data go before any joins: etcd takes no learner while a member is away.
    fn unseat(&self) -> Option<Step> {
        self.wanted().find_map(|group| {
            let (machine, report) = self.keeper(group)?;
            report.members.iter().find_map(|member| {
                let Some(MemberNeed::Unseating(id)) = &member.need else { return None };
                let seat = member.roster.iter().flatten().find(|seat| seat.id == *id)?;
                Some(self.remove(machine, member.cluster, seat))
            })
        })
    }

    /// etcd takes one learner at a time, so one that is under way goes first.
    fn join(&self) -> Option<Step> {
        let can_start = |report: &Report| report.members.iter().all(|it| !it.awaits_data || it.need.is_some());
        let has = |report: &Report, need| report.members.iter().any(|member| member.need.as_ref() == Some(&need));
        let keepers = self.wanted().filter_map(|group| Some((group, self.keeper(group)?)));
        let (group, (machine, report)) = keepers
            .filter(|(_, (_, report))| can_start(report) && report.members.iter().any(|member| member.need.is_some()))
            .min_by_key(|(_, (_, report))| !has(report, MemberNeed::Promotion))?;
        let lacking = || report.members.iter().filter(|member| member.need == Some(MemberNeed::Data));
        for member in lacking() {
            let is_another = |seat: &&Seat| seat.learner && group.members.iter().all(|own| own.name != seat.name);
            if let Some(learner) = member.roster.iter().flatten().find(is_another) {
                return Some(self.remove(machine, member.cluster, learner));
            }
        }
        let task = MemberTask::Join { copy: lacking().map(|member| member.cluster).collect() };
        self.consent(machine).or_else(|| Some(self.order_member(machine, task)))
    }

    /// Waits for the Masters that may yet turn out to need something.
    pub(super) fn await_members(&mut self) -> Option<Step> {
        if self.options.goal != Goal::Replace {
            return None;
        }
        let waits: Vec<Wait> = self.wanted().filter_map(|group| self.awaited_of(group)).collect();
        if waits.is_empty() {
            return None;
        }
        if self.has_quorum() {
            self.memory.last_quorum_progress = self.now;
        }
        let (timeout, list) = (self.options.validation_timeout, step::list(&waits));
        let failure = if self.now >= self.memory.last_quorum_progress.max(self.memory.last_progress) + QUORUM_TIMEOUT {
            format!(
                "etcd has no quorum to copy its data from:{list}\n  fix: bring back a backup with `keelson restore cluster`"
            )
        } else if let Some(failure) = self.failed_for_good(self.wanted(), &waits) {
            failure
        } else if self.overdue(timeout) {
            format!("etcd's members were not whole within {}:{list}", span(timeout))
        } else {
            return Some(Step::wait(waits));
        };
        if self.options.fail_on_validate_error {
            return Some(Step::Stop(failure));
        }
        self.warnings.push(format!("going on, although {failure}"));
        None
    }

    fn awaited_of(&self, group: &Group) -> Option<Wait> {
        let (machine, report) = (group.live().next(), report_of(self.world, group));
        let has_peers_that_keep = self.world.groups.iter().any(|other| self.keeper(other).is_some());
        let cause = match report {
            _ if group.lost_volume => "its volume is lost",
            Some(report) if report.members.iter().any(|it| it.awaits_data || it.need.is_some()) => "it lacks its data",
            Some(_) if machine.is_some_and(|machine| machine.damaged) => "etcd exits, and its data may be damaged",
            None if has_peers_that_keep => "its machine has not reported yet",
            _ => return None,
        };
        let id = machine.map(|machine| machine.id.as_str());
        Some(Wait::new(Reason::Member, &group.name, id, format!("{}: {cause}{}", group.name, holdup(group))))
    }
}
