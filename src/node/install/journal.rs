//! What it takes to undo a switch. While this is on the disk, the switch has not succeeded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::disk::{self, Side};
use super::kernel::Settings;
use crate::config::{MachineConfig, Service};
use crate::files;
use crate::layout::paths::{MACHINE, UNDO};
use crate::node::machine;
use crate::record::Record;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Journal {
    /// The files that differ between the two sides.
    pub paths: Vec<String>,
    pub restarts: BTreeSet<Service>,
    /// These failed before, so their failing again says nothing against the change.
    pub failing: BTreeSet<Service>,
    pub node_was_ready: bool,
    pub kernel: Settings,
    /// For each etcd pod that gets another image, the minor version that its cluster ran at.
    pub etcd_versions: BTreeMap<String, String>,
}

impl Record for Journal {
    const FORMAT_VERSION: u32 = 1;
}

impl Journal {
    pub fn find() -> Result<Option<Self>> {
        files::read_if_present(Path::new(UNDO))?.map(|bytes| Self::from_bytes(&bytes, UNDO)).transpose()
    }

    pub fn open(&self) -> Result<()> {
        self.paths.iter().try_for_each(disk::keep_old)?;
        disk::sync(self.paths())?;
        files::write_atomically(Path::new(UNDO), &self.to_bytes(), files::PRIVATE)
    }

    /// Keeps the side that is in place.
    pub fn close(&self) -> Result<()> {
        disk::sync(self.paths())?;
        disk::remove(UNDO)?;
        disk::sync([UNDO])
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    pub fn machine(&self, side: Side) -> Result<MachineConfig> {
        if self.paths().any(|path| path == MACHINE) { machine::read(&side.of(MACHINE)) } else { machine::load() }
    }
}
