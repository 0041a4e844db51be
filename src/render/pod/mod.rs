//! A static pod on its way from defaults through the user's layers to its final flags.

mod build;
mod command;
mod mounts;
mod probes;

use std::collections::BTreeSet;

use serde_json::Value;

pub use build::Blueprint;
pub use mounts::Mount;
pub use probes::Health;

use super::flags::Origins;
use super::listener::Listener;
use super::template::Document;
use super::{Context, dropped, patch};
use crate::diagnostics::{Diagnostics, Origin};
use crate::layout;
use crate::model::{Component, Patch, PatchTarget};

/// What sets one control-plane program apart.
pub trait Program {
    fn blueprint(&self) -> Blueprint;

    fn settings(&self) -> &Component;

    fn patch_target(&self) -> Option<PatchTarget>;

    /// Where the pod's flags make it answer health checks. `None` if they make no sense; the checker says why.
    fn health_listener(&self, pod: &StaticPod) -> Option<Listener>;

    /// Sets the flags that depend on other flags.
    fn derive_flags(&self, _pod: &mut StaticPod) {}
}

pub struct StaticPod {
    name: &'static str,
    /// The name of the main container, and of what it runs.
    program: &'static str,
    pod: Value,
    origins: Origins,
    last_patch: Option<Origin>,
    /// The flags that keelson writes or reads, and so knows to take a value.
    known_flags: BTreeSet<String>,
    /// Probe fields that a patch set, as JSON pointers into the main container.
    pinned: BTreeSet<String>,
}

impl StaticPod {
    /// Applies every layer in order. Patches see a complete pod, and what follows from flags is worked out again after them.
    pub fn render(program: &dyn Program, context: &Context, found: &mut Diagnostics) -> Self {
        let blueprint = program.blueprint();
        let version = blueprint.version;
        let mut pod = build::build(blueprint, program.settings());
        pod.follow_flags(program);
        for patch in program.patch_target().into_iter().flat_map(|target| context.patches(target)) {
            match pod.patch(patch) {
                Ok(()) => pod.follow_flags(program),
                Err(errors) => {
                    // Later patches may build on this one, so their errors would mislead.
                    found.extend(errors);
                    break;
                }
            }
        }
        for (name, _) in pod.flags() {
            dropped::check(pod.program, version, &name, &pod.origin_of(&name), found);
        }
        pod.mount_named_files(program.settings(), context.group);
        pod
    }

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

    fn follow_flags(&mut self, program: &dyn Program) {
        self.tidy_flags();
        program.derive_flags(self);
        if let Some(listener) = program.health_listener(self) {
            self.aim_probes(listener.dialled());
        }
    }

    fn patch(&mut self, patch: &Patch) -> Result<(), Diagnostics> {
        let mut patched = self.pod.clone();
        patch::apply_one(patch, &mut patched)?;
        if main_index(&patched, self.program).is_none() {
            let message = format!("this patch leaves {} without a container named {}", self.name, self.program);
            return Err(Diagnostics::from_error(&patch.origin, message, "keep that container and its name"));
        }
        self.pin_probe_fields(patch, &patched);
        let before = self.flags();
        self.pod = patched;
        let after = self.flags();
        let added = after.iter().filter(|&flag| times(flag, &after) > times(flag, &before));
        let removed = before.iter().filter(|(name, _)| after.iter().all(|(other, _)| other != name));
        for (name, _) in added.chain(removed) {
            self.origins.insert(name.clone(), place_of(patch, &format!("--{name}")));
        }
        self.last_patch = Some(patch.origin.clone());
        Ok(())
    }

    fn container(&self) -> &Value {
        main_container(&self.pod, self.program)
    }

    fn container_mut(&mut self) -> &mut Value {
        let index = main_index(&self.pod, self.program).expect("a patch that removes the main container is refused");
        &mut self.pod["spec"]["containers"][index]
    }
}

fn main_index(pod: &Value, program: &str) -> Option<usize> {
    items(&pod["spec"]["containers"]).iter().position(|container| container["name"] == program)
}

fn main_container<'a>(pod: &'a Value, program: &str) -> &'a Value {
    main_index(pod, program).map_or(&Value::Null, |index| &pod["spec"]["containers"][index])
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn times<T: PartialEq>(item: &T, list: &[T]) -> usize {
    list.iter().filter(|other| *other == item).count()
}

/// The last operation of a JSON patch that mentions `text`; otherwise the patch itself.
fn place_of(patch: &Patch, text: &str) -> Origin {
    let operation = items(&patch.body).iter().rposition(|operation| operation.to_string().contains(text));
    operation.and_then(|index| patch.operation_origins.get(index)).unwrap_or(&patch.origin).clone()
}
