//! The values that go into `templates/addons`.

use serde_json::{Value, json};

use super::pod_network::has_pod_network;
use crate::diagnostics::Diagnostics;
use crate::layout::addons::{CLUSTER_CONFIG_MAP, DIRECTORY_CONFIG_MAP, WORKER_LABEL};
use crate::model::{Aws, Cluster, Group, PatchTarget, PodNetworkAccess, Role, Taint, Version};
use crate::render::{kube_proxy, patch, versions};
use crate::{layout, templates, yaml};

macro_rules! addon {
    ($number:literal, $name:literal, $values:expr) => {{
        let template = include_str!(concat!("../../../templates/addons/", $name, ".yaml"));
        ($number, $name, parse($name, &templates::fill(template, &$values))?)
    }};
}

/// An add-on's place in the order, its name and its objects.
type BuiltIn = (u8, &'static str, Vec<Value>);

/// The add-ons that are enabled.
pub fn addons(cluster: &Cluster, version: Version) -> Result<Vec<BuiltIn>, Diagnostics> {
    let rbac = json!({"directory": DIRECTORY_CONFIG_MAP, "kubelet_client": layout::subjects::API_KUBELET_CLIENT});
    let mut addons = vec![addon!(10, "rbac", rbac)];
    if cluster.kube_proxy.enabled {
        addons.push(addon!(20, "kube-proxy", kube_proxy(cluster, version)));
    }
    if cluster.addons.coredns.enabled {
        let mut coredns = addon!(30, "coredns", coredns(cluster, version));
        for deployment in coredns.2.iter_mut().filter(|object| object["kind"] == "Deployment") {
            patch::apply(&cluster.patches, PatchTarget::CoreDnsDeployment, deployment)?;
        }
        addons.push(coredns);
    }
    if let Some(aws) = cluster.aws() {
        if cluster.addons.cloud_controller.enabled {
            addons.push(addon!(40, "aws-cloud-controller-manager", cloud_controller(cluster, aws, version)));
        }
        if cluster.addons.ebs_csi.enabled {
            addons.push(addon!(50, "aws-ebs-csi-driver", ebs_csi(cluster, aws)));
        }
    }
    Ok(addons)
}

/// Behind gateways this asks for the workers' label, and not for the lack of the control plane's:
/// a machine that has just registered has neither.
fn pod_network_nodes(cluster: &Cluster) -> Value {
    match cluster.network.pod_access {
        PodNetworkAccess::Direct => json!({"kubernetes.io/os": "linux"}),
        PodNetworkAccess::Gateway => json!({"kubernetes.io/os": "linux", WORKER_LABEL: ""}),
    }
}

fn kube_proxy(cluster: &Cluster, version: Version) -> Value {
    let proxy = &cluster.kube_proxy;
    let default_image = || versions::image(cluster, "kube-proxy", &format!("v{version}"));
    let mut requests = json!({"cpu": "50m"});
    json_patch::merge(&mut requests, &json!(proxy.resources.requests));
    json!({
        "image": proxy.image.clone().unwrap_or_else(default_image),
        "command": kube_proxy::command(cluster),
        "config_dir": layout::KUBE_PROXY_DIR,
        "resources": {"requests": requests, "limits": proxy.resources.limits},
        "health": kube_proxy::health_check(cluster),
        "pod_network_nodes": pod_network_nodes(cluster),
    })
}

/// CoreDNS runs on ordinary workers. Where there are none, it tolerates what it must in order to run at all.
fn coredns(cluster: &Cluster, version: Version) -> Value {
    let size = |group: &Group| group.machines().map_or(group.hosts().len(), |machines| machines.min_size as usize);
    let is_open = |group: &&Group| group.all_taints().iter().all(|taint| taint.effect == "PreferNoSchedule");
    let possible = cluster.groups.iter().filter(|group| has_pod_network(cluster.network.pod_access, group.role));
    let open_machines: usize = possible.clone().filter(is_open).map(size).sum();
    let tolerated = possible.filter(|_| open_machines == 0).flat_map(Group::all_taints);
    json!({
        "image": cluster.addons.coredns.image.clone().unwrap_or_else(|| versions::coredns_image(cluster, version)),
        "domain": cluster.network.dns_domain,
        "address": cluster.network.dns_service_address(),
        "pod_network_nodes": pod_network_nodes(cluster),
        "tolerations": tolerations(tolerated),
        "several_machines": open_machines > 1,
    })
}

fn tolerations(taints: impl Iterator<Item = Taint>) -> Vec<Value> {
    let keys: std::collections::BTreeSet<String> = taints.map(|taint| taint.key).collect();
    keys.into_iter().map(|key| json!({"key": key, "operator": "Exists"})).collect()
}

/// What the add-ons that call AWS from the Masters have in common, merged into `values`.
fn on_masters(cluster: &Cluster, aws: &Aws, mut values: Value) -> Value {
    let api = cluster.api_endpoint();
    let common = json!({
        "masters": {"node-role.kubernetes.io/control-plane": ""},
        "aws_env": [
            {"name": "AWS_REGION", "value": aws.region},
            {"name": "CLUSTER_ID", "valueFrom": {"configMapKeyRef": {"name": CLUSTER_CONFIG_MAP, "key": "id"}}},
            // The `kubernetes` Service needs kube-proxy, which a Master may not have.
            {"name": "KUBERNETES_SERVICE_HOST", "value": api.host},
            {"name": "KUBERNETES_SERVICE_PORT", "value": api.port.to_string()},
        ],
        "unprivileged": {
            "runAsNonRoot": true,
            "runAsUser": 65532,
            "runAsGroup": 65532,
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        },
    });
    json_patch::merge(&mut values, &common);
    values
}

fn cloud_controller(cluster: &Cluster, aws: &Aws, version: Version) -> Value {
    let image = cluster.addons.cloud_controller.image.clone();
    let image = image.unwrap_or_else(|| versions::cloud_controller_image(cluster, version));
    on_masters(cluster, aws, json!({"image": image}))
}

fn ebs_csi(cluster: &Cluster, aws: &Aws) -> Value {
    let mut images = versions::ebs_csi_images(cluster);
    images.extend(cluster.addons.ebs_csi.image.clone().map(|own| ("driver", own)));
    let values = json!({
        "images": images,
        "replicas": cluster.groups_of(Role::Master).count().min(2),
        "master_tolerations": tolerations(cluster.groups_of(Role::Master).flat_map(Group::all_taints)),
        "pod_network_nodes": pod_network_nodes(cluster),
    });
    on_masters(cluster, aws, values)
}

fn parse(name: &str, text: &str) -> Result<Vec<Value>, Diagnostics> {
    Ok(yaml::documents(name, text)?.iter().map(yaml::Node::to_json).collect())
}
