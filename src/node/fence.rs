//! Turns clients away from an API server that has lost etcd's quorum, and from a member that has lost its leader.
//!
//! A load balancer only stops sending new connections, and a kubelet keeps one for days. So the machine resets them
//! itself. A server that stops or restarts in order is left to finish its requests.

use std::collections::BTreeSet;
use std::fs;
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::{join_all, select_ok};
use itertools::Itertools;
use tokio::time::{Instant, sleep};
use url::Url;

use super::containers::{Container, Processes};
use super::etcd::LocalMember;
use super::port_rules::{self, PortRules, Senders};
use super::retry_log::RetryLog;
use super::{machine, programs};
use crate::config::{MachineConfig, StaticPod};
use crate::etcd::{Client, Unanswered};
use crate::layout::{self, paths};

const RULES: PortRules<'_> =
    PortRules { table: "keelson-fence", senders: Senders::Others, lifetime: Duration::from_secs(15) };
const PERIOD: Duration = Duration::from_millis(500);
const RENEW_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trouble {
    NoLeader,
    NoAnswer,
}

impl Trouble {
    fn patience(self) -> Duration {
        match self {
            // Longer than an election.
            Self::NoLeader => Duration::from_secs(3),
            // A member that is busy or starting again still answers the requests that wait for it.
            Self::NoAnswer => Duration::from_secs(15),
        }
    }
}

/// Ports that are of use only while one of some members has a leader.
struct Guarded {
    ports: BTreeSet<u16>,
    members: Vec<Client>,
    /// The API server, if the port is its own.
    server: Option<StaticPod>,
    since: Option<(Trouble, Instant)>,
    is_fenced: bool,
}

impl Guarded {
    fn new(ports: BTreeSet<u16>, members: Vec<Client>) -> Self {
        Self { ports, members, server: None, since: None, is_fenced: false }
    }

    fn note(&mut self, trouble: Option<Trouble>, now: Instant) {
        self.since = trouble.map(|new| self.since.filter(|(old, _)| *old == new).unwrap_or((new, now)));
        self.is_fenced = self.since.is_some_and(|(trouble, since)| self.is_fenced || now >= since + trouble.patience());
    }
}

pub async fn run(machine: &MachineConfig) -> Result<()> {
    // What comes to a virtual IP on the same port is for other API servers too.
    let spared = machine.config.agent.virtual_ip.as_ref().map(|it| it.held.address);
    let exception = spared.map(|address| format!("ip daddr {address} accept"));
    let rules: Vec<&str> = exception.as_deref().into_iter().chain(["reject with tcp reset"]).collect();
    let mut failures = RetryLog::default();
    let mut all = configured()?;
    let (mut fenced, mut renewal, mut read) = (None, Instant::now(), Instant::now());
    loop {
        // A change in place may have brought other members or certificates, and the agent need not restart for that.
        if all.iter().any(|guarded| guarded.since.is_some()) && read.elapsed() >= RENEW_EVERY {
            all.iter_mut()
                .zip(configured()?)
                .for_each(|(old, new)| (old.ports, old.members, old.server) = (new.ports, new.members, new.server));
            read = Instant::now();
        }
        let troubles = join_all(all.iter().map(|guarded| trouble(&guarded.members))).await;
        let is_orderly = [paths::LEAVING, paths::UNDO].iter().any(|path| Path::new(path).exists());
        for (guarded, trouble) in all.iter_mut().zip(troubles) {
            guarded.note(trouble.filter(|_| guarded.is_fenced || !is_orderly), Instant::now());
        }
        let ports: BTreeSet<u16> = all.iter().filter(|it| it.is_fenced).flat_map(|it| it.ports.clone()).collect();
        let is_news = fenced.as_ref() != Some(&ports);
        if is_news && ports.is_empty() {
            RULES.remove().await?;
        } else if !ports.is_empty() && (is_news || Instant::now() >= renewal) {
            RULES.set(&ports, &rules).await?;
            renewal = Instant::now() + RENEW_EVERY;
            let mut outcome = reset_connections(&ports, machine.node.address, spared).await;
            if let Some(server) = all.iter().filter(|it| it.is_fenced).find_map(|it| it.server.as_ref()) {
                outcome = outcome.and(kill_if_ending(server, &machine.node.name).await);
            }
            failures.note(outcome);
        }
        match fenced.replace(ports.clone()) {
            Some(_) if is_news && ports.is_empty() => tracing::info!("etcd has a quorum, so clients are let in again"),
            Some(_) if is_news => {
                tracing::warn!("etcd has no quorum here, so clients of ports {ports:?} are turned away")
            }
            _ => {}
        }
        sleep(PERIOD).await;
    }
}

