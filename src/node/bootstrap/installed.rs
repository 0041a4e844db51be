//! What earlier runs installed, so that the next changes only what differs and removes what is no longer wanted.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Downloads;
use super::services::Units;
use crate::files;
use crate::record::Record;

const PATH: &str = "/var/lib/keelson/installed.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Installed {
    pub downloads: Downloads,
    pub files: BTreeSet<String>,
    pub credentials: BTreeSet<String>,
    /// For each unit, the state of its inputs when it was last started.
    pub units: Units,
}

impl Record for Installed {
    const FORMAT_VERSION: u32 = 1;
}

impl Installed {
    pub fn load() -> Result<Self> {
        files::read_if_present(Path::new(PATH))?
            .map_or_else(|| Ok(Self::default()), |bytes| Self::from_bytes(&bytes, PATH))
    }

    pub fn save(&self) -> Result<()> {
        files::write_atomically(Path::new(PATH), &self.to_bytes(), files::PRIVATE)
    }
}

pub fn all_exist<'a>(paths: impl IntoIterator<Item = &'a String>) -> bool {
    paths.into_iter().all(|path| Path::new(path).exists())
}
