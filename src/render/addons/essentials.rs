//! The two add-ons that follow from how keelson renders the nodes: their rights, and kube-proxy.

use serde_json::{Value, json};

use crate::catalog::Context;
use crate::layout;
use crate::layout::addons::DIRECTORY_CONFIG_MAP;
use crate::model::{Cluster, Version};
use crate::render::kube_proxy;

/// Each with its place in the order, its name, its template and the values for that.
pub fn addons(cluster: &Cluster, version: Version) -> Vec<(u8, &'static str, &'static str, Value)> {
    let rbac = json!({"directory": DIRECTORY_CONFIG_MAP, "kubelet_client": layout::subjects::API_KUBELET_CLIENT});
    let mut addons = vec![(10, "rbac", include_str!("../../../templates/addons/rbac.yaml"), rbac)];
    if cluster.kube_proxy.enabled {
        let template = include_str!("../../../templates/addons/kube-proxy.yaml");
        addons.push((20, "kube-proxy", template, proxy_values(cluster, version)));
    }
    addons
}

fn proxy_values(cluster: &Cluster, version: Version) -> Value {
    let proxy = &cluster.kube_proxy;
    let default_image = || cluster.assets.image("kube-proxy", &format!("v{version}"));
    let mut requests = json!({"cpu": "50m"});
    json_patch::merge(&mut requests, &json!(proxy.resources.requests));
    json!({
        "image": proxy.image.clone().unwrap_or_else(default_image),
        "command": kube_proxy::command(cluster),
        "config_dir": layout::KUBE_PROXY_DIR,
        "resources": {"requests": requests, "limits": proxy.resources.limits},
        "health": kube_proxy::health_check(cluster),
        "pod_network_nodes": Context::pod_network_nodes(cluster),
    })
}
