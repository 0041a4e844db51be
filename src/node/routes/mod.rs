//! A machine's part of the built-in pod network: masquerade and, without a cloud, routes to the other hosts' pods.

mod masquerade;
mod table;

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::{sleep, timeout};

use super::cluster::directory::{self, Latest};
use super::system::{self, QUICK};
use crate::config::RouteSettings;
use crate::model::Node;
use crate::node::retry_log::RetryLog;

/// How soon rules and routes come back after something else, such as a firewall's reload, has removed them.
const REPAIR_EVERY: Duration = Duration::from_secs(10);

pub async fn run(settings: RouteSettings, node: &Node) -> Result<()> {
    let rules = keep_masquerade(&settings);
    if !settings.host_routes {
        return rules.await;
    }
    let (latest, follow) = directory::follow();
    tokio::try_join!(rules, follow, keep_routes(node, latest)).map(drop)
}

async fn keep_masquerade(settings: &RouteSettings) -> Result<()> {
    let script = masquerade::script(&settings.pods, settings.non_masquerade);
    let mut failures = RetryLog::default();
    loop {
        failures.note(system::run("nft", &[&script], QUICK).await);
        sleep(REPAIR_EVERY).await;
    }
}

async fn keep_routes(node: &Node, mut latest: Latest) -> Result<()> {
    let mut failures = RetryLog::default();
    loop {
        let directory = latest.borrow_and_update().clone();
        if let Some(directory) = directory {
            let result = table::converge(node, &directory).await;
            failures.note(result.context("cannot route to other hosts' pods (hosts must share one network)"));
        }
        if let Ok(changed) = timeout(REPAIR_EVERY, latest.changed()).await {
            changed?;
        }
    }
}
