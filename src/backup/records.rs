//! The records in a folder of backups.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::record::Record;

/// Written after its parts, so a snapshot that has one is whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(flatten)]
    pub taken: Taken,
    /// Of etcd's file, before compression.
    pub size: u64,
    /// Each is a gzip member. Joined, they are etcd's file, gzipped.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Taken {
    pub id: String,
    /// It holds nothing later than this.
    pub time: Timestamp,
    /// It holds this revision, and perhaps a few more.
    pub revision: i64,
    pub line: String,
    /// The request that stood when it began.
    pub request: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub size: u64,
    pub sha256: String,
}

/// How far backups have got. Its holder keeps rewriting it, and any Master takes over one that has lapsed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    pub holder: String,
    /// etcd's own id of its cluster, which a restore changes.
    pub etcd_id: String,
    pub line: String,
    /// The line's last revision that is saved.
    pub revision: i64,
    /// All that etcd held at this time is saved.
    pub time: Timestamp,
    pub newest: Option<Taken>,
}

/// Asks the head's holder for a snapshot now.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub id: String,
}

/// What a segment holds.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub number: i64,
    /// When the agent heard of it, which is never before it happened.
    pub time: Timestamp,
    pub events: Vec<Event>,
}

/// Keys and values are base64, as etcd's gateway gives and takes them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub key: String,
    /// `None` for a deletion.
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lease: Option<Lease>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    pub id: String,
    /// As granted. `None` if it had ended when the agent asked, or etcd had.
    pub seconds: Option<i64>,
}

impl Head {
    pub const RENEWAL: Duration = Duration::from_secs(10);
    pub const LIFETIME: Duration = Duration::from_secs(25);
}

impl Taken {
    /// Ids sort by time.
    pub fn new(time: Timestamp, revision: i64, line: &str, request: Option<String>) -> Self {
        let id = format!("{}-{:04x}", time.strftime(super::keys::ID_TIME), fastrand::u16(..));
        Self { id, time, revision, line: line.into(), request }
    }
}

impl Record for Snapshot {
    const FORMAT_VERSION: u32 = 1;
}

impl Record for Head {
    const FORMAT_VERSION: u32 = 1;
}

impl Record for Request {
    const FORMAT_VERSION: u32 = 1;
}

impl Record for Changes {
    const FORMAT_VERSION: u32 = 1;
}
