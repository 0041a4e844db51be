//! What a cluster's folder holds, from one listing.

use std::collections::BTreeSet;

use crate::layout::keys;

pub struct Contents {
    pub(super) keys: Vec<String>,
}

impl Contents {
    pub fn agent_hashes(&self) -> BTreeSet<String> {
        self.below(keys::AGENTS).map(Into::into).collect()
    }

    pub fn config_hashes(&self) -> BTreeSet<String> {
        self.below(keys::CONFIGS)
            .filter_map(|name| Some(name.split_once('/')?.1.strip_suffix(".json")?.into()))
            .collect()
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        self.keys.iter().filter_map(move |key| key.strip_prefix(folder))
    }
}
