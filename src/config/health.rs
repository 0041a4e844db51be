use std::net::IpAddr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::EtcdKind;
use crate::record::Record;

/// What a Master keeps publishing to the store, where a roll can read it while the API is down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub instance: String,
    pub group: String,
    /// When the checks began, by the Master's clock.
    pub time: Timestamp,
    pub members: Vec<MemberHealth>,
    /// The endpoints of the `kubernetes` Service; empty while the API is down.
    pub api_servers: Vec<IpAddr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberHealth {
    pub cluster: EtcdKind,
    pub member: String,
    /// It answered a linearizable read, so it is part of a quorum.
    pub healthy: bool,
    pub leader: bool,
    pub error: Option<String>,
    /// The members whose peer port does not answer. Without quorum, this alone tells the dead from the living.
    pub unreachable_peers: Vec<String>,
}

impl Record for Health {
    const FORMAT_VERSION: u32 = 1;
}
