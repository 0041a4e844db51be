//! Puts a group's template together from its parts.

use std::cell::OnceCell;

use itertools::Itertools;

use super::context::Context;
use super::kubelet::Kubelet;
use super::template::NodeTemplate;
use super::{components, kube_proxy, kubeconfig, machine, secrets};
use crate::diagnostics::Diagnostics;
use crate::layout::{self, pki};
use crate::model::{Cluster, Group, Role};

/// Makes the templates of one cluster's groups.
pub struct Renderer<'a> {
    pub cluster: &'a Cluster,
    /// Finding these renders every control plane, so it is done once, and only if a group has file assets.
    credential_files: OnceCell<Vec<String>>,
}

impl<'a> Renderer<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, credential_files: OnceCell::new() }
    }

    pub fn template(&self, group: &Group) -> Result<NodeTemplate, Diagnostics> {
        let mut found = Diagnostics::new();
        let template = self.build(group, &mut found);
        found.into_result().map(|_| template)
    }

    /// The template is good only if no error was found.
    pub(super) fn build(&self, group: &Group, found: &mut Diagnostics) -> NodeTemplate {
        let (mut template, cgroup_driver) = documents(&Context { cluster: self.cluster, group }, found);
        template.fixed = machine::files(self.cluster, group, cgroup_driver.as_deref());
        if !group.file_assets.is_empty() {
            let in_cluster = self.credential_files.get_or_init(|| secrets::named_by_api_servers(self.cluster));
            template.others_credentials = secrets::named_by_others(group, &template.documents, in_cluster);
        }
        check_paths(&template, group, found);
        template
    }
}

/// A template without its fixed files, and the kubelet's cgroup driver.
pub(super) fn documents(context: &Context, found: &mut Diagnostics) -> (NodeTemplate, Option<String>) {
    let Context { cluster, group } = *context;
    let kubelet = group.role.runs_kubelet().then(|| Kubelet::render(context, found));
    let cgroup_driver = kubelet.as_ref().and_then(Kubelet::cgroup_driver).map(String::from);
    let mut template = NodeTemplate::default();
    if let Some(kubelet) = kubelet {
        // A node with an API server uses its own, which is never older than its kubelet and needs no load balancer.
        let mut server = cluster.api_endpoint().url();
        if group.role.serves_api() {
            let control_plane = components::render(context, found);
            template.documents = control_plane.documents;
            server = control_plane.api.url();
        }
        let agent = if group.role == Role::Master { pki::AGENT_CLIENT } else { pki::KUBELET_CLIENT };
        template.kubelet_flags = Some(kubelet.arguments);
        template.documents.extend([
            kubelet.configuration,
            kubeconfig::with_certificate(layout::KUBELET_KUBECONFIG, &server, pki::KUBELET_CLIENT),
            kubeconfig::with_certificate(layout::AGENT_KUBECONFIG, &server, agent),
        ]);
        if context.runs_kube_proxy() {
            template.documents.extend([
                kube_proxy::configuration(cluster, found),
                kubeconfig::with_service_account(layout::KUBE_PROXY_KUBECONFIG, &server),
            ]);
        }
    }
    (template, cgroup_driver)
}

/// Refuses two files at one path, and a file where another needs a folder.
fn check_paths(template: &NodeTemplate, group: &Group, found: &mut Diagnostics) {
    // A Master's agent removes whatever else lies among its add-ons.
    let addons = (group.role == Role::Master).then_some(layout::ADDONS_DIR);
    let paths = template.paths().chain(addons).map(std::path::Path::new).sorted();
    for (first, second) in paths.tuple_windows().filter(|(first, second)| second.starts_with(first)) {
        let assets = group.file_assets.iter().filter(|asset| [first, second].contains(&asset.path.as_ref()));
        let hooks = group.hooks.iter().filter(|hook| first.ends_with(&hook.name));
        let origin = assets.map(|asset| &asset.origin).chain(hooks.map(|hook| &hook.origin)).next_back();
        found.error(
            origin.unwrap_or(&group.origin),
            format!("two files need the path {}", first.display()),
            "choose another path or name; to change a file that keelson writes, use its fields or a patch",
        );
    }
}
