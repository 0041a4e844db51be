//! What a roll asks of one Master's agent, to change etcd's members.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::EtcdKind;
use crate::record::Record;

/// One stands at a time. It is a permit as an `Order` is, and lapses as soon.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberOrder {
    pub id: String,
    pub instance: String,
    pub task: MemberTask,
}

/// Each does no harm twice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MemberTask {
    /// Copy the data of these clusters as a learner. Then start, and have each of the machine's learners promoted.
    Join { copy: Vec<EtcdKind> },
    /// Stop the API server, and take the machine's members out.
    Leave,
    /// Take out a member, which may be another machine's.
    Remove { cluster: EtcdKind, seat: String, name: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberAnswer {
    pub order: String,
    pub step: String,
    /// `None` while it is at work.
    pub outcome: Option<Result<(), String>>,
}

/// Completes "to …".
impl fmt::Display for MemberTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Join { .. } => f.write_str("join etcd"),
            Self::Leave => f.write_str("leave etcd"),
            Self::Remove { cluster, name, .. } => write!(f, "remove member {name} of {cluster}"),
        }
    }
}

impl Record for MemberOrder {
    const FORMAT_VERSION: u32 = 1;
}
