//! The parts of an update that had to wait for a roll. The caller holds the lock. Nothing else is touched: a drift is
//! for an update to show first.

use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;

use super::prepare::{Update, prepare_as_applied};
use crate::aws::apply::{Applier, Pass};
use crate::aws::clients::Clients;
use crate::aws::fleet;
use crate::layout::tags;
use crate::model::Role;
use crate::ops::built;
use crate::plan::{Action, Change, Kind};
use crate::state::ClusterState;
use crate::ui::Ui;
use crate::wait::{Seen, Wait};

/// The second half of an upgrade: workers and add-ons follow the API servers to their version.
pub async fn release_workers(aws: &Clients, state: &ClusterState, ui: &Ui) -> Result<()> {
    let (Some(applied), Some(live)) = futures::try_join!(state.applied(), state.live())? else { return Ok(()) };
    if built::as_applied(state, &applied).is_some_and(|built| built.versions.kubernetes == live.version) {
        return Ok(());
    }
    let update = Box::pin(prepare_as_applied(aws, state)).await?;
    update.launch_anew(|change| changes_tag(change, tags::KUBERNETES_VERSION), ui).await?;
    // Last, since its version says that this is done.
    update.publish_live(&Applier::new(&update.observer(), &update.situation.inventory)).await
}

/// The second half of an upgrade of etcd that has taken a step between. Says whether Masters are outdated now.
pub async fn release_etcd(aws: &Clients, state: &ClusterState, cluster_id: &str, ui: &Ui) -> Result<bool> {
    let is_held = async || built::etcd_is_held(state, &fleet::observe(aws, cluster_id).await?).await;
    if !is_held().await? {
        return Ok(false);
    }
    let update = Box::pin(prepare_as_applied(aws, state)).await?;
    let is_masters = |change: &Change| {
        let role = update.cluster.group(&change.key.name).map(|group| group.role);
        change.key.kind == Kind::LaunchTemplate && role == Some(Role::Master) && changes_tag(change, tags::CONFIG_HASH)
    };
    // There is none while a Master has yet to take the step.
    if !update.plan.changes.iter().any(is_masters) {
        return Ok(false);
    }
    update.launch_anew(is_masters, ui).await?;
    let look =
        async || Ok(if is_held().await? { Seen::Pending("they name the old etcd".into()) } else { Seen::Ready(true) });
    Wait::new("the Masters' launch templates", Duration::from_mins(1)).until(look).await
}

/// Makes the volumes that members lack.
pub async fn make_volumes(aws: &Clients, state: &ClusterState, ui: &Ui) -> Result<()> {
    let is_new_volume = |change: &&Change| change.key.kind == Kind::Volume && change.found().is_none();
    Box::pin(prepare_as_applied(aws, state)).await?.run(Pass::Build, is_new_volume, ui).await
}

/// Removes a Master group whose members have left etcd, and whose machines have gone.
pub async fn remove_master_group(aws: &Clients, state: &ClusterState, group: &str, ui: &Ui) -> Result<()> {
    state.forget_health(group).await?;
    let is_own = |change: &&Change| {
        matches!(change.key.kind, Kind::AutoScalingGroup | Kind::LaunchTemplate) && change.key.name == group
    };
    Box::pin(prepare_as_applied(aws, state)).await?.run(Pass::Delete, is_own, ui).await
}

fn changes_tag(change: &Change, tag: &str) -> bool {
    matches!(&change.action, Action::Update(wanted, found) if wanted.tags.get(tag) != found.tags.get(tag))
}

impl Update<'_> {
    /// Changes the chosen launch templates, once the store has what they launch.
    async fn launch_anew(&self, is_chosen: impl Fn(&Change) -> bool, ui: &Ui) -> Result<()> {
        try_join_all(self.plan.new_configs.iter().map(|config| self.state.put_config(config))).await?;
        self.run(Pass::Build, |change| change.key.kind == Kind::LaunchTemplate && is_chosen(change), ui).await
    }

    async fn run(&self, pass: Pass, is_chosen: impl Fn(&&Change) -> bool, ui: &Ui) -> Result<()> {
        let observer = self.observer();
        let applier = Applier::new(&observer, &self.situation.inventory);
        Box::pin(applier.run(pass, self.plan.changes.iter().filter(is_chosen), ui)).await
    }
}
