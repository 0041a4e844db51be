//! Waiting for one group of API servers to take over the public load balancer from another.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;

use crate::aws::clients::Clients;
use crate::aws::fleet;
use crate::fleet::{Instance, Phase, TargetState};
use crate::layout::keys;
use crate::plan::{HEALTHY_WITHIN, Handover};
use crate::state::ClusterState;
use crate::ui::Ui;
use crate::wait::{Seen, Wait};

const LIMIT: Duration = Duration::from_secs(15 * 60);

/// Returns when every machine of the new groups is an endpoint of the `kubernetes` Service and a healthy target.
pub async fn wait(
    aws: &Clients,
    cluster_id: &str,
    state: &ClusterState,
    handover: &Handover,
    target_group: &str,
    ui: &Ui,
) -> Result<()> {
    let groups = handover.to.join(", ");
    // A damaged report is no reason to go without the check: its Master writes the next within seconds.
    if state.store().list(keys::HEALTH).await?.is_empty() {
        ui.warn(format_args!(
            "no Master has reported its health, so the load balancer switches to {groups} without a check"
        ));
        return Ok(());
    }
    let look = async || {
        let (fleet, health, targets) = futures::try_join!(
            fleet::observe(aws, cluster_id),
            state.health(),
            fleet::target_states(aws, target_group)
        )?;
        let endpoints = health.into_iter().max_by_key(|health| health.time).map(|health| health.api_servers);
        let serves = |machine: &Instance| {
            machine.address.is_some_and(|address| endpoints.iter().flatten().contains(&address))
                && targets.get(&machine.id) == Some(&TargetState::Healthy)
        };
        let coming = |machine: &&Instance| matches!(machine.phase, Phase::Launching | Phase::InService);
        let successors = fleet.live().filter(coming).filter(|one| handover.to.contains(&one.group)).collect_vec();
        let late = successors.iter().filter(|machine| !serves(machine));
        Ok(match late.map(|machine| &machine.id).join(", ") {
            _ if successors.is_empty() => Seen::Pending("no machine has launched".into()),
            late if late.is_empty() => Seen::Ready(()),
            late => Seen::Pending(format!("not serving yet: {late}")),
        })
    };
    Wait::new(format!("{groups} to serve the API"), LIMIT).every(Duration::from_secs(2)).until(look).await?;
    // AWS's report of a target's health does not say that each of the load balancer's nodes has seen it.
    let task = ui.task("public load balancer");
    task.status(format!("allowing {} s for its health checks to pass", HEALTHY_WITHIN.as_secs()));
    tokio::time::sleep(HEALTHY_WITHIN).await;
    Ok(())
}
