//! Where a program listens, in terms that hold for every node of a group.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::model::Cluster;
use crate::placeholder::{self, NODE_ADDRESS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Node,
    Literal(IpAddr),
}

impl Host {
    pub const LOOPBACK: Self = Self::Literal(IpAddr::V4(Ipv4Addr::LOCALHOST));

    pub fn parse(text: &str) -> Option<Self> {
        if placeholder::is_placeholder(text) { Some(Self::Node) } else { text.parse().ok().map(Self::Literal) }
    }

    pub fn is_loopback(self) -> bool {
        matches!(self, Self::Literal(address) if address.is_loopback())
    }

    pub fn is_wildcard(self) -> bool {
        matches!(self, Self::Literal(address) if address.is_unspecified())
    }

    /// An address at which a listener on this host answers. A wildcard is no destination, but covers loopback.
    pub fn dialled(self) -> Self {
        match self {
            Self::Literal(IpAddr::V4(_)) if self.is_wildcard() => Self::LOOPBACK,
            Self::Literal(IpAddr::V6(_)) if self.is_wildcard() => Self::Literal(Ipv6Addr::LOCALHOST.into()),
            _ => self,
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node => f.write_str(NODE_ADDRESS),
            Self::Literal(address) => address.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listener {
    pub tls: bool,
    pub host: Host,
    pub port: u16,
}

impl Listener {
    pub fn https(host: Host, port: u16) -> Self {
        Self { tls: true, host, port }
    }

    /// Reads one of etcd's listen URLs. The checker reports those that make no sense.
    pub fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.trim().split_once("://")?;
        let (host, port) = rest.rsplit_once(':')?;
        let host = if host == "localhost" { Host::LOOPBACK } else { Host::parse(host.trim_matches(['[', ']']))? };
        Some(Self { tls: scheme == "https", host, port: port.parse().ok()? })
    }

    pub fn dialled(self) -> Self {
        Self { host: self.host.dialled(), ..self }
    }

    /// The same scheme and port on a DNS name.
    pub fn url_at(self, name: &str) -> String {
        format!("{}://{name}:{}", if self.tls { "https" } else { "http" }, self.port)
    }

    pub fn url(self) -> String {
        match self.host {
            Host::Literal(IpAddr::V6(address)) => self.url_at(&format!("[{address}]")),
            host => self.url_at(&host.to_string()),
        }
    }
}

/// Where a program that serves only health and metrics listens, unless the user says otherwise.
pub fn metrics_host(cluster: &Cluster) -> Host {
    if cluster.expose_metrics { Host::Node } else { Host::LOOPBACK }
}
