//! A static pod's manifest, and where each of its settings came from.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::diagnostics::{Origin, Origins};
use crate::layout;
use crate::objects::items;
use crate::render::document::Document;

/// The fields of a container that make up its command line.
pub(super) const LISTS: [&str; 2] = ["command", "args"];

pub struct StaticPod {
    pub(super) name: &'static str,
    /// The name of the main container, and of what it runs.
    pub(super) program: &'static str,
    pub(super) pod: Value,
    pub(super) origins: Origins,
    pub(super) last_patch: Option<Origin>,
    /// The flags that keelson writes or reads, and so knows to take a value.
    pub(super) known_flags: BTreeSet<String>,
    /// Probe fields that a patch set, as JSON pointers into the main container.
    pub(super) pinned: BTreeSet<String>,
}

impl StaticPod {
    /// Where the user set or removed a flag; unknown for a default.
    pub fn origin_of(&self, flag: &str) -> Origin {
        self.origins.get(flag).cloned().unwrap_or_default()
    }

    pub fn is_users(&self, flag: &str) -> bool {
        self.origins.contains_key(flag)
    }

    /// Blames `origin` for faults in a flag that keelson works out from what was written there.
    pub fn blame(&mut self, flag: &str, origin: &Origin) {
        self.origins.entry(flag.into()).or_insert_with(|| origin.clone());
    }

    /// `name_flag`, if the user left it empty, gets each node's name.
    pub fn into_document(self, name_flag: Option<&str>) -> Document {
        let name_slot = name_flag.and_then(|flag| self.pointer_to(&format!("--{flag}=")));
        let path = format!("{}/{}.yaml", layout::MANIFESTS_DIR, self.name);
        Document { path, body: self.pod, name_slot, origins: self.origins, last_patch: self.last_patch }
    }

    fn pointer_to(&self, argument: &str) -> Option<String> {
        let container = main_index(&self.pod, self.program)?;
        LISTS.iter().find_map(|list| {
            let index = items(&self.container()[list]).iter().position(|item| item == argument)?;
            Some(format!("/spec/containers/{container}/{list}/{index}"))
        })
    }

    pub(super) fn container(&self) -> &Value {
        main_container(&self.pod, self.program)
    }

    pub(super) fn container_mut(&mut self) -> &mut Value {
        let index = main_index(&self.pod, self.program).expect("a patch that removes the main container is refused");
        &mut self.pod["spec"]["containers"][index]
    }
}

pub(super) fn main_index(pod: &Value, program: &str) -> Option<usize> {
    items(&pod["spec"]["containers"]).iter().position(|container| container["name"] == program)
}

pub(super) fn main_container<'a>(pod: &'a Value, program: &str) -> &'a Value {
    main_index(pod, program).map_or(&Value::Null, |index| &pod["spec"]["containers"][index])
}
