use itertools::Itertools;

use crate::diagnostics::Diagnostics;
use crate::layout::pki;
use crate::model::{
    Component, Etcd, EtcdCluster, EtcdKind, EtcdMember, FlagChange, FlagEdit, PatchTarget, Role, Version,
};
use crate::render::context::Context;
use crate::render::document::Document;
use crate::render::flags::Flags;
use crate::render::listener::{Host, Listener, metrics_host};
use crate::render::pod::{Blueprint, Health, Mount, Program, StaticPod};
use crate::render::versions;

const BIND_FIELD: &str = "bind-address";
const CLIENT_URLS: &str = "listen-client-urls";
const PEER_URLS: &str = "listen-peer-urls";
const METRICS_URLS: &str = "listen-metrics-urls";
const FIRST_WITH_READYZ: Version = Version::new(3, 5, 11);

/// The URLs at which an API server reaches etcd.
#[derive(Default)]
pub struct Storage {
    pub main: Vec<String>,
    pub events: Vec<String>,
    /// What the local members take their clusters to be.
    pub initial_clusters: Vec<String>,
}

/// A Master's members. Its API server uses those alone; one on an APIServer uses every member.
pub fn render(context: &Context, found: &mut Diagnostics) -> (Vec<Document>, Storage) {
    let (mut documents, mut storage) = (Vec::new(), Storage::default());
    if let Etcd::External(external) = &context.cluster.etcd {
        storage.main.clone_from(&external.endpoints);
    }
    for etcd in context.cluster.etcd.clusters() {
        let is_local =
            context.group.role == Role::Master && etcd.members.iter().any(|member| member.group == context.group.name);
        let urls = if is_local {
            let member = MemberPod { context, etcd };
            let pod = member.render(found);
            let local =
                listeners(&pod, CLIENT_URLS).into_iter().map(Listener::dialled).min_by_key(|at| !at.host.is_loopback());
            storage.initial_clusters.extend(pod.flag("initial-cluster"));
            documents.push(pod.into_document(Some("name")));
            Vec::from_iter(local.map(Listener::url))
        } else {
            remote_urls(context, etcd)
        };
        match etcd.kind {
            EtcdKind::Main => storage.main = urls,
            EtcdKind::Events => storage.events = urls,
        }
    }
    (documents, storage)
}

/// Each member's client URL, with the scheme and port that its own group's final flags give it.
fn remote_urls(context: &Context, etcd: &EtcdCluster) -> Vec<String> {
    let mut urls = Vec::new();
    for (name, members) in &etcd.members.iter().chunk_by(|member| &member.group) {
        let Some(group) = context.cluster.group(name) else { continue };
        let member = MemberPod { context: &Context { group, ..*context }, etcd };
        // That group's own rendering reports its faults.
        let pod = StaticPod::render(&member, member.context, &mut Diagnostics::new());
        let listener = outward(&pod, CLIENT_URLS, etcd.kind.client_port());
        urls.extend(members.map(|other| member.url_of(other, listener)));
    }
    urls
}

/// The member that each node of the group runs.
struct MemberPod<'a> {
    context: &'a Context<'a>,
    etcd: &'a EtcdCluster,
}

