//! Reads the configuration that this machine runs.

use std::path::Path;

use anyhow::{Context, Result};

use crate::config::MachineConfig;
use crate::files;
use crate::layout::paths::MACHINE;
use crate::record::Record;

pub fn find() -> Result<Option<MachineConfig>> {
    files::read_if_present(Path::new(MACHINE))?.map(|bytes| MachineConfig::from_bytes(&bytes, MACHINE)).transpose()
}

pub fn load() -> Result<MachineConfig> {
    find()?.with_context(|| format!("there is no {MACHINE}\n  fix: run `keelson node bootstrap` first"))
}
