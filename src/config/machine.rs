//! What a machine knows of itself. The bootstrap leaves it on the disk for the agent.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{GroupConfig, Live};
use crate::files::File;
use crate::layout::paths;
use crate::location::Location;
use crate::model::Node;
use crate::record::Record;

#[derive(Serialize, Deserialize)]
pub struct MachineConfig {
    pub node: Node,
    pub source: Source,
    pub config: GroupConfig,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Aws {
        region: String,
        store: Location,
    },
    Bundle {
        exported: Timestamp,
        /// Only for a Master.
        live: Option<Live>,
    },
}

impl Record for MachineConfig {
    const FORMAT_VERSION: u32 = 1;
}

impl MachineConfig {
    /// Unchecked, since a later keelson's checker may refuse what a machine already runs.
    pub fn files(&self) -> Vec<File> {
        self.config.template.unchecked_files(&self.node)
    }

    /// Private, since a Master's add-ons may hold Secrets.
    pub fn to_file(&self) -> File {
        File::private(paths::MACHINE, self.to_bytes())
    }
}
