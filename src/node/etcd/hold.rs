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
use itertools::Itertools;

use crate::etcd::Client;
use crate::node::system::{self, QUICK};
use crate::wait::{Seen, Wait};

const TABLE: &str = "inet keelson-etcd";
/// The rules lapse by themselves, so a keelson that is killed leaves no member deaf.
const LIFETIME: Duration = Duration::from_secs(30);
/// An IPv6 header and the longest TCP header.
const LONGEST_BARE_ACK: usize = 40 + 60;
/// Held calls wait meanwhile, so a member that is stuck is not waited for long.
const ANSWERING_TIME: Duration = Duration::from_secs(3);

pub async fn start(ports: &BTreeSet<u16>) -> Result<()> {
    system::run("nft", &[&script(ports)], QUICK).await.map(drop)
}

pub async fn end() -> Result<()> {
    system::run("nft", &[&removal()], QUICK).await.map(drop)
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

/// Drops each packet from another machine that carries data: it either ends a write, or is long. Bare
/// acknowledgements pass, or etcd's answers would stall.
fn script(ports: &BTreeSet<u16>) -> String {
    let ports = ports.iter().map(|port| format!("{port} timeout {}s", LIFETIME.as_secs())).join(", ");
    let rule = format!(r#"add rule {TABLE} hold iifname != "lo" tcp dport @ports"#);
    format!(
        "{}\n\
         add table {TABLE}\n\
         add set {TABLE} ports {{ type inet_service; flags timeout; }}\n\
         add element {TABLE} ports {{ {ports} }}\n\
         add chain {TABLE} hold {{ type filter hook input priority 0; }}\n\
         {rule} tcp flags & psh != 0 drop\n\
         {rule} meta length > {LONGEST_BARE_ACK} drop\n",
        removal()
    )
}

/// nftables cannot delete a table that is not there.
fn removal() -> String {
    format!("add table {TABLE}\ndelete table {TABLE}")
}
