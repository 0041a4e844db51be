//! Gives a Master group blank volumes for those that are gone or damaged.

use anyhow::Result;

use super::update;
use crate::aws::clients::Clients;
use crate::aws::members;
use crate::roll::Volumes;
use crate::state::ClusterState;
use crate::ui::Ui;

/// Says what it has done. The caller holds the lock.
pub async fn renew(aws: &Clients, state: &ClusterState, known: &Volumes<'_>, group: &str, ui: &Ui) -> Result<String> {
    let mut news = format!("{group} has a new volume");
    for volume in known.damaged(group) {
        members::set_aside(aws, volume).await?;
        news += &format!("; {} is damaged, and stays until you delete it", volume.id);
    }
    update::make_volumes(aws, state, ui).await?;
    Ok(news)
}
