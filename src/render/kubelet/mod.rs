//! The kubelet's final settings. Many can be a flag or a field of its configuration, and the flag wins.

mod arguments;
mod configuration;

use std::path::Path;

use serde_json::Value;

pub use arguments::environment;

use super::context::Context;
use super::document::Document;
use super::flags;
use crate::diagnostics::Diagnostics;
use crate::layout;
use crate::model::PodNetworkAccess;

pub struct Kubelet {
    pub configuration: Document,
    pub arguments: Document,
}

impl Kubelet {
    pub fn render(context: &Context, found: &mut Diagnostics) -> Self {
        let kubelet =
            Self { configuration: configuration::render(context, found), arguments: arguments::render(context, found) };
        kubelet.review(context, found);
        kubelet
    }

    pub fn cgroup_driver(&self) -> Option<&str> {
        self.flag("cgroup-driver").or(self.configuration.body["cgroupDriver"].as_str())
    }

    fn flag(&self, name: &str) -> Option<&str> {
        let arguments = self.arguments.body.as_array()?.iter().filter_map(Value::as_str);
        arguments.filter_map(flags::split).rfind(|(found, _)| found == name)?.1
    }

    /// Refuses or warns of final settings that undo what the rest of keelson relies on.
    fn review(&self, context: &Context, found: &mut Diagnostics) {
        let Context { cluster, group } = *context;
        let Document { body, origins, last_patch, .. } = &self.configuration;
        let origin = |flag: &str, field: &str| {
            let of_flag = self.flag(flag).and(self.arguments.origins.get(flag));
            of_flag.or(origins.get(field)).or(last_patch.as_ref()).unwrap_or(&group.origin)
        };
        let authenticates = |flag: &str, way: &str| {
            self.flag(flag).map_or(body["authentication"][way]["enabled"].as_bool(), flags::boolean)
        };

        let flag = "anonymous-auth";
        if authenticates(flag, "anonymous") == Some(true) {
            let fix = "leave its anonymous authentication off";
            found.warning(origin(flag, "authentication"), "the kubelet will take anonymous requests", fix);
        }
        let flag = "authentication-token-webhook";
        if authenticates(flag, "webhook") == Some(false) {
            let message = "the kubelet will refuse tokens, such as metrics-server's";
            found.warning(origin(flag, "authentication"), message, "leave its webhook authentication on");
        }
        let flag = "pod-manifest-path";
        let manifests = self.flag(flag).or(body["staticPodPath"].as_str());
        if group.role.serves_api() && manifests.map(Path::new) != Some(Path::new(layout::MANIFESTS_DIR)) {
            let message = format!(
                "the kubelet would not start the control plane, whose manifests are in {}",
                layout::MANIFESTS_DIR
            );
            let fix = if self.flag(flag).is_some() { "remove the flag" } else { "leave staticPodPath as it is" };
            found.error(origin(flag, "staticPodPath"), message, fix);
        }
        let port_is_fixed = cluster.aws().is_some() || cluster.network.pod_access == PodNetworkAccess::Gateway;
        let port = self.flag("port").map(String::from).or(body.get("port").map(Value::to_string));
        if port_is_fixed && port.is_some_and(|port| port.parse() != Ok(layout::KUBELET_PORT)) {
            let message = format!(
                "security groups and gateways let API servers reach a kubelet on port {} alone",
                layout::KUBELET_PORT
            );
            found.error(origin("port", "port"), message, "leave the kubelet's port as it is");
        }
    }
}
