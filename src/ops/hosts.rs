//! Hosts publish nothing to the store, so what the API cannot tell is asked of them directly.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use futures::{StreamExt, stream};
use jiff::Timestamp;
use reqwest::Certificate;
use reqwest::tls::TlsInfo;

use crate::etcd;
use crate::layout::KUBELET_PORT;
use crate::model::{Cluster, EtcdKind, Group, Host};
use crate::pki::{self, Authorities};
use crate::validate::ObservedMachine;

const TIMEOUT: Duration = Duration::from_secs(2);
const AT_ONCE: usize = 256;

pub async fn machines(cluster: &Cluster, authorities: &Authorities) -> Result<Vec<ObservedMachine>> {
    let authority = Certificate::from_pem(authorities.ca_cert().as_bytes())?;
    let client =
        reqwest::Client::builder().no_proxy().timeout(TIMEOUT).tls_certs_only([authority]).tls_info(true).build()?;
    let hosts = cluster.groups.iter().flat_map(|group| group.hosts().iter().map(move |host| (group, host)));
    Ok(stream::iter(hosts).map(|(group, host)| machine(&client, group, host)).buffered(AT_ONCE).collect().await)
}

async fn machine(client: &reqwest::Client, group: &Group, host: &Host) -> ObservedMachine {
    ObservedMachine {
        status: None,
        name: host.node.name.clone(),
        group: group.name.clone(),
        role: group.role,
        address: Some(host.node.address),
        not_running: None,
        detached: false,
        certificates_expire: if group.role.runs_kubelet() {
            kubelet_expiry(client, host.node.address).await
        } else {
            None
        },
    }
}

/// A host's certificates are issued together, so the one that its kubelet shows speaks for all.
async fn kubelet_expiry(client: &reqwest::Client, address: IpAddr) -> Option<Timestamp> {
    let reply = client.head(format!("https://{}/healthz", SocketAddr::new(address, KUBELET_PORT))).send().await.ok()?;
    pki::der_expiry(reply.extensions().get::<TlsInfo>()?.peer_certificate()?).ok()
}

pub async fn leads_etcd(authorities: &Authorities, kind: EtcdKind, address: IpAddr) -> Result<bool> {
    let credential = authorities.etcd_client(Duration::from_mins(5))?;
    let identity = format!("{}{}", credential.cert, credential.key);
    let member = SocketAddr::new(address, kind.client_port());
    let client =
        etcd::Client::new(format!("https://{member}"), authorities.etcd_ca_cert().as_bytes(), identity.as_bytes())?;
    Ok(client.status().await.with_context(|| format!("cannot ask {member}"))?.leads())
}
