//! One observation of everything that a roll decides on.

use std::time::Duration;

use crate::config::{MemberAnswer, MemberNeed, MemberTask, Seat, Stage};
use crate::fleet::{Growth, Hold, Phase};
use crate::model::{EtcdKind, Role};

#[derive(Clone, Debug)]
pub struct World {
    pub groups: Vec<Group>,
    /// The latest report of each Master group. Empty if none was ever published.
    pub reports: Vec<Report>,
    pub api: Api,
    pub problems: Vec<Problem>,
    /// Node objects that a roll marked and whose machine is gone.
    pub orphans: Vec<String>,
    /// Workers are configured for an older Kubernetes version than the spec's.
    pub workers_held: bool,
    pub member_order: Option<MemberOrder>,
}

/// The order that stands for etcd's members, from this roll or an earlier one.
#[derive(Clone, Debug)]
pub struct MemberOrder {
    pub machine: String,
    pub task: MemberTask,
    pub answer: Option<MemberAnswer>,
}

impl World {
    /// The API takes no writes, so nothing can be drained or validated.
    pub fn is_full(&self) -> bool {
        let is_live = |report: &&Report| self.machine(&report.machine).is_some_and(|it| it.phase != Phase::Terminating);
        let mut members = self.reports.iter().filter(is_live).flat_map(|report| &report.members);
        members.any(|member| member.full && member.cluster == EtcdKind::Main)
    }

    pub fn node_mut(&mut self, id: &str) -> Option<&mut Node> {
        self.groups.iter_mut().flat_map(|group| &mut group.machines).find(|machine| machine.id == id)?.node.as_mut()
    }

    pub fn machine(&self, id: &str) -> Option<&Machine> {
        self.groups.iter().flat_map(|group| &group.machines).find(|machine| machine.id == id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Api {
    /// `--cloudonly`: Kubernetes is not asked.
    Ignored,
    Unreachable(String),
    Observed,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub role: Role,
    /// The Auto Scaling group's desired capacity.
    pub desired: usize,
    pub surge: Option<Surge>,
    pub limits: Limits,
    pub load_balanced: bool,
    /// The etcd members that this group runs.
    pub members: Vec<MemberId>,
    /// The roll may add, repair or remove them.
    pub selected: bool,
    /// It is a Master group that the spec no longer has.
    pub departing: bool,
    /// A member's volume is gone or damaged.
    pub lost_volume: bool,
    /// What AWS said about the latest launch, if it failed.
    pub launch_failure: Option<String>,
    pub machines: Vec<Machine>,
}

impl Group {
    pub fn live(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().filter(|machine| machine.phase != Phase::Terminating)
    }

    /// The group's size without the capacity that a roll added.
    pub fn size(&self) -> usize {
        match self.surge {
            // It may hold capacity for a machine that has vanished.
            Some(Surge { base, min }) if base <= min && self.desired <= min => base,
            _ => self.desired.saturating_sub(self.grown()),
        }
    }

    /// How many of its machines it is to hold a replacement for.
    pub fn grown(&self) -> usize {
        self.live().filter(|machine| machine.growth != Growth::None).count()
    }
}

/// A group whose minimum a roll has raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surge {
    /// Its capacity without the surge.
    pub base: usize,
    pub min: usize,
}

/// A group's `rollingUpdate` settings, as machine counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub surge: usize,
    pub unavailable: usize,
    /// `drainAndTerminate`.
    pub terminate: bool,
}

impl Limits {
    pub fn at_once(self) -> usize {
        (self.surge + self.unavailable).max(1)
    }

