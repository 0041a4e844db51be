//! Each bound address is the node's, and no two listeners collide.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use itertools::Itertools;

use super::finding::{Finding, Setting};
use super::rendered_node::{Program, RenderedNode};

const ANY: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);
const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const OWN_ADDRESS_FIX: &str = "write $NODE_IP_ADDRESS, which stands for each node's own address";

pub struct Listener<'a> {
    pub program: &'a Program,
    /// The flag or field that gives the address.
    pub source: &'static str,
    pub suspects: Vec<Setting>,
    pub socket: SocketAddr,
    pub tls: bool,
}

impl Listener<'_> {
    /// A Go program's wildcard takes both address families.
    pub fn answers(&self, destination: SocketAddr, node: IpAddr) -> bool {
        let is_local = destination.ip().is_loopback() || destination.ip() == node;
        let address = self.socket.ip();
        destination.port() == self.socket.port()
            && is_local
            && (address.is_unspecified() || address == destination.ip())
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls { "https" } else { "http" }, self.socket)
    }
}

pub fn check<'a>(rendered: &'a RenderedNode, findings: &mut Vec<Finding>) -> Vec<Listener<'a>> {
    let mut listeners = Vec::new();
    for listener in rendered.programs.iter().flat_map(listeners_of) {
        match listener {
            Ok(listener) => listeners.push(listener),
            Err(finding) => findings.push(finding),
        }
    }
    for listener in &listeners {
        let address = listener.socket.ip();
        if !(address.is_loopback() || address.is_unspecified() || address == rendered.node.address) {
            findings.push(foreign(listener.program, listener.source, address));
        }
    }
    for [first, second] in listeners.iter().array_combinations() {
        let (a, b) = (first.socket, second.socket);
        if a.port() == b.port() && (a.ip() == b.ip() || a.ip().is_unspecified() || b.ip().is_unspecified()) {
            let [one, other] = [first, second].map(|listener| listener.program.describe(listener.source));
            let cause = format!("{one} and {other} both listen on port {}", a.port());
            findings.push(Finding::new(
                [&*first.suspects, &second.suspects].concat(),
                cause,
                "give one of them another port",
            ));
        }
    }
    listeners
}

pub fn foreign(program: &Program, source: &str, address: IpAddr) -> Finding {
    let cause = format!("{} names {address}, which is not the node's own address", program.describe(source));
    Finding::new([program.setting(source)], cause, OWN_ADDRESS_FIX)
}

fn listeners_of(program: &Program) -> Vec<Result<Listener<'_>, Finding>> {
    let secure = |port| vec![split_listener(program, ("bind-address", ANY), ("secure-port", port), true)];
    match program.name.as_str() {
        "kube-apiserver" => secure(6443),
        "kube-controller-manager" => secure(10257),
        "kube-scheduler" => secure(10259),
        "etcd" => etcd_listeners(program),
        "kubelet" => kubelet_listeners(program),
        "kube-proxy" => vec![
            joined_listener(program, "metricsBindAddress", SocketAddr::new(LOOPBACK, 10249)),
            joined_listener(program, "healthzBindAddress", SocketAddr::new(ANY, 10256)),
        ],
        _ => Vec::new(),
    }
}

fn kubelet_listeners(kubelet: &Program) -> Vec<Result<Listener<'_>, Finding>> {
    // A flag wins over the configuration's field.
    let either = |flag, field| if kubelet.flag(flag).is_some() { flag } else { field };
    let mut listeners = vec![split_listener(kubelet, ("address", ANY), ("port", 10250), true)];
    let optional = [
        (
            (either("healthz-bind-address", "healthzBindAddress"), LOOPBACK),
            (either("healthz-port", "healthzPort"), 10248),
        ),
        (("address", ANY), (either("read-only-port", "readOnlyPort"), 0)),
    ];
    for (address, port) in optional {
        if kubelet.value(port.0).map_or(port.1 != 0, |port| port != "0") {
            listeners.push(split_listener(kubelet, address, port, false));
        }
    }
    listeners
}

fn etcd_listeners(etcd: &Program) -> Vec<Result<Listener<'_>, Finding>> {
    let lists = [
        ("listen-client-urls", "http://localhost:2379"),
        ("listen-client-http-urls", ""),
        ("listen-peer-urls", "http://localhost:2380"),
        ("listen-metrics-urls", ""),
    ];
    let urls = lists.into_iter().flat_map(|(source, default)| {
        let urls = etcd.flag(source).unwrap_or(default).split(',').map(str::trim);
        urls.filter(|url| !url.is_empty() && !url.starts_with("unix")).map(move |url| (source, url))
    });
    urls.map(|(source, text)| {
        let url = Url::parse(text).and_then(|url| Some((SocketAddr::new(url.address?, url.port), url.tls)));
        let (socket, tls) = url.ok_or_else(|| unreadable(etcd, source, text, "a URL with an IP address and a port"))?;
        Ok(Listener { program: etcd, source, suspects: vec![etcd.setting(source)], socket, tls })
    })
    .collect()
}

/// A listener whose address and port are two settings, each with its default.
fn split_listener<'a>(
    program: &'a Program,
    (source, default_address): (&'static str, IpAddr),
    (port_source, default_port): (&'static str, u16),
    tls: bool,
) -> Result<Listener<'a>, Finding> {
    let address = match program.value(source) {
        Some(text) => text.parse().map_err(|_| unreadable(program, source, &text, "an IP address"))?,
        None => default_address,
    };
    let port = match program.value(port_source) {
        Some(text) => port(&text).ok_or_else(|| unreadable(program, port_source, &text, "a port from 1 to 65535"))?,
        None => default_port,
    };
    let suspects = vec![program.setting(port_source), program.setting(source)];
    Ok(Listener { program, source, suspects, socket: SocketAddr::new(address, port), tls })
}

/// A listener that one setting gives as `address` or `address:port`.
fn joined_listener<'a>(
    program: &'a Program,
    source: &'static str,
    default: SocketAddr,
) -> Result<Listener<'a>, Finding> {
    let socket = match program.value(source) {
        Some(text) => text
            .parse()
            .or_else(|_| text.parse().map(|address| SocketAddr::new(address, default.port())))
            .map_err(|_| unreadable(program, source, &text, "an IP address, with or without a port"))?,
        None => default,
    };
    Ok(Listener { program, source, suspects: vec![program.setting(source)], socket, tls: false })
}

pub fn unreadable(program: &Program, source: &str, text: &str, wanted: &str) -> Finding {
    let cause = format!("{} holds `{text}`, which is not {wanted}", program.describe(source));
    let hint = if wanted.contains("address") { "; $NODE_IP_ADDRESS stands for the node's own" } else { "" };
    Finding::new([program.setting(source)], cause, &format!("write {wanted}{hint}"))
}

fn port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|port| *port != 0)
}

pub struct Url {
    pub tls: bool,
    /// `None` for a DNS name.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Url {
    pub fn parse(text: &str) -> Option<Self> {
        let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let address = match url.host()? {
            url::Host::Ipv4(address) => Some(address.into()),
            url::Host::Ipv6(address) => Some(address.into()),
            url::Host::Domain(name) => (name == "localhost").then_some(LOOPBACK),
        };
        // The parser forgets a port that is the scheme's own, so the text is asked.
        let port = port(text.trim_end_matches('/').rsplit_once(':')?.1)?;
        Some(Self { tls: url.scheme() == "https", address, port })
    }
}
