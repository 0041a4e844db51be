//! `keelson node agent`: the tasks of the machine's role, each started again when it fails.

use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use tokio::sync::OnceCell;

use super::board::Board;
use super::{backups, cloud, cluster, etcd, gateway, health, issuer, machine, orders, routes, status, volume};
use crate::config::{MachineConfig, Source};
use crate::model::Role;
use crate::node::retry_log::RetryLog;

/// Runs until the process is ended.
pub async fn run() -> Result<()> {
    let machine = &machine::load()?;
    let MachineConfig { node, source, config } = machine;
    let settings = &config.agent;
    tracing::info!("agent of {} {} in {}", config.role, node.name, config.cluster_name);

    // Each task waits for AWS by itself, so that the pod network and the gateway never do.
    let (state, clients) = (&OnceCell::new(), &OnceCell::new());
    let board = &Board::default();
    let mut tasks = Vec::new();
    if let Source::Aws { region, store } = source {
        let state = move || state.get_or_try_init(|| cloud::state(store, &config.cluster_name));
        tasks.push(supervise("status", move || async move { status::publish(state().await?, region, board).await }));
        tasks.push(supervise("orders", move || async move {
            orders::listen(state().await?, machine, &board.is_faulty).await
        }));
        if config.certificates.own_etcd {
            tasks.push(supervise("etcd's orders", move || async move {
                orders::follow_for_etcd(state().await?, machine, board).await
            }));
        }
    }
    for member in &settings.etcd {
        tasks.push(supervise("etcd's upkeep", move || etcd::upkeep::run(machine, member.cluster)));
        tasks.push(supervise("backups", move || async move {
            let state = match source {
                Source::Aws { store, .. } => {
                    Some(state.get_or_try_init(|| cloud::state(store, &config.cluster_name)).await?)
                }
                Source::Bundle { .. } => None,
            };
            backups::run(state, machine, member.cluster, board).await
        }));
    }
    if let Some(settings) = &settings.routes {
        tasks.push(supervise("pod routes", move || routes::run(settings.clone(), node)));
    }
    if let Some(settings) = &settings.gateway {
        tasks.push(supervise("gateway", move || gateway::run(settings.clone(), node)));
    }
    match (source, &settings.cluster) {
        (Source::Aws { region, store }, Some(settings)) if config.role == Role::Master => {
            let state = move || state.get_or_try_init(|| cloud::state(store, &config.cluster_name));
            let clients = move || clients.get_or_try_init(|| cloud::clients(region));
            tasks.push(supervise(
                "health",
                move || async move { health::publish(state().await?, machine, board).await },
            ));
            tasks.push(supervise("members' names", move || async move {
                volume::keep_names(clients().await?, state().await?, machine).await
            }));
            tasks.push(supervise("issuer", move || async move {
                issuer::serve(state().await?.clone(), clients().await?.clone(), config.cluster_id.clone()).await
            }));
            tasks.push(supervise("add-ons and labels", move || async move {
                let source =
                    cluster::Source::Store { state: state().await?.clone(), ec2: clients().await?.ec2.clone() };
                cluster::run(settings.clone(), node, source).await
            }));
        }
        (Source::Bundle { exported, live: Some(live) }, Some(settings)) => {
            let source = move || cluster::Source::Bundle { live: live.clone(), exported: *exported };
            tasks.push(supervise("add-ons and labels", move || cluster::run(settings.clone(), node, source())));
        }
        _ => {}
    }
    join_all(tasks).await;
    // With no task to run the agent stays, or systemd would keep starting it.
    std::future::pending().await
}

fn supervise<'a, F>(name: &'a str, start: impl Fn() -> F + 'a) -> LocalBoxFuture<'a, ()>
where
    F: Future<Output = Result<()>> + 'a,
{
    let again_and_again = async move {
        let mut failures = RetryLog::default();
        loop {
            failures.note(Box::pin(start()).await.map_err(|error| error.context(name.to_owned())));
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    again_and_again.boxed_local()
}
