//! etcd's leader passes the lead on at a moment in which no member has a call in flight.
//!
//! A leader that is handing over drops the writes that reach it, and their clients hear of that only at etcd's timeout.
//! Every member also fails the reads that it has begun. So the leader announces the handover in a key, and each Master
//! holds calls back from its member for a moment.

use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::time::sleep;

use super::hold;
use super::member::LocalMember;
use crate::config::MachineConfig;
use crate::model::EtcdKind;
use crate::node::port_rules::{PortRules, Senders};

/// Its value is the leader's name.
const ANNOUNCEMENT: &str = "/keelson/handover";
/// For the other Masters to set their rules, and for their members to answer what they have begun.
const NOTICE: Duration = Duration::from_millis(400);
/// TCP sends a held call again after 0.2, 0.6 and 1.4 s, which is within the 2 s that etcd's health checks get.
const PAUSE: Duration = Duration::from_millis(800);

/// If this member leads, makes a healthy one the leader and returns its name. That spares the rest an election, during
/// which no write succeeds. This machine's own API server must have stopped.
pub async fn pass_lead(own: &LocalMember) -> Result<Option<String>> {
    let Some(successor) = own.client.successor().await? else { return Ok(None) };
    let warn =
        |error: anyhow::Error| tracing::warn!("calls to etcd {} may fail in its handover: {error:#}", own.cluster);
    // A full database takes no announcement, and must still be handed over.
    own.client.put(ANNOUNCEMENT, &own.name).await.unwrap_or_else(warn);
    let transfer = async {
        sleep(NOTICE).await;
        own.client.transfer_leadership(&successor).await
    };
    let (paused, transferred) = tokio::join!(pause(own, Senders::Others), transfer);
    paused.unwrap_or_else(warn);
    transferred.map(|()| Some(successor.name()))
}

/// The agent's part in another member's handover. Returns when its own member is down.
pub async fn follow(machine: &MachineConfig, cluster: EtcdKind) -> Result<()> {
    let own = LocalMember::new(machine, cluster)?;
    let Ok(mut announcements) = own.client.watch_key(ANNOUNCEMENT).await else { return Ok(()) };
    let own_name = Some(BASE64_STANDARD.encode(&own.name));
    while let Ok(revisions) = announcements.next().await {
        if revisions.iter().flat_map(|revision| &revision.events).any(|event| event.value != own_name) {
            pause(&own, Senders::All).await?;
        }
    }
    Ok(())
}

async fn pause(own: &LocalMember, senders: Senders) -> Result<()> {
    let rules = PortRules { table: &format!("keelson-handover-{}", own.cluster), senders, lifetime: PAUSE };
    hold::briefly(&rules, &own.flags.client_ports()?).await
}
