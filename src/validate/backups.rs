//! How old the backups are, and why they are late.

use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;

use super::snapshot::{BackupFacts, Snapshot};
use super::verdict::BackupStatus;
use crate::config::Health;
use crate::model::EtcdKind;
use crate::words::age;

/// For a large snapshot to finish, or another Master to take over.
const SNAPSHOT_GRACE: Duration = Duration::from_mins(10);
const CHANGES_GRACE: Duration = Duration::from_mins(2);

pub fn statuses(snapshot: &Snapshot, warnings: &mut Vec<String>) -> Vec<BackupStatus> {
    let status = |BackupFacts { cluster, interval, head }: &BackupFacts| {
        let (found, now) = (head.as_ref().ok().and_then(Option::as_ref), snapshot.now);
        let newest = found.and_then(|head| head.newest.as_ref());
        // Changes count only on top of a snapshot.
        let saved =
            newest.zip(found).map(|(it, head)| if it.line == head.line { head.time.max(it.time) } else { it.time });
        let is_older = |time, limit: Duration| now.duration_since(time).as_secs_f64() > limit.as_secs_f64();
        let lateness = match newest.zip(saved) {
            None => Some("has no backup yet".into()),
            Some((newest, _)) if is_older(newest.time, interval.saturating_add(SNAPSHOT_GRACE)) => {
                Some(format!("is overdue for a backup: the newest is {} old", age(newest.time, now)))
            }
            Some((_, saved)) if is_older(saved, CHANGES_GRACE) => {
                Some(format!("has had none of its changes saved for {}", age(saved, now)))
            }
            Some(_) => None,
        };
        if let Some(lateness) = &lateness {
            let reports = snapshot.current_reports().collect_vec();
            let cause =
                head.clone().err().or_else(|| obstacle(&reports, *cluster)).or_else(|| failure(&reports, *cluster));
            warnings.push(format!("etcd {cluster} {lateness}; {}", cause.as_deref().unwrap_or("one may be under way")));
        }
        BackupStatus {
            cluster: cluster.name(),
            id: newest.map(|taken| taken.id.clone()),
            time: newest.map(|taken| taken.time),
            age_seconds: newest.map(|taken| seconds(taken.time, now)),
            saved_until: saved,
            overdue: lateness.is_some(),
        }
    };
    snapshot.etcd.backups.iter().map(status).collect()
}

fn seconds(since: Timestamp, now: Timestamp) -> i64 {
    now.duration_since(since).as_secs().max(0)
}

/// Why none of the Masters with these reports can take a backup.
pub fn obstacle(reports: &[&Health], cluster: EtcdKind) -> Option<String> {
    let votes = |report: &&&Health| report.member(cluster).is_some_and(|member| member.failure().is_none());
    let healthy = reports.iter().filter(votes).collect_vec();
    let cause = match healthy.iter().any(|report| report.keeps_etcd) {
        true => return None,
        false if healthy.is_empty() => "no Master reports a member with a quorum",
        false => {
            "the Masters run the agent of keelson 0.1, which takes no backups; a roll that replaces them ends that"
        }
    };
    Some(cause.into())
}

/// What a Master says of its attempts.
pub fn failure(reports: &[&Health], cluster: EtcdKind) -> Option<String> {
    reports.iter().find_map(|report| {
        Some(format!("{} says: {}", report.instance, report.member(cluster)?.detail.backup_failure.as_ref()?))
    })
}
