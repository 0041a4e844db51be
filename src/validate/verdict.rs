//! What validation has found.

use jiff::Timestamp;
use serde::Serialize;

use super::snapshot::ObservedMachine;
use crate::model::Role;

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub groups: Vec<GroupStatus>,
    pub etcd: Vec<MemberStatus>,
    pub backups: Vec<BackupStatus>,
    pub failures: Vec<Failure>,
    /// They do not make the cluster unhealthy.
    pub warnings: Vec<String>,
}

/// An etcd cluster's newest backup.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BackupStatus {
    #[serde(rename = "etcdCluster")]
    pub cluster: &'static str,
    pub id: Option<String>,
    pub time: Option<Timestamp>,
    pub age_seconds: Option<i64>,
    /// The latest moment that a restore can bring back.
    pub saved_until: Option<Timestamp>,
    pub overdue: bool,
}

#[derive(Debug, Serialize)]
pub struct GroupStatus {
    pub name: String,
    pub role: Role,
    pub expected: usize,
    pub ready: usize,
}

#[derive(Debug, Serialize)]
pub struct MemberStatus {
    pub cluster: &'static str,
    pub member: String,
    pub machine: Option<String>,
    pub healthy: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub check: Check,
    pub group: Option<String>,
    pub machine: Option<String>,
    /// Names the machine, and the likely cause.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Api,
    Group,
    /// A machine cannot do its role's work.
    Machine,
    Etcd,
    EtcdSpace,
    Restore,
    Endpoint,
    /// A pod or a Deployment that the cluster depends on.
    System,
    Addon,
    ApiService,
    Certificate,
}

impl Check {
    /// The others are no danger to a roll, and a roll may be their cure.
    pub fn holds_up_a_roll(self) -> bool {
        !matches!(self, Self::Addon | Self::ApiService | Self::Certificate | Self::EtcdSpace)
    }
}

impl Failure {
    pub(super) fn of_cluster(check: Check, message: String) -> Self {
        Self { check, group: None, machine: None, message }
    }

    pub(super) fn of_machine(check: Check, machine: &ObservedMachine, problem: &str) -> Self {
        let message = format!("{} ({}): {problem}", machine.name, machine.group);
        Self { check, group: Some(machine.group.clone()), machine: Some(machine.name.clone()), message }
    }
}
