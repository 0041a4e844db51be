//! Keeps new calls from a member that is about to stop, so that other machines' API servers lose no write.
//!
//! On SIGTERM etcd cuts off the calls that it has begun, and an API server cannot repeat a write whose fate it does
//! not know. But etcd also tells each connection the last call that it has seen (HTTP/2's GOAWAY), and gRPC sends the
//! later ones to another member by itself. So calls are held back in the network until etcd has answered the rest.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;

use crate::etcd::Client;
use crate::node::port_rules::{PortRules, Senders};
use crate::wait::{Seen, Wait};

const RULES: PortRules<'_> =
    PortRules { table: "keelson-etcd", senders: Senders::Others, lifetime: Duration::from_secs(30) };
/// An IPv6 header and the longest TCP header.
const LONGEST_BARE_ACK: usize = 40 + 60;
/// Held calls wait meanwhile, so a member that is stuck is not waited for long.
const ANSWERING_TIME: Duration = Duration::from_secs(3);

pub async fn start(ports: &BTreeSet<u16>) -> Result<()> {
    drop_data(&RULES, ports).await
}

/// For a member that goes on running, and gets the calls when TCP sends them again.
pub async fn briefly(rules: &PortRules<'_>, ports: &BTreeSet<u16>) -> Result<()> {
    drop_data(rules, ports).await?;
    tokio::time::sleep(rules.lifetime).await;
    rules.remove().await
}

/// A packet that carries data either ends a write, or is long. Bare acknowledgements pass, or etcd's answers would
/// stall.
async fn drop_data(rules: &PortRules<'_>, ports: &BTreeSet<u16>) -> Result<()> {
    rules.set(ports, &["tcp flags & psh != 0 drop", &format!("meta length > {LONGEST_BARE_ACK} drop")]).await
}

pub async fn end() -> Result<()> {
    RULES.remove().await
}

/// Returns when two looks in a row find no call in flight: one alone would miss a call that is still being read, or
/// an answer that is still being written.
pub async fn wait_for_answers(members: &[Client]) -> Result<()> {
    let was_idle = Cell::new(false);
    let look = async || {
        let calls: u64 =
            try_join_all(members.iter().map(Client::metrics)).await?.iter().map(|it| it.calls_in_flight()).sum();
        let settled = was_idle.replace(calls == 0) && calls == 0;
        Ok(if settled { Seen::Ready(()) } else { Seen::Pending(format!("{calls} are in flight")) })
    };
    Wait::new("etcd to answer its last calls", ANSWERING_TIME).every(Duration::from_millis(100)).until(look).await
}
