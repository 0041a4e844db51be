//! The second half of an upgrade: workers and add-ons follow the API servers to their version.

use anyhow::Result;
use futures::future::try_join_all;

use super::prepare::prepare_release;
use crate::aws::apply::{Applier, Pass};
use crate::aws::clients::Clients;
use crate::layout::tags;
use crate::plan::{Action, Change, Kind};
use crate::state::ClusterState;
use crate::ui::Ui;

/// The caller holds the lock. Nothing else is touched: a drift is for an update to show first.
pub async fn release_workers(aws: &Clients, state: &ClusterState, ui: &Ui) -> Result<()> {
    let Some(update) = Box::pin(prepare_release(aws, state)).await? else { return Ok(()) };
    let changes_version = |change: &&Change| match &change.action {
        Action::Update(wanted, found) if change.key.kind == Kind::LaunchTemplate => {
            wanted.tags.get(tags::KUBERNETES_VERSION) != found.tags.get(tags::KUBERNETES_VERSION)
        }
        _ => false,
    };
    let observer = update.observer();
    let applier = Applier::new(&observer, &update.situation.inventory);
    try_join_all(update.plan.new_configs.iter().map(|config| state.put_config(config))).await?;
    Box::pin(applier.run(Pass::Build, update.plan.changes.iter().filter(changes_version), ui)).await?;
    // Last, since its version says that this is done.
    update.publish_live(&applier).await
}
