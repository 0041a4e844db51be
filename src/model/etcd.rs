use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Component, Version, Volume};
use crate::diagnostics::Origin;
use crate::location::Location;

#[derive(Clone, Debug)]
pub enum Etcd {
    /// `main` first, then `events` if it is listed.
    Local(Vec<EtcdCluster>),
    External(ExternalEtcd),
}

#[derive(Clone, Debug)]
pub struct ExternalEtcd {
    pub endpoints: Vec<String>,
    pub ca_file: Option<String>,
    pub cert_file: Option<String>,
    pub key_file: Option<String>,
}

#[derive(Clone, Debug)]
pub struct EtcdCluster {
    pub kind: EtcdKind,
    /// `None` takes the version that goes with the Kubernetes version.
    pub version: Option<Version>,
    pub data_dir: String,
    pub component: Component,
    pub members: Vec<EtcdMember>,
    pub backups: Backups,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backups {
    pub enabled: bool,
    /// Between snapshots.
    pub interval: Duration,
    pub retention: Duration,
    /// How long one snapshot of each hour is kept, if not for a week.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hourly_retention: Option<Duration>,
    /// `None` is the cluster's folder of the store or, without a cloud, a folder on each Master.
    pub store: Option<Location>,
}

/// On AWS, one for each Master group. Without a cloud, one for each Master host, named after it.
#[derive(Clone, Debug)]
pub struct EtcdMember {
    pub name: String,
    pub group: String,
    /// The host's address. On AWS a member is reached by `Cluster::etcd_host`.
    pub address: Option<IpAddr>,
    /// Only on AWS.
    pub volume: Option<Volume>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EtcdKind {
    Main,
    Events,
}

impl EtcdKind {
    pub const ALL: [Self; 2] = [Self::Main, Self::Events];

    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Events => "events",
        }
    }

    /// The static pod's name, and its manifest's.
    pub fn pod_name(self) -> &'static str {
        match self {
            Self::Main => "etcd",
            Self::Events => "etcd-events",
        }
    }

    pub fn default_data_dir(self) -> String {
        format!("/var/lib/{}", self.pod_name())
    }

    pub fn client_port(self) -> u16 {
        match self {
            Self::Main => 2379,
            Self::Events => 2382,
        }
    }

    pub fn peer_port(self) -> u16 {
        self.client_port() + 1
    }

    pub fn metrics_port(self) -> u16 {
        self.client_port() + 2
    }
}

impl fmt::Display for EtcdKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Etcd {
    /// The clusters that keelson runs; none if etcd is external.
    pub fn clusters(&self) -> &[EtcdCluster] {
        match self {
            Self::Local(clusters) => clusters,
            Self::External(_) => &[],
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (EtcdKind, &EtcdMember)> {
        self.clusters().iter().flat_map(|etcd| etcd.members.iter().map(|member| (etcd.kind, member)))
    }
}
