//! The quorum guard: what is known of each etcd member, and whether a Master may go.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::step::{Reason, Wait};
use crate::fleet::Phase;
use crate::model::EtcdKind;
use crate::roll::world::{Api, Group, JUST_WRITTEN, MemberId, MemberReport, Report, World};

/// A report is evidence for this long after it was written. Masters write one every few seconds.
const FRESH_FOR: Duration = Duration::from_secs(15);
/// During an election every member fails its check. One that fails for this long is down.
const DOWN_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
enum State {
    Healthy,
    Down {
        cause: String,
        since: Duration,
        /// No peer can reach it.
        unreachable: bool,
        /// It runs, and cannot reach some peer.
        missing_peers: bool,
    },
    Unknown(&'static str),
}

#[derive(Debug)]
struct Sighting {
    stamp: i128,
    first_seen: Duration,
    last_seen: Duration,
    fresh_until: Option<Duration>,
}

#[derive(Debug, Default)]
pub(super) struct Evidence {
    sightings: BTreeMap<String, Sighting>,
    states: BTreeMap<MemberId, State>,
    /// Since when a peer has been saying that it cannot reach the member.
    doubted_since: BTreeMap<MemberId, Duration>,
    /// Groups whose machine is being replaced, until their members are healthy again.
    returning: BTreeSet<String>,
    /// Groups whose machine this roll terminated, until the next one reports.
    awaited: BTreeSet<String>,
}

impl Evidence {
    pub fn absorb(&mut self, world: &World, now: Duration) {
        for report in &world.reports {
            let seen = |fresh_until| Sighting { stamp: report.stamp, first_seen: now, last_seen: now, fresh_until };
            let first = || seen(report.just_written.then(|| now + FRESH_FOR - JUST_WRITTEN));
            let sighting = self.sightings.entry(report.machine.clone()).or_insert_with(first);
            if sighting.stamp != report.stamp {
                // It was written after our last look, whatever the Master's clock says.
                *sighting = seen(Some(sighting.last_seen + FRESH_FOR));
            }
            sighting.last_seen = now;
        }
        let fresh: Vec<(&Group, &Report)> =
            world.groups.iter().filter_map(|group| Some((group, self.fresh_report(world, group, now)?))).collect();
        for group in &world.groups {
            for member in &group.members {
                let since = match self.states.get(member) {
                    Some(State::Down { since, .. }) => *since,
                    _ => now,
                };
                let doubted_since = self.doubted_since.remove(member).unwrap_or(now);
                let last_word = report_of(world, group).map(|report| self.sightings[&report.machine].first_seen);
                let outlasts_doubt = last_word.is_some_and(|seen| seen >= doubted_since + DOWN_AFTER);
                let (state, is_doubted) = judge(group, member, &fresh, since, outlasts_doubt);
                self.doubted_since.extend(is_doubted.then(|| (member.clone(), doubted_since)));
                self.states.insert(member.clone(), state);
            }
            if report_of(world, group).is_none() {
                self.returning.insert(group.name.clone());
                continue;
            }
            self.awaited.remove(&group.name);
            if group.members.iter().all(|member| self.states[member] == State::Healthy) {
                self.returning.remove(&group.name);
            }
        }
    }

    pub fn fresh_report<'a>(&self, world: &'a World, group: &Group, now: Duration) -> Option<&'a Report> {
        let is_fresh = |report: &&Report| self.sightings[&report.machine].fresh_until.is_some_and(|until| now <= until);
        report_of(world, group).filter(is_fresh)
    }

    pub fn is_healthy(&self, member: &MemberId) -> bool {
        self.states[member] == State::Healthy
    }

    pub fn replacing(&mut self, group: &str) {
        self.awaited.insert(group.to_owned());
    }

    pub fn restarting(&mut self, group: &str) {
        self.returning.insert(group.to_owned());
    }

    /// What speaks against taking `group`'s machine away. For each of its members, either that
    /// member must be down already or all the others must be known to be healthy.
    pub fn objections(&self, world: &World, group: &Group, now: Duration) -> Vec<Wait> {
        let at_risk = |member: &MemberId| {
            group.members.iter().any(|own| own.cluster == member.cluster && own != member && !self.is_down(own, now))
        };
        let mut objections = self.unhealthy(world, at_risk);
        if objections.is_empty() && !world.reports.is_empty() {
            let awaited =
                world.groups.iter().filter(|other| !other.members.is_empty() && self.awaited.contains(&other.name));
            objections.extend(awaited.map(|other| {
                let detail = format!("{}: the new machine has not reported yet{}", other.name, holdup(other));
                Wait::new(Reason::Quorum, &other.name, None, detail)
            }));
        }
        objections
    }

    /// The chosen members that are not known to be healthy. None, if health was never published.
    pub fn unhealthy(&self, world: &World, chosen: impl Fn(&MemberId) -> bool) -> Vec<Wait> {
        if world.reports.is_empty() && world.api == Api::Ignored {
            return Vec::new();
        }
        let mut waits = Vec::new();
        for group in &world.groups {
            for member in group.members.iter().filter(|member| chosen(member)) {
                let state = match &self.states[member] {
                    State::Healthy => continue,
                    State::Down { cause, .. } => format!("is down: {cause}"),
                    State::Unknown(cause) => format!("is of unknown health: {cause}"),
                };
                let machine = group.live().next().map(|machine| machine.id.as_str());
                let place = machine.map_or(group.name.clone(), |id| format!("{} ({id})", group.name));
                let detail =
                    format!("{place}: etcd member {} of {} {state}{}", member.name, member.cluster, holdup(group));
                waits.push(Wait::new(Reason::Quorum, &group.name, machine, detail));
            }
        }
        waits
    }

    /// The group's machine is new, so its members deserve time.
    pub fn is_returning(&self, group: &str) -> bool {
        self.returning.contains(group)
    }

    pub fn has_down_member(&self, group: &Group, now: Duration) -> bool {
        group.members.iter().any(|member| self.is_down(member, now))
    }

    pub fn standing(&self, world: &World, group: &Group, now: Duration) -> Standing {
        let states = || group.members.iter().map(|member| &self.states[member]);
        let report = report_of(world, group);
        let silent = report.is_none_or(|report| now > self.sightings[&report.machine].first_seen + FRESH_FOR);
        if states().any(|state| matches!(state, State::Down { unreachable: true, .. })) {
            Standing::Unreachable
        } else if states().any(|state| matches!(state, State::Down { .. })) {
            Standing::Down
        } else if silent && !world.reports.is_empty() && !group.members.is_empty() {
            Standing::Silent
        } else {
            Standing::of_working(report)
        }
    }

    pub fn is_down(&self, member: &MemberId, now: Duration) -> bool {
        let State::Down { since, missing_peers, .. } = self.states[member] else { return false };
        // Peers that have just died go first, and that shows only once their last reports are stale.
        now >= since + DOWN_AFTER + if missing_peers { FRESH_FOR } else { Duration::ZERO }
    }
}