impl MemberPod<'_> {
    fn render(&self, found: &mut Diagnostics) -> StaticPod {
        let mut pod = StaticPod::render(self, self.context, found);
        if let Some((address, edit)) = self.bind_field() {
            if Host::parse(address).is_none() {
                let fix = "write an IP address, or $NODE_IP_ADDRESS";
                found.error(&edit.origin, format!("etcd cannot bind `{address}`"), fix);
            }
            [CLIENT_URLS, PEER_URLS, METRICS_URLS].into_iter().for_each(|flag| pod.blame(flag, &edit.origin));
        }
        for (flag, port) in [(CLIENT_URLS, self.etcd.kind.client_port()), (PEER_URLS, self.etcd.kind.peer_port())] {
            if self.on_aws().is_some() && outward(&pod, flag, port).port != port {
                let message = format!("on AWS, the security groups let etcd's --{flag} through on port {port} alone");
                found.error(&pod.origin_of(flag), message, format!("listen on https://$NODE_IP_ADDRESS:{port}"));
            }
        }
        pod
    }

    /// On AWS a group is one member, known by its name in the private zone. Hosts are members under their own names.
    fn on_aws(&self) -> Option<&EtcdMember> {
        self.context.group.machines()?;
        self.etcd.members.iter().find(|member| member.group == self.context.group.name)
    }

    fn url_of(&self, member: &EtcdMember, listener: Listener) -> String {
        match member.address {
            Some(address) => Listener { host: Host::Literal(address), ..listener }.url(),
            None => listener.url_at(&self.context.cluster.etcd_host(self.etcd.kind.name(), &member.name)),
        }
    }

    fn own_url(&self, listener: Listener) -> String {
        self.on_aws()
            .map_or_else(|| Listener { host: Host::Node, ..listener }.url(), |member| self.url_of(member, listener))
    }

    /// etcd has no such flag; the field stands for its three lists of URLs.
    fn bind_field(&self) -> Option<(&str, &FlagEdit)> {
        let mut edits = self.settings().fields.iter().chain(&self.settings().extra_args);
        let edit = edits.rfind(|edit| edit.is_of(BIND_FIELD))?;
        match &edit.change {
            FlagChange::Set(address) | FlagChange::Append(address) => Some((address, edit)),
            FlagChange::Remove => None,
        }
    }

    fn listen_flags(&self) -> [(&'static str, String); 3] {
        let bound = self.bind_field().and_then(|(address, _)| Host::parse(address));
        // Peers and other API servers need more than loopback, whatever the field says.
        let outer = bound.filter(|host| !host.is_loopback()).unwrap_or(Host::Node);
        let with_loopback = |tls, host: Host, port| {
            let loopback = (!host.is_loopback() && !host.is_wildcard()).then_some(Host::LOOPBACK);
            loopback.into_iter().chain([host]).map(|host| Listener { tls, host, port }.url()).join(",")
        };
        let kind = self.etcd.kind;
        [
            (CLIENT_URLS, with_loopback(true, outer, kind.client_port())),
            (PEER_URLS, Listener::https(outer, kind.peer_port()).url()),
            (
                METRICS_URLS,
                with_loopback(false, bound.unwrap_or(metrics_host(self.context.cluster)), kind.metrics_port()),
            ),
        ]
    }

    fn flags(&self, version: Version) -> Flags {
        let data_dir = &self.etcd.data_dir;
        // A volume's root holds lost+found.
        let data_dir = if self.on_aws().is_some() { format!("{data_dir}/data") } else { data_dir.clone() };
        let mut flags = Flags::new([
            ("advertise-client-urls", ""),
            ("cert-file", pki::ETCD_SERVER.cert),
            ("client-cert-auth", "true"),
            ("data-dir", &data_dir),
            ("initial-advertise-peer-urls", ""),
            ("initial-cluster", ""),
            ("key-file", pki::ETCD_SERVER.key),
            ("name", self.on_aws().map_or("", |member| &member.name)),
            ("peer-cert-file", pki::ETCD_PEER.cert),
            ("peer-client-cert-auth", "true"),
            ("peer-key-file", pki::ETCD_PEER.key),
            ("peer-trusted-ca-file", pki::ETCD_CA_CERT),
            ("snapshot-count", "10000"),
            ("trusted-ca-file", pki::ETCD_CA_CERT),
        ]);
        self.listen_flags().into_iter().for_each(|(flag, urls)| flags.set(flag, urls));
        if version.at_least(3, 6) {
            flags.set("feature-gates", "InitialCorruptCheck=true");
            flags.set("watch-progress-notify-interval", "5s");
        } else {
            flags.set("experimental-initial-corrupt-check", true);
            flags.set("experimental-watch-progress-notify-interval", "5s");
        }
        if !version.at_least(3, 5) {
            // The default from 3.5: a member that returns does not force an election.
            flags.set("pre-vote", true);
        }
        flags
    }
}

impl Program for MemberPod<'_> {
    fn blueprint(&self) -> Blueprint {
        let version = versions::etcd_version(self.context.cluster, self.etcd);
        let health = if version >= FIRST_WITH_READYZ {
            Health { liveness: "/livez", readiness: Some("/readyz"), startup: "/readyz" }
        } else {
            Health {
                liveness: "/health?exclude=NOSPACE&serializable=true",
                readiness: Some("/health"),
                startup: "/health",
            }
        };
        Blueprint {
            name: self.etcd.kind.pod_name(),
            program: "etcd",
            image: versions::etcd_image(self.context.cluster, version),
            flags: self.flags(version),
            consumed_field: Some(BIND_FIELD),
            mounts: vec![
                Mount::directory("etcd-certs", pki::ETCD_DIR),
                Mount::directory("etcd-data", &self.etcd.data_dir).writable(),
            ],
            requests: &[("cpu", "100m"), ("memory", "100Mi")],
            health,
            grace_period: None,
        }
    }

    fn settings(&self) -> &Component {
        &self.etcd.component
    }

    /// A patch that moved a port of both clusters would make them collide.
    fn patch_target(&self) -> Option<PatchTarget> {
        (self.etcd.kind == EtcdKind::Main).then_some(PatchTarget::Etcd)
    }

    /// Plain HTTP first, since a probe has no client certificate; then the address that others scrape.
    fn health_listener(&self, pod: &StaticPod) -> Option<Listener> {
        let best = |flag| listeners(pod, flag).into_iter().min_by_key(|at| (at.tls, at.host.is_loopback()));
        best(METRICS_URLS).or_else(|| best(CLIENT_URLS))
    }

    fn derive_flags(&self, pod: &mut StaticPod) {
        let client = outward(pod, CLIENT_URLS, self.etcd.kind.client_port());
        let peer = outward(pod, PEER_URLS, self.etcd.kind.peer_port());
        let members = self.etcd.members.iter().map(|member| format!("{}={}", member.name, self.url_of(member, peer)));
        pod.derive("advertise-client-urls", &self.own_url(client));
        pod.derive("initial-advertise-peer-urls", &self.own_url(peer));
        pod.derive("initial-cluster", &members.collect::<Vec<_>>().join(","));
    }
}

fn listeners(pod: &StaticPod, flag: &str) -> Vec<Listener> {
    pod.flag(flag).unwrap_or_default().split(',').filter_map(Listener::parse).collect()
}

/// The flag's listener that other machines reach.
fn outward(pod: &StaticPod, flag: &str, usual_port: u16) -> Listener {
    let best = listeners(pod, flag).into_iter().min_by_key(|at| (at.host.is_loopback(), at.port != usual_port));
    best.unwrap_or(Listener::https(Host::Node, usual_port))
}
