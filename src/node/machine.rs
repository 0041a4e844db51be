//! Reads the configuration that this machine runs.

use std::path::Path;

use anyhow::{Context, Result};

use crate::config::MachineConfig;
use crate::files;
use crate::layout::paths::MACHINE;
use crate::record::Record;

pub fn find() -> Result<Option<MachineConfig>> {
    std::fs::exists(MACHINE)?.then(load).transpose()
}

pub fn load() -> Result<MachineConfig> {
    read(Path::new(MACHINE))
}

pub fn read(path: &Path) -> Result<MachineConfig> {
    let name = path.display().to_string();
    let bytes = files::read_if_present(path)?;
    let bytes = bytes.with_context(|| format!("there is no {name}\n  fix: run `keelson node bootstrap` first"))?;
    MachineConfig::from_bytes(&bytes, &name)
}