/// The client of a watch sends nothing that the rules could answer. kube-proxy would keep its old endpoints for 30 s.
async fn reset_connections(ports: &BTreeSet<u16>, own: IpAddr, spared: Option<Ipv4Addr>) -> Result<()> {
    let ports = ports.iter().map(|port| format!("sport = :{port}")).join(" or ");
    let spared = spared.map(|address| format!(" and not src {address}")).unwrap_or_default();
    port_rules::reset(&format!("( {ports} ) and not dst 127.0.0.0/8 and not dst [::1] and not dst [{own}]{spared}"))
        .await
}

/// The kubelet ends a server whose liveness probe fails, as it does without etcd. If the quorum came back late in that
/// shutdown, the server would enter itself in the `kubernetes` Service just before it stops listening.
async fn kill_if_ending(server: &StaticPod, node: &str) -> Result<()> {
    let Some(probe) = &server.probe else { return Ok(()) };
    // These checks would outlast the request.
    let url = Url::parse_with_params(probe, [("exclude", "etcd"), ("exclude", "etcd-readiness")])?;
    let request = programs::probing_client()?.get(url);
    if async { request.send().await?.text().await }.await.is_ok_and(|text| text.contains("[-]shutdown failed")) {
        tracing::warn!("the API server is shutting down without a quorum, and is killed");
        Processes::of(&Container::of(server, node)).await?.finish(Duration::ZERO).await?;
    }
    Ok(())
}

fn configured() -> Result<Vec<Guarded>> {
    let machine = machine::load()?;
    let mut all = Vec::from_iter(machine.api_server().map(of_api_server).transpose()?.flatten());
    // Other machines' API servers spread their calls over all members that accept them.
    for member in LocalMember::all(&machine)? {
        all.push(Guarded::new(member.flags.client_ports()?, vec![member.client]));
    }
    Ok(all)
}

/// `None` if it reaches etcd without certificates, which keelson's client cannot.
fn of_api_server(pod: StaticPod) -> Result<Option<Guarded>> {
    let names = ["etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile"];
    let [Some(servers), Some(authority), Some(cert), Some(key)] = names.map(|name| pod.flag(name)) else {
        return Ok(None);
    };
    let read = |path: &str| fs::read(path).with_context(|| format!("cannot read {path}"));
    let client = Client::new(String::new(), &read(authority)?, &[read(cert)?, read(key)?].join(&b'\n'))?;
    let port = pod.flag("secure-port").map_or(Ok(layout::API_PORT), str::parse)?;
    let guarded = Guarded::new([port].into(), servers.split(',').map(|url| client.at(url)).collect());
    Ok(Some(Guarded { server: Some(pod), ..guarded }))
}

/// `None` once one of them has a leader, or gives an answer that says nothing of that.
async fn trouble(members: &[Client]) -> Option<Trouble> {
    let is_silent = std::cell::Cell::new(false);
    let asks = members.iter().map(|member| {
        Box::pin(async {
            match member.status().await {
                Ok(status) if !status.has_leader() => Err(()),
                Err(error) if error.is::<Unanswered>() => {
                    is_silent.set(true);
                    Err(())
                }
                _ => Ok(()),
            }
        })
    });
    select_ok(asks).await.is_err().then(|| if is_silent.get() { Trouble::NoAnswer } else { Trouble::NoLeader })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter a second: `l` has no leader, `a` gives no answer. `#` marks the seconds behind the fence.
    fn fence(seconds: &str) -> String {
        let (mut guarded, start) = (Guarded::new(BTreeSet::new(), Vec::new()), Instant::now());
        let mark = |(second, letter)| {
            let trouble = [('l', Trouble::NoLeader), ('a', Trouble::NoAnswer)].into_iter().find(|it| it.0 == letter);
            guarded.note(trouble.map(|it| it.1), start + Duration::from_secs(second));
            if guarded.is_fenced { '#' } else { '.' }
        };
        (0..).zip(seconds.chars()).map(mark).collect()
    }

    #[test]
    fn an_election_or_a_restart_turns_nobody_away_and_a_lost_quorum_does_until_it_is_back() {
        assert_eq!(fence("lll.lll.aaaaaaaaaall."), ".....................");
        assert_eq!(fence(".lllllaal.l"), "....#####..");
        assert_eq!(fence("aaaaaaaaaaaaaaaaa."), "...............##.");
    }
}
