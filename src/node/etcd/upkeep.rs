//! What the agent beside etcd's leader does for all members: it defragments them, and clears alarms that are over.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use tokio::time::sleep;

use super::member::LocalMember;
use crate::config::MachineConfig;
use crate::etcd::{AlarmKind, Client, Member};
use crate::model::EtcdKind;
use crate::node::retry_log::RetryLog;

const PERIOD: Duration = Duration::from_secs(10);
/// Less is not worth stalling a member for.
const LEAST_GAIN: u64 = 100 << 20;

#[derive(Clone, Copy, Debug)]
struct Database {
    leads: bool,
    size: u64,
    in_use: u64,
    quota: u64,
    is_sending_a_snapshot: bool,
}

pub async fn run(machine: &MachineConfig, cluster: EtcdKind) -> Result<()> {
    let (own, mut failures) = (LocalMember::new(machine, cluster)?, RetryLog::default());
    loop {
        sleep(PERIOD).await;
        if own.client.status().await.is_ok_and(|status| status.leads()) {
            failures.note(round(&own).await.with_context(|| format!("the upkeep of etcd {cluster} waits")));
        }
    }
}

/// One member at most, and only while every member answers.
async fn round(own: &LocalMember) -> Result<()> {
    let (cluster, leader) = (own.cluster, &own.client);
    let members = leader.members().await?;
    let alarms = if leader.check_health().await.is_ok() { Vec::new() } else { leader.alarms().await? };
    for alarm in alarms.iter().filter(|alarm| alarm.kind == AlarmKind::Corrupt) {
        if members.iter().all(|member| member.id != alarm.member) {
            leader.disarm(alarm).await?;
        }
    }
    let is_full = alarms.iter().any(|alarm| alarm.kind == AlarmKind::NoSpace);
    if is_full {
        // The API servers' own compaction begins with a write.
        leader.compact(leader.position().await?.revision).await?;
    }
    let (clients, databases): (Vec<_>, Vec<_>) =
        try_join_all(members.iter().map(|member| look(leader, member))).await?.into_iter().unzip();
    if let Some(next) = next_to_defragment(&databases, is_full) {
        let Database { size, in_use, .. } = databases[next];
        tracing::info!("defragmenting {} of etcd {cluster}, which uses {in_use} of {size} bytes", members[next].name());
        return clients[next].defragment().await;
    }
    if databases.iter().all(Database::has_room) {
        for alarm in alarms.iter().filter(|alarm| alarm.kind == AlarmKind::NoSpace) {
            tracing::info!("etcd {cluster} has room again, so its alarm is cleared");
            leader.disarm(alarm).await?;
        }
    }
    Ok(())
}

async fn look(leader: &Client, member: &Member) -> Result<(Client, Database)> {
    let ask = async {
        let client = leader.of(member).context("it has not started")?;
        let (status, metrics, _) = tokio::try_join!(client.status(), client.metrics(), client.position())?;
        let database = Database {
            leads: status.leads(),
            size: status.db_size.unsigned_abs(),
            in_use: status.db_size_in_use.unsigned_abs(),
            quota: metrics.quota(),
            is_sending_a_snapshot: metrics.is_sending_a_snapshot(),
        };
        anyhow::Ok((client, database))
    };
    ask.await.with_context(|| format!("member {}", member.name()))
}

impl Database {
    /// With less, the alarm would be back at once.
    fn has_room(&self) -> bool {
        self.size <= self.quota / 20 * 19
    }

    fn is_worth_defragmenting(&self, is_full: bool) -> bool {
        let gain = self.size.saturating_sub(self.in_use);
        let is_tight = is_full || self.size >= self.quota / 5 * 4;
        if is_tight { gain >= self.size / 10 } else { gain >= LEAST_GAIN.max(self.size / 2) }
    }
}

/// The leader goes last. A member would stall until the snapshot that it is sending has gone.
fn next_to_defragment(databases: &[Database], is_full: bool) -> Option<usize> {
    let worth = databases.iter().enumerate().filter(|(_, database)| database.is_worth_defragmenting(is_full));
    let (next, database) = worth.min_by_key(|(_, database)| (database.leads, database.is_sending_a_snapshot))?;
    (!database.is_sending_a_snapshot).then_some(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn database(size_mib: u64, in_use_mib: u64) -> Database {
        Database {
            leads: false,
            size: size_mib << 20,
            in_use: in_use_mib << 20,
            quota: 2 << 30,
            is_sending_a_snapshot: false,
        }
    }

    #[test]
    fn a_member_is_defragmented_for_half_its_size_or_for_a_tenth_when_room_is_short() {
        for (size, in_use, is_full, is_worth) in [
            (150, 60, false, false),
            (1000, 600, false, false),
            (1000, 400, false, true),
            (1700, 1500, false, true),
            (1000, 850, true, true),
            (2050, 2000, true, false),
        ] {
            assert_eq!(database(size, in_use).is_worth_defragmenting(is_full), is_worth, "{in_use} of {size}");
        }
    }

    #[test]
    fn the_leader_goes_last_and_a_snapshot_is_waited_for() {
        let (bloated, lean) = (database(1000, 100), database(100, 100));
        let (leader, sending) =
            (Database { leads: true, ..bloated }, Database { is_sending_a_snapshot: true, ..bloated });
        assert_eq!(next_to_defragment(&[leader, sending, bloated], false), Some(2));
        assert_eq!(next_to_defragment(&[leader, sending, lean], false), None);
        assert_eq!(next_to_defragment(&[leader, lean, lean], false), Some(0));
    }
}