    /// A change in place launches nothing, so one machine at least must be spared for it.
    pub fn in_place(self) -> Self {
        Self { surge: 0, unavailable: self.unavailable.max(1), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub id: String,
    pub phase: Phase,
    pub hold: Option<Hold>,
    pub growth: Growth,
    /// The roll is to replace or change this machine.
    pub outdated: bool,
    pub method: Method,
    /// The order that stands for it, from this roll or an earlier one.
    pub order: Option<Order>,
    /// Why it will never serve, in its programs' own words.
    pub fault: Option<String>,
    /// Its etcd has ended as it does on damaged data.
    pub damaged: bool,
    /// It runs an older Kubernetes version than the spec's.
    pub old_version: bool,
    /// Why it does not serve, if it does not.
    pub unready: Option<String>,
    pub targets: Targets,
    /// It is the only healthy target of some target group.
    pub last_target: bool,
    pub node: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Replace,
    InPlace { drains: bool },
}

#[derive(Clone, Debug)]
pub struct Order {
    pub may_switch: bool,
    pub answer: Option<Answer>,
}

/// How far a machine says that it has got with its order.
#[derive(Clone, Debug)]
pub struct Answer {
    pub stage: Stage,
    pub step: String,
    /// Changes every few seconds while it works.
    pub stamp: i128,
    pub failure: Option<String>,
}

impl Machine {
    pub fn is_replaced(&self) -> bool {
        self.method == Method::Replace
    }

    pub fn is_drained(&self) -> bool {
        self.method != Method::InPlace { drains: false }
    }

    /// Its fault, if it does not serve.
    pub fn failed_for_good(&self) -> Option<&str> {
        self.unready.as_ref().and(self.fault.as_deref())
    }

    /// Its replacement has been asked for already.
    pub fn surged(&self) -> bool {
        self.phase == Phase::Detached || self.growth != Growth::None
    }

    /// A roll began to remove it.
    pub fn interrupted(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.cordoned_by_roll) || self.left_targets()
    }

    pub fn left_targets(&self) -> bool {
        self.phase == Phase::InService && matches!(self.targets, Targets::Partly | Targets::Draining | Targets::Out)
    }

    pub fn available(&self) -> bool {
        self.unready.is_none() && !self.interrupted()
    }
}

/// A machine's place in its group's target groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Targets {
    /// The group has no target group.
    None,
    Registered,
    /// Registered in some of them only.
    Partly,
    Draining,
    Out,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub ready: bool,
    pub tainted: bool,
    pub cordoned: bool,
    pub cordoned_by_roll: bool,
    /// A roll has told its agent to look for an order.
    pub called: bool,
    /// Read only while it is being drained.
    pub load: Option<Load>,
}

/// What a drain waits to see gone.
#[derive(Clone, Debug, Default)]
pub struct Load {
    pub pods: Vec<Pod>,
    /// Those that are attached, and that no pod which stays uses. Read once there are no pods, as `services`.
    pub volumes: Vec<String>,
    /// Those whose load balancers have the machine.
    pub services: Vec<String>,
}

impl Node {
    pub fn is_marked(&self) -> bool {
        self.tainted || self.cordoned_by_roll || self.called
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pod {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub terminating: bool,
    pub tolerates_cordon: bool,
    /// If it is a ready one of several.
    pub replicas: Option<Replicas>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replicas {
    /// The ReplicaSet's name.
    pub set: String,
    pub ready: usize,
}

impl std::fmt::Display for Pod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// A validation failure. With neither group nor machine, it concerns the whole cluster.
#[derive(Clone, Debug)]
pub struct Problem {
    pub group: Option<String>,
    pub machine: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId {
    pub cluster: EtcdKind,
    pub name: String,
}

pub const JUST_WRITTEN: Duration = Duration::from_secs(5);

/// What one Master says about etcd.
#[derive(Clone, Debug)]
pub struct Report {
    pub machine: String,
    /// Changes with each report.
    pub stamp: i128,
    /// Its time is within `JUST_WRITTEN` of ours. That spares a starting roll the wait for the next report.
    pub just_written: bool,
    /// Its machine takes orders for its members.
    pub keeps_etcd: bool,
    pub members: Vec<MemberReport>,
}

#[derive(Clone, Debug)]
pub struct MemberReport {
    pub cluster: EtcdKind,
    /// Why the member is unhealthy, if it is.
    pub failure: Option<String>,
    pub leader: bool,
    pub unreachable_peers: Vec<String>,
    pub full: bool,
    pub awaits_data: bool,
    /// `None` without a quorum.
    pub roster: Option<Vec<Seat>>,
    pub need: Option<MemberNeed>,
}