/// Masters go in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Before `Down`, because a member without peers is down through no fault of its own.
    Unreachable,
    Down,
    Silent,
    Follower,
    LeadsEvents,
    LeadsMain,
}

impl Standing {
    fn of_working(report: Option<&Report>) -> Self {
        let led = report.iter().flat_map(|report| &report.members).filter(|member| member.leader);
        led.map(|member| if member.cluster == EtcdKind::Main { Self::LeadsMain } else { Self::LeadsEvents })
            .max()
            .unwrap_or(Self::Follower)
    }

    /// The standing that a machine's last report suggests, for a preview.
    pub fn at_a_glance(report: Option<&Report>) -> Self {
        match report {
            None => Self::Silent,
            Some(report) if report.members.iter().any(|member| member.failure.is_some()) => Self::Down,
            report => Self::of_working(report),
        }
    }
}

/// A report counts only while the machine that wrote it lives.
pub(super) fn report_of<'a>(world: &'a World, group: &Group) -> Option<&'a Report> {
    world.reports.iter().find(|report| group.live().any(|machine| machine.id == report.machine))
}

/// Also says whether a peer cannot reach it. A member that reports health well after that began has not just died:
/// it is the peer that is cut off.
fn judge(
    group: &Group,
    member: &MemberId,
    fresh: &[(&Group, &Report)],
    since: Duration,
    outlasts_doubt: bool,
) -> (State, bool) {
    let views = |own: bool| -> Vec<&MemberReport> {
        let reports = fresh.iter().filter(|(author, _)| (author.name == group.name) == own);
        reports.flat_map(|(_, report)| &report.members).filter(|view| view.cluster == member.cluster).collect()
    };
    let peers = views(false);
    let doubts = peers.iter().filter(|peer| peer.unreachable_peers.contains(&member.name)).count();
    let unreachable = doubts > 0 && doubts == peers.len();
    let own = views(true).pop();
    let missing_peers = own.is_some_and(|own| !own.unreachable_peers.is_empty()) && !unreachable;
    let down = |cause: &str| State::Down { cause: cause.to_owned(), since, unreachable, missing_peers };
    let is_cut_off = |own: &MemberReport| {
        let is_lost = |name: &str| own.unreachable_peers.iter().any(|lost| lost == name);
        let mut healthy = fresh.iter().filter(|(author, report)| {
            author.name != group.name
                && report.members.iter().any(|it| it.cluster == member.cluster && it.failure.is_none())
        });
        healthy.any(|(author, _)| author.members.iter().any(|peer| is_lost(&peer.name)))
    };
    let state = match own.map(|own| &own.failure) {
        Some(Some(_)) if own.is_some_and(is_cut_off) => down("it is cut off from the members that have the quorum"),
        Some(Some(failure)) => down(failure),
        Some(None) if doubts > 0 && !outlasts_doubt => State::Unknown("it reports health, but a peer cannot reach it"),
        Some(None) => State::Healthy,
        None if group.live().next().is_none() => down("it has no machine"),
        None if unreachable => down("its peers cannot reach it"),
        None => State::Unknown("its machine has published no fresh report"),
    };
    (state, doubts > 0)
}

/// What may keep a Master's replacement from starting its member.
pub(super) fn holdup(group: &Group) -> String {
    match (&group.launch_failure, group.machines.iter().find(|machine| machine.phase == Phase::Terminating)) {
        (Some(failure), _) => format!("; {failure}"),
        (None, Some(old)) => format!("; {} has yet to release the volume", old.id),
        (None, None) => String::new(),
    }
}
