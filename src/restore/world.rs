//! One observation of everything that a restore decides on.

use std::collections::BTreeMap;

use crate::config::RestoreStatus;

pub struct World {
    /// Every machine that serves the API, also while it shuts down.
    pub servers: Vec<Server>,
    /// The Master groups that lack a usable volume.
    pub lost_volumes: Vec<String>,
    /// By group, why AWS launches nothing.
    pub launch_failures: BTreeMap<String, String>,
}

pub struct Server {
    pub id: String,
    pub group: String,
    pub is_master: bool,
    pub state: State,
    /// To the restore as it stands now.
    pub answer: Option<RestoreStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// It may be booting, or have an agent that publishes no status.
    Unknown,
    /// With what it awaits. It starts nothing before it has read the restore.
    Booting(String),
    /// Its bootstrap fails for good, for this cause.
    Broken(String),
    Running,
    /// It cannot take part: its agent is too old, or its volume is gone.
    Unfit,
    ShuttingDown,
}
