//! The spec and a node's facts in, that node's files out: no clock, environment or disk.
//!
//! [`template`] does all that a group's nodes share: defaults, spec fields, `extraArgs`, patches, and whatever follows
//! from the final flags. [`NodeTemplate::files`] fills in one node's name and address, and has the result checked.

pub mod addons;
mod agreement;
mod changes;
mod check;
mod components;
mod dropped;
mod flags;
mod kube_proxy;
mod kubeconfig;
mod kubelet;
mod listener;
pub mod machine;
mod patch;
mod pod;
mod report;
mod secrets;
mod selection;
mod template;
mod versions;

use itertools::Itertools;

pub use changes::flag_changes;
pub use selection::{Selection, validate};
pub use template::NodeTemplate;

use crate::diagnostics::Diagnostics;
use crate::layout::{self, pki};
use crate::model::{Cluster, Group, Patch, PatchTarget, Role};
use kubelet::Kubelet;

/// The group whose files are being made.
struct Context<'a> {
    cluster: &'a Cluster,
    group: &'a Group,
}

impl Context<'_> {
    fn patches(&self, target: PatchTarget) -> impl Iterator<Item = &Patch> {
        self.cluster.patches.iter().chain(&self.group.patches).filter(move |patch| patch.target == target)
    }

    fn runs_kube_proxy(&self) -> bool {
        self.cluster.kube_proxy.enabled && addons::has_pod_network(self.cluster.network.pod_access, self.group.role)
    }
}

pub fn template(cluster: &Cluster, group: &Group) -> Result<NodeTemplate, Diagnostics> {
    let mut found = Diagnostics::new();
    let template = build(&Context { cluster, group }, &mut found);
    found.into_result().map(|_| template)
}

/// The port on which the API servers listen, after every flag and patch.
pub fn api_port(cluster: &Cluster) -> u16 {
    cluster.groups_of(Role::Master).next().map_or(layout::API_PORT, |group| control_plane_of(cluster, group).api.port)
}

/// For a look at another group, whose own rendering reports its faults.
fn control_plane_of(cluster: &Cluster, group: &Group) -> components::ControlPlane {
    components::render(&Context { cluster, group }, &mut Diagnostics::new())
}

fn has_cloud_controller(cluster: &Cluster) -> bool {
    cluster.aws().is_some() && cluster.addons.cloud_controller.enabled
}

/// The template is good only if no error was found.
fn build(context: &Context, found: &mut Diagnostics) -> NodeTemplate {
    let Context { cluster, group } = *context;
    let kubelet = group.role.runs_kubelet().then(|| Kubelet::render(context, found));
    let fixed = machine::files(cluster, group, kubelet.as_ref().and_then(Kubelet::cgroup_driver));
    let mut template = NodeTemplate { fixed, ..NodeTemplate::default() };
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
    template.others_credentials = secrets::named_by_others(context, &template.documents);
    check_paths(&template, group, found);
    template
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
