//! The one builder of static pods.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use k8s_openapi::api::core::v1::{
    Container, ContainerPort, Pod, PodSecurityContext, PodSpec, ResourceRequirements, SeccompProfile,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::mounts::Mount;
use super::probes::{Health, PORT_NAME};
use super::static_pod::StaticPod;
use crate::model::{Component, FlagEdit, Resources};
use crate::render::flags::Flags;

/// What `system-node-critical` stands for. No admission plugin looks it up for a static pod.
const NODE_CRITICAL_PRIORITY: i32 = 2_000_001_000;

/// Flags that keelson reads, whether or not it writes them.
const READ_FLAGS: [&str; 3] = ["anonymous-auth", "bind-address", "secure-port"];

/// A program's defaults.
pub struct Blueprint {
    pub name: &'static str,
    pub program: &'static str,
    pub image: String,
    pub flags: Flags,
    /// A field that `flags` already accounts for, and that the program itself does not take.
    pub consumed_field: Option<&'static str>,
    pub mounts: Vec<Mount>,
    pub requests: &'static [(&'static str, &'static str)],
    pub health: Health,
    pub grace_period: Option<Duration>,
}

pub fn build(blueprint: Blueprint, settings: &Component) -> StaticPod {
    let Blueprint { name, program, mut flags, mut mounts, .. } = blueprint;
    let known_flags = flags.names().cloned().chain(READ_FLAGS.map(String::from)).collect();
    let is_flag = |edit: &&FlagEdit| !blueprint.consumed_field.is_some_and(|field| edit.is_of(field));
    flags.edit(settings.fields.iter().filter(is_flag));
    flags.edit(settings.extra_args.iter().filter(is_flag));
    let command = std::iter::once(program.to_owned()).chain(flags.arguments()).collect();

    let mut origins = flags.origins;
    // As in kubeadm, a volume of the user's replaces keelson's of that name, or at that place.
    mounts.retain(|own| {
        settings.volumes.iter().all(|users| users.name != own.name && users.mount_path != own.mount_path)
    });
    mounts.extend(settings.volumes.iter().map(Mount::from));
    mounts.sort_by(|a, b| a.name.cmp(&b.name));
    origins.extend(settings.resources.origins.clone());
    origins.extend(settings.image_origin.clone().map(|origin| ("image".into(), origin)));
    origins.extend(settings.volumes.iter().map(|volume| (format!("volume {}", volume.name), volume.origin.clone())));
    origins.extend(settings.env.iter().map(|env| (format!("env {}", env.variable.name), env.origin.clone())));

    let [liveness_probe, readiness_probe, startup_probe] = blueprint.health.probes();
    let container = Container {
        name: program.into(),
        image: Some(settings.image.clone().unwrap_or(blueprint.image)),
        image_pull_policy: Some("IfNotPresent".into()),
        command: Some(command),
        env: (!settings.env.is_empty()).then(|| settings.env.iter().map(|env| env.variable.clone()).collect()),
        ports: Some(vec![ContainerPort {
            name: Some(PORT_NAME.into()),
            protocol: Some("TCP".into()),
            ..Default::default()
        }]),
        resources: Some(resources(blueprint.requests, &settings.resources)),
        liveness_probe,
        readiness_probe,
        startup_probe,
        volume_mounts: Some(mounts.iter().map(Mount::volume_mount).collect()),
        ..Default::default()
    };
    let labels = [("component", name), ("tier", "control-plane")].map(|(key, value)| (key.into(), value.into()));
    let pod = Pod {
        metadata: ObjectMeta {
            name: Some(name.into()),
            namespace: Some("kube-system".into()),
            labels: Some(labels.into()),
            ..Default::default()
        },
        spec: Some(PodSpec {
            containers: vec![container],
            host_network: Some(true),
            priority: Some(NODE_CRITICAL_PRIORITY),
            priority_class_name: Some("system-node-critical".into()),
            security_context: Some(PodSecurityContext {
                seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
                ..Default::default()
            }),
            termination_grace_period_seconds: blueprint.grace_period.map(|period| period.as_secs().cast_signed()),
            volumes: Some(mounts.iter().map(Mount::volume).collect()),
            ..Default::default()
        }),
        status: None,
    };
    let pod = serde_json::json!(pod);
    StaticPod { name, program, pod, origins, last_patch: None, known_flags, pinned: BTreeSet::new() }
}

/// A default request gives way to the user's limit, which it might exceed; Kubernetes then requests the limit.
fn resources(defaults: &[(&str, &str)], users: &Resources) -> ResourceRequirements {
    let quantities = |amounts: BTreeMap<String, String>| {
        (!amounts.is_empty()).then(|| amounts.into_iter().map(|(name, amount)| (name, Quantity(amount))).collect())
    };
    let mut requests: BTreeMap<String, String> =
        defaults.iter().map(|&(name, amount)| (name.into(), amount.into())).collect();
    requests.retain(|name, amount| users.limits.get(name).is_none_or(|limit| !crate::quantity::exceeds(amount, limit)));
    requests.extend(users.requests.clone());
    ResourceRequirements { requests: quantities(requests), limits: quantities(users.limits.clone()), claims: None }
}
