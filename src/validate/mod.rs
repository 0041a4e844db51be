//! Whether a running cluster is healthy: `judge` finds what is wrong in a snapshot of it. No I/O.

mod cluster;
mod leaders;
mod machine;
mod snapshot;
#[cfg(test)]
mod tests;
mod verdict;

pub use cluster::member_report;
pub use leaders::{Leader, lease_holder};
pub use snapshot::{ExpectedGroup, ExpectedMember, Kubernetes, ObservedMachine, Snapshot, Workload};
pub use verdict::{Check, Failure, Verdict};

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
