//! From what AWS and the store said to the world that a restore decides on.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::world::{Server, State, World};
use crate::config::{Health, Restore};
use crate::fleet::{Instance, Phase};
use crate::model::Role;
use crate::roll::Volumes;

/// By then a machine has published a status, if its agent ever will.
const BOOT_TIME: Duration = Duration::from_mins(5);

pub fn observe(
    restore: &Restore,
    volumes: &Volumes<'_>,
    health: &[Health],
    launch_failures: BTreeMap<String, String>,
    now: Timestamp,
) -> World {
    let server = |instance: &Instance| {
        let status = volumes.statuses.get(&instance.id);
        let has_old_agent = health.iter().any(|report| report.instance == instance.id && !report.keeps_etcd);
        let state = match status {
            _ if instance.phase == Phase::Terminating => State::ShuttingDown,
            _ if has_old_agent || volumes.need_another_machine_than(instance) => State::Unfit,
            None if instance.certificates_issued + BOOT_TIME < now => State::Unfit,
            None => State::Unknown,
            Some(status) => match (&status.bootstrap, status.fatal_fault()) {
                (Some(_), Some(fault)) => State::Broken(fault.to_string()),
                (Some(step), None) => State::Booting(step.clone()),
                (None, _) => State::Running,
            },
        };
        let answer = status.and_then(|status| status.restore.clone()).filter(|answer| answer.answers(restore));
        let (id, group) = (instance.id.clone(), instance.group.clone());
        Server { id, group, is_master: instance.role == Role::Master, state, answer }
    };
    World {
        servers: volumes.fleet.instances.iter().filter(|instance| instance.role.serves_api()).map(server).collect(),
        lost_volumes: restore.groups.iter().filter(|group| volumes.are_lost(group)).cloned().collect(),
        launch_failures,
    }
}
