//! A static pod on its way from defaults through the user's layers to its final flags.

mod build;
mod command;
mod mounts;
mod probes;
mod static_pod;

use std::collections::HashSet;

use itertools::Itertools;

pub use build::Blueprint;
pub use mounts::Mount;
pub use probes::Health;
pub use static_pod::StaticPod;

use super::context::Context;
use super::listener::Listener;
use super::{flags, patch};
use crate::diagnostics::Diagnostics;
use crate::model::{Component, Patch, PatchTarget};
use static_pod::main_index;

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

impl StaticPod {
    /// Applies every layer in order. Patches see a complete pod, and what follows from flags is worked out again after them.
    pub fn render(program: &dyn Program, context: &Context, found: &mut Diagnostics) -> Self {
        let mut pod = build::build(program.blueprint(), program.settings());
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
        pod.mount_named_files(program.settings(), context.group);
        pod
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
        if after.len() > flags::MOST {
            let message = format!("this patch takes {} past the limit of {} flags", self.name, flags::MOST);
            return Err(Diagnostics::from_error(&patch.origin, message, "use fewer"));
        }
        let (earlier, later) = (before.iter().counts(), after.iter().counts());
        let added = after.iter().filter(|flag| later.get(flag) > earlier.get(flag));
        let remaining: HashSet<&String> = after.iter().map(|(name, _)| name).collect();
        let removed = before.iter().filter(|(name, _)| !remaining.contains(name));
        for (name, _) in added.chain(removed) {
            self.origins.insert(name.clone(), patch::origin_of(patch, &format!("--{name}")));
        }
        self.last_patch = Some(patch.origin.clone());
        Ok(())
    }
}
