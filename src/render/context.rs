//! What every part of the renderer is given.

use crate::catalog;
use crate::model::{Cluster, Group, Patch, PatchTarget};

/// The group whose files are being made.
pub struct Context<'a> {
    pub cluster: &'a Cluster,
    pub group: &'a Group,
}

impl Context<'_> {
    pub fn patches(&self, target: PatchTarget) -> impl Iterator<Item = &Patch> {
        self.cluster.patches.iter().chain(&self.group.patches).filter(move |patch| patch.target == target)
    }

    pub fn runs_kube_proxy(&self) -> bool {
        self.cluster.kube_proxy.enabled && self.cluster.network.reaches(self.group.role)
    }
}

pub fn has_cloud_controller(cluster: &Cluster) -> bool {
    cluster.addons.installs(catalog::CLOUD_CONTROLLER)
}
