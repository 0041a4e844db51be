//! The control plane's programs, and which of them a role runs.

mod anonymous;
mod api_server;
mod client_flags;
mod controller_manager;
mod etcd;
mod scheduler;

pub use controller_manager::{MASK_FLAG, MOST_IPV6_NODE_BITS, family_mask_flag};

use super::context::Context;
use super::document::Document;
use super::kubeconfig;
use super::listener::Listener;
use super::pod::StaticPod;
use crate::diagnostics::Diagnostics;
use crate::layout::{self, pki};
use crate::model::{Cluster, Group, Role};

pub struct ControlPlane {
    pub documents: Vec<Document>,
    /// Where the node's own programs reach its API server.
    pub api: Listener,
    /// The `--initial-cluster` of each etcd member on the node.
    pub etcd_members: Vec<String>,
    pub issuers: Vec<String>,
}

/// For a Master or an APIServer.
pub fn render(context: &Context, found: &mut Diagnostics) -> ControlPlane {
    let (mut documents, storage) = etcd::render(context, found);
    let (api_documents, api, issuers) = api_server::render(context, &storage, found);
    documents.extend(api_documents);
    if context.group.role == Role::Master {
        let manager = StaticPod::render(&controller_manager::ControllerManager(context.cluster), context, found);
        let scheduler = StaticPod::render(&scheduler::Scheduler(context.cluster), context, found);
        documents.extend([
            manager.into_document(None),
            scheduler.into_document(None),
            kubeconfig::with_certificate(
                layout::CONTROLLER_MANAGER_KUBECONFIG,
                &api.url(),
                pki::CONTROLLER_MANAGER_CLIENT,
            ),
            kubeconfig::with_certificate(layout::SCHEDULER_KUBECONFIG, &api.url(), pki::SCHEDULER_CLIENT),
        ]);
    }
    ControlPlane { documents, api, etcd_members: storage.initial_clusters, issuers }
}

/// The port on which the API servers listen, after every flag and patch.
pub fn api_port(cluster: &Cluster) -> u16 {
    cluster.groups_of(Role::Master).next().map_or(layout::API_PORT, |group| control_plane_of(cluster, group).api.port)
}

/// The issuers whose service account tokens the API servers accept. The first signs.
pub fn issuers(cluster: &Cluster) -> Vec<String> {
    cluster.groups_of(Role::Master).next().map(|group| control_plane_of(cluster, group).issuers).unwrap_or_default()
}

/// For a look at another group, whose own rendering reports its faults.
pub fn control_plane_of(cluster: &Cluster, group: &Group) -> ControlPlane {
    render(&Context { cluster, group }, &mut Diagnostics::new())
}
