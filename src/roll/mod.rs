//! Replacing machines without anybody noticing.
//!
//! `survey` says which machines are out of date, `observe` reads the world, `decide` picks the next step with no
//! I/O, and `drive` loops over the last two and performs the steps.

mod decide;
mod drive;
mod limits;
mod observe;
mod perform;
mod plan;
mod progress;
mod readings;
mod scope;
mod survey;

use anyhow::Result;

pub use decide::{Goal, Options};
pub use drive::Roll;
pub use plan::{Plan, Selection};
pub use progress::Output;
pub use survey::Survey;

use crate::aws::clients::Clients;
use crate::model::Cluster;
use crate::state::ClusterState;
use crate::ui::Ui;

/// Drains instances and ends them for good, so that their groups shrink. The caller holds the lock.
pub async fn retire(
    clients: &Clients,
    state: &ClusterState,
    cluster: &Cluster,
    ids: &[String],
    cloud_only: bool,
    ui: &Ui,
) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let roll = Roll {
        clients,
        state,
        cluster,
        cluster_id: &state.spec().await?.id,
        options: Options { goal: Goal::Retire, ..Options::default() },
        cloud_only,
        output: Output::Text,
        ui,
    };
    Box::pin(roll.run(&Plan::retiring(ids))).await.map(drop)
}
