//! Which machines a roll removes. It is fixed at the start, so a roll never chases its own replacements.

use std::collections::BTreeSet;

use crate::fleet::Instance;

#[derive(Clone, Default)]
pub struct Scope {
    pub ids: BTreeSet<String>,
    /// The selected groups, which matter when the workers' release makes more machines outdated.
    pub groups: BTreeSet<String>,
    pub workers_held: bool,
    /// The configurations that the workers' release replaced.
    pub superseded: BTreeSet<String>,
}

impl Scope {
    pub fn covers(&self, instance: &Instance) -> bool {
        self.ids.contains(&instance.id)
            || instance.config_hash.as_ref().is_some_and(|hash| self.superseded.contains(hash))
    }
}
