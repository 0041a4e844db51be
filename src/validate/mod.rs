//! Whether a running cluster is healthy: `observe` takes a snapshot, and `judge` finds what is wrong in it.

mod cluster;
mod hosts;
mod leaders;
mod machine;
mod observe;
mod running;
mod snapshot;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use leaders::leaders;
pub use observe::Observer;
pub use running::Running;
pub use snapshot::Snapshot;

use crate::model::Role;

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub groups: Vec<GroupStatus>,
    pub etcd: Vec<MemberStatus>,
    pub failures: Vec<Failure>,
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
        !matches!(self, Self::Addon | Self::ApiService | Self::Certificate)
    }
}

impl Failure {
    fn of_cluster(check: Check, message: String) -> Self {
        Self { check, group: None, machine: None, message }
    }

    fn of_machine(check: Check, machine: &snapshot::Machine, complaint: &str) -> Self {
        let message = format!("{} ({}): {complaint}", machine.name, machine.group);
        Self { check, group: Some(machine.group.clone()), machine: Some(machine.name.clone()), message }
    }
}

pub fn judge(snapshot: &Snapshot) -> Verdict {
    let mut failures = Vec::new();
    if let Err(cause) = &snapshot.kubernetes {
        failures.push(Failure::of_cluster(Check::Api, cause.clone()));
    }
    failures.extend(machine::failures(snapshot));
    let groups = cluster::groups(snapshot, &mut failures);
    let etcd = cluster::etcd(snapshot, &mut failures);
    if let Ok(kubernetes) = &snapshot.kubernetes {
        failures.extend(cluster::stale_endpoints(snapshot, kubernetes));
        failures.extend(cluster::addons(kubernetes));
        failures.extend(cluster::api_services(snapshot, kubernetes));
    }
    failures.extend(cluster::certificates(snapshot));
    Verdict { groups, etcd, failures }
}
