//! Cluster Autoscaler.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use super::descriptor::{BuiltIn, ENABLED, Source};
use super::{ANY, Context, Policy};
use crate::layout::tags;
use crate::model::{Group, Machines, Role};
use crate::objects::put;
use crate::schema::prelude::*;

const MANAGED_TAG: &str = "k8s.io/cluster-autoscaler/enabled";
const TEMPLATE_TAGS: &str = "k8s.io/cluster-autoscaler/node-template";

pub const ADDON: BuiltIn = BuiltIn {
    name: "cluster-autoscaler",
    field: field("clusterAutoscaler", Object(&[FIELDS]), "Sizes the Node groups by the pods that wait.")
        .aws()
        .optional(),
    source: Source::Chart {
        repository: "https://kubernetes.github.io/autoscaler",
        name: "cluster-autoscaler",
        version: |_| "9.59.0".into(),
    },
    values,
    account: "cluster-autoscaler",
    rights,
    group_tags,
    ..BuiltIn::PLAIN
};

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    ENABLED,
    field("image", Formatted(&IMAGE), "In place of the image that goes with the Kubernetes version."),
    field("createPriorityExpanderConfig", Bool, "With `expander: priority`, writes the priorities. Default: true."),
    field("customPriorityExpanderConfig", Map(&INTEGER, &TEXTS), "Patterns of Auto Scaling groups' names, by priority. Default: from each group's `autoscalePriority`."),
    value("cpuRequest", AMOUNT_OF, "resources.requests.cpu"),
    value("memoryRequest", AMOUNT_OF, "resources.requests.memory"),
    value("podAnnotations", ANNOTATIONS, "podAnnotations"),
    value("awsUseStaticInstanceList", Bool, "extraArgs.aws-use-static-instance-list"),
    value("balanceSimilarNodeGroups", Bool, "extraArgs.balance-similar-node-groups"),
    value("cordonNodeBeforeTerminating", Bool, "extraArgs.cordon-node-before-terminating"),
    value("emitPerNodegroupMetrics", Bool, "extraArgs.emit-per-nodegroup-metrics"),
    value("expander", Formatted(&WORD), "extraArgs.expander"),
    value("ignoreDaemonSetsUtilization", Bool, "extraArgs.ignore-daemonsets-utilization"),
    value("maxNodeProvisionTime", TIME, "extraArgs.max-node-provision-time"),
    value("newPodScaleUpDelay", TIME, "extraArgs.new-pod-scale-up-delay"),
    value("scaleDownDelayAfterAdd", TIME, "extraArgs.scale-down-delay-after-add"),
    value("scaleDownUnneededTime", TIME, "extraArgs.scale-down-unneeded-time"),
    value("scaleDownUnreadyTime", TIME, "extraArgs.scale-down-unready-time"),
    value("scaleDownUtilizationThreshold", Formatted(&DECIMAL), "extraArgs.scale-down-utilization-threshold"),
    value("skipNodesWithCustomControllerPods", Bool, "extraArgs.skip-nodes-with-custom-controller-pods"),
    value("skipNodesWithLocalStorage", Bool, "extraArgs.skip-nodes-with-local-storage"),
    value("skipNodesWithSystemPods", Bool, "extraArgs.skip-nodes-with-system-pods"),
];

/// A group with `scaling` is sized by AWS, and two that size one group would undo each other.
fn managed(group: &Group) -> Option<&Machines> {
    group.machines().filter(|it| group.role == Role::Node && it.autoscale != Some(false) && it.scaling.is_none())
}

fn values(context: &Context) -> Value {
    let Context { cluster, settings, identity, .. } = *context;
    let tag = match context.version.minor {
        ..=30 => "v1.30.7",
        31 => "v1.31.5",
        32 => "v1.32.7",
        33 => "v1.33.6",
        34 => "v1.34.5",
        35 => "v1.35.2",
        36.. => "v1.36.1",
    };
    let mut values = json!({
        "fullnameOverride": ADDON.name,
        "awsRegion": context.region(),
        "autoDiscovery": {"clusterName": identity.id, "tags": [MANAGED_TAG, tags::kubernetes_cluster(&identity.id)]},
        "image": {"tag": tag},
        "resources": context.resources(json!({"requests": {"cpu": "100m", "memory": "300Mi"}})),
        "extraArgs": {"cordon-node-before-terminating": settings.bool_at("cordonNodeBeforeTerminating") != Some(false)},
    });
    context.put_image(&mut values);
    if context.text_or("expander", "").contains("priority")
        && settings.bool_at("createPriorityExpanderConfig") != Some(false)
    {
        let by_groups = cluster.groups.iter().filter_map(|group| {
            let pattern = format!("^{}-", regex::escape(&format!("{}.{}", group.name, cluster.name)));
            Some((managed(group)?.autoscale_priority.unwrap_or(0).to_string(), pattern))
        });
        let by_groups = || json!(BTreeMap::from_iter(by_groups.into_group_map()));
        let custom = settings.get("customPriorityExpanderConfig");
        put(&mut values, "expanderPriorities", custom.map_or_else(by_groups, |custom| custom.to_json()));
    }
    values
}

/// The template's tags tell it what a node would have, while a group has none to look at.
fn group_tags(_: &Context, group: &Group) -> BTreeMap<String, String> {
    let Some(machines) = managed(group) else { return BTreeMap::new() };
    let labels = group.all_labels().into_iter().map(|(key, value)| (format!("label/{key}"), value));
    let taints = group
        .all_taints()
        .into_iter()
        .map(|taint| (format!("taint/{}", taint.key), format!("{}:{}", taint.value.unwrap_or_default(), taint.effect)));
    let disk = ("resources/ephemeral-storage".into(), format!("{}G", machines.root_volume.size_gib));
    let template = labels.chain(taints).chain([disk]).map(|(key, value)| (format!("{TEMPLATE_TAGS}/{key}"), value));
    template.chain([(MANAGED_TAG.into(), "true".into())]).collect()
}

fn rights(_: &Context, policy: &mut Policy) {
    policy.allow_everywhere("autoscaling", "Describe*");
    let reads = "DescribeImages DescribeInstanceTypes DescribeLaunchTemplateVersions \
                 GetInstanceTypesFromInstanceRequirements";
    policy.allow_everywhere("ec2", reads);
    let mut own = policy.owned("ResourceTag");
    own.iter_mut().for_each(|own| own["StringEquals"][format!("aws:ResourceTag/{MANAGED_TAG}")] = "true".into());
    policy.allow("autoscaling", "SetDesiredCapacity TerminateInstanceInAutoScalingGroup", &[ANY.into()], own);
}
