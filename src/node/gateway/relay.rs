//! The relay beside an API server. The egress selector knows one proxy; this finds a live gateway for each connection.

use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use hyper::StatusCode;
use socket2::SockRef;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;

use super::tunnel::{self, Refusal, STEP_LIMIT, Stream};
use crate::files;
use crate::model::Role;
use crate::node::cluster::directory::{Entry, Latest};

/// How long one gateway has to itself before the next is tried beside it: what a dead worker costs a connection.
const HEAD_START: Duration = Duration::from_millis(250);
/// Ends a tunnel through another worker than the destination's once what was sent has gone untaken for this long,
/// so that the API server opens a new one. Tunnels to the destination's own worker may stall, as an upload does.
const DETOUR_STALL_LIMIT: Duration = Duration::from_secs(8);
const MOST_GATEWAYS_TRIED: usize = 16;
const MOST_TUNNELS: usize = 8192;

pub struct Relay {
    pub tls: TlsConnector,
    /// The gateways' port.
    pub port: u16,
    pub directory: Latest,
}

/// Whoever can open the socket speaks with the API server's certificate, so only its owner can.
pub fn listen(path: &Path) -> Result<UnixListener> {
    let bind = || -> Result<UnixListener> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Made in a closed folder and moved over the last run's, so it is never open to others, nor missing.
        let closed = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir_in(folder)?;
        let fresh = closed.path().join("socket");
        let listener = UnixListener::bind(&fresh)?;
        fs::set_permissions(&fresh, fs::Permissions::from_mode(files::PRIVATE))?;
        fs::rename(fresh, path)?;
        Ok(listener)
    };
    bind().with_context(|| format!("cannot listen on {}", path.display()))
}

impl Relay {
    pub async fn serve(self, listener: UnixListener) -> Result<()> {
        let (relay, places) = (Arc::new(self), Arc::new(Semaphore::new(MOST_TUNNELS)));
        loop {
            let place = places.clone().acquire_owned().await?;
            match listener.accept().await {
                Ok((stream, _)) => {
                    let relay = relay.clone();
                    tokio::spawn(async move {
                        relay.attend(stream).await;
                        drop(place);
                    });
                }
                Err(error) => tunnel::recover_from(error).await,
            }
        }
    }

    async fn attend(&self, stream: UnixStream) {
        if let Err(error) = tunnel::answer(Box::new(stream), |destination| self.open(destination)).await {
            tracing::debug!("a tunnel ended: {error:#}");
        }
    }

    async fn open(&self, destination: SocketAddr) -> Result<Stream, Refusal> {
        // The directory comes from the API server that is asking, a moment after it starts to serve.
        let mut latest = self.directory.clone();
        timeout(STEP_LIMIT, latest.wait_for(Option::is_some)).await.map(drop).ok();
        let directory = latest.borrow().clone().unwrap_or_default();

        // The control plane's own logs must be readable when no worker is up.
        if directory.machines.iter().any(|machine| machine.role.serves_api() && machine.kubelet == destination) {
            return Ok(Box::new(tunnel::dial(destination).await?));
        }
        self.through_any(&gateways_for(destination.ip(), &directory.machines), destination).await
    }

    /// Only handshakes race. The request goes to one gateway at a time, so the destination sees one connection.
    async fn through_any(&self, gateways: &[&Entry], destination: SocketAddr) -> Result<Stream, Refusal> {
        let mut untried = gateways.iter().take(MOST_GATEWAYS_TRIED);
        let mut handshakes = FuturesUnordered::new();
        let mut last_failure = String::from("the cluster has no worker yet");
        loop {
            if let Some(gateway) = untried.next() {
                handshakes.push(self.connect(gateway, destination.ip()));
            }
            let finished = tokio::select! {
                finished = handshakes.next() => finished,
                () = sleep(HEAD_START), if untried.len() > 0 => continue,
            };
            let Some((gateway, connected)) = finished else {
                let reason = format!("no gateway can be reached: {last_failure}");
                return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, reason));
            };
            last_failure = match async { tunnel::request(connected?, destination).await }.await {
                Ok(Err(refusal)) if refusal.status == StatusCode::SERVICE_UNAVAILABLE => {
                    format!("{gateway}: {refusal}")
                }
                Ok(answer) => return answer,
                Err(error) => format!("{gateway}: {error:#}"),
            };
        }
    }

    async fn connect<'a>(&self, gateway: &'a Entry, destination: IpAddr) -> (&'a str, Result<Stream>) {
        let connected = async {
            let stream = tunnel::dial(SocketAddr::new(gateway.address(), self.port)).await?;
            if !is_home(gateway, destination) {
                SockRef::from(&stream).set_tcp_user_timeout(Some(DETOUR_STALL_LIMIT))?;
            }
            let handshake = timeout(STEP_LIMIT, self.tls.connect(gateway.address().into(), stream));
            Ok(Box::new(handshake.await.context("no TLS handshake")??) as Stream)
        };
        (&gateway.name, connected.await)
    }
}

fn is_home(worker: &Entry, destination: IpAddr) -> bool {
    worker.address() == destination || worker.pods.iter().any(|range| range.contains(&destination))
}

/// The destination's own worker comes first: such a tunnel breaks only when the destination does.
/// The rest share the load, those in service before the others.
fn gateways_for(destination: IpAddr, machines: &[Entry]) -> Vec<&Entry> {
    let mut workers: Vec<&Entry> = machines.iter().filter(|machine| machine.role == Role::Node).collect();
    fastrand::shuffle(&mut workers);
    workers.sort_by_key(|worker| (!is_home(worker, destination), !worker.in_service));
    workers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::cluster::directory::machine;

    #[test]
    fn the_home_worker_is_first_and_those_out_of_service_are_last() {
        let draining = |machine| Entry { in_service: false, ..machine };
        let machines = [
            machine("master", Role::Master, "192.0.2.9", &[]),
            draining(machine("a", Role::Node, "192.0.2.1", &["100.96.1.0/24"])),
            draining(machine("b", Role::Node, "192.0.2.2", &["100.96.2.0/24"])),
            machine("c", Role::Node, "192.0.2.3", &["100.96.3.0/24"]),
        ];
        let order = |destination: &str| -> String {
            gateways_for(destination.parse().unwrap(), &machines).iter().map(|worker| worker.name.as_str()).collect()
        };
        assert_eq!(order("100.96.2.7"), "bca");
        assert_eq!(order("192.0.2.1"), "acb");
        assert!(["cab", "cba"].contains(&order("100.64.0.10").as_str()));
    }
}
