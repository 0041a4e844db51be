//! The loop: observe, decide, perform.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use super::Restorer;
use crate::aws::{fleet, members};
use crate::config::{Restore, RestoreStage};
use crate::ops::{Running, volumes};
use crate::restore::{self, Action, Memory, Step};
use crate::roll::Volumes;
use crate::state::StatusCache;
use crate::wait::Wait;

const PAUSE: Duration = Duration::from_millis(500);
/// How long calls may keep failing.
const RETRY_TIMEOUT: Duration = Duration::from_mins(2);

impl Restorer<'_> {
    /// Returns once the Masters run on the new data.
    pub(super) async fn drive(&self, mut restore: Restore) -> Result<Restore> {
        let (Running { state, cluster, id, .. }, aws) = (self.running, self.clients);
        let (start, cache, mut memory, task) =
            (Instant::now(), StatusCache::default(), Memory::default(), self.ui.task("restore"));
        loop {
            let read = async || {
                // The statuses first: a volume that a machine says it has is then in the listing.
                let (statuses, health) = tokio::try_join!(cache.read(state), state.health())?;
                let (fleet, found) = tokio::try_join!(fleet::observe_machines(aws, id), members::volumes(aws, id))?;
                anyhow::Ok((fleet::launch_failures(aws, &fleet).await?, fleet, found, statuses, health))
            };
            let (failures, mut fleet, found, statuses, health) = Wait::new("AWS", RETRY_TIMEOUT).retry(read).await?;
            let known = Volumes { cluster, fleet: &fleet, statuses: &statuses, found: &found };
            let mut world = restore::observe(&restore, &known, &health, failures, Timestamp::now());
            let action = match restore::next_step(&restore, &mut world, &mut memory, start.elapsed()) {
                Step::Act(action) => action,
                Step::Wait(obstacle) => {
                    task.status(obstacle);
                    sleep(PAUSE).await;
                    continue;
                }
                Step::Started => return Ok(restore),
                Step::Abandon(cause) => {
                    self.withdraw().await?;
                    return Err(anyhow!(
                        "the restore is refused, and nothing was stopped: {cause}\n  \
                         fix: mend that, or name an earlier moment with --backup or --at"
                    ));
                }
                Step::Stop(cause) => {
                    return Err(anyhow!("{cause}\n  fix: mend that, and run the same command to resume"));
                }
            };
            if let Some(next) = action.applied_to(&restore) {
                state.put_restore(&next).await?;
                restore = next;
            }
            let news = match &action {
                Action::RenewVolumes(group) => Box::pin(volumes::renew(aws, state, &known, group, self.ui)).await?,
                Action::Terminate { machine, shrink } => {
                    let instance = fleet.instance(machine).context("it has gone")?.clone();
                    let group = fleet.groups.iter_mut().find(|group| group.group == instance.group);
                    fleet::terminate(aws, group, &instance, *shrink).await?;
                    format!("{machine} ({}) can take no part, and is terminated", instance.group)
                }
                Action::Choose(builder) => format!("{builder} checks the backup, and replays its changes"),
                Action::Advance { to: RestoreStage::Stop, .. } => "stopping every API server, and etcd".into(),
                Action::Advance { to: RestoreStage::Start, .. } => "starting on the new data".into(),
                Action::Advance { .. } => "the backup is sound; each Master lays the new data beside the old".into(),
            };
            self.ui.say(news);
            memory.record(&action, &world);
        }
    }
}
