use std::collections::HashMap;

use anyhow::Result;
use aws_sdk_autoscaling::types::{self, PredefinedMetricSpecification, TargetTrackingConfiguration};
use itertools::Itertools;

use super::managed::{Managed, text};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::names::Identity;
use crate::plan::resource::ScalingPolicy;
use crate::plan::{Found, Kind, Link, Tags};

const TARGET_TRACKING: &str = "TargetTrackingScaling";

/// The account's policies, by the name of their group.
pub type Policies = HashMap<String, Vec<types::ScalingPolicy>>;

pub async fn list(observer: &Observer<'_>) -> Result<Policies> {
    let request = observer.aws.autoscaling.describe_policies().policy_types(TARGET_TRACKING).max_records(50);
    Ok(all!(request, "scaling policies")?.into_iter().into_group_map_by(|one| text(one.auto_scaling_group_name())))
}

/// keelson's policy on this group. Policies of other names are the operator's.
pub fn of(group: &Found, policies: &Policies) -> Option<Found> {
    let name = Identity::policy_name(&group.id);
    let policy = policies.get(&group.id)?.iter().find(|policy| policy.policy_name() == Some(&name))?;
    let tracking = policy.target_tracking_configuration();
    let shape = ScalingPolicy {
        name: name.clone(),
        group: Link::id(&group.id),
        metric: text(
            tracking.and_then(|tracking| tracking.predefined_metric_specification()?.predefined_metric_type()),
        ),
        target: tracking.and_then(TargetTrackingConfiguration::target_value).unwrap_or_default(),
        warmup_seconds: policy.estimated_instance_warmup().unwrap_or_default(),
    };
    Some(Found { key: Kind::ScalingPolicy.key(&group.key.name), id: name, resource: shape.into(), tags: Tags::new() })
}

impl Managed for ScalingPolicy {
    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        self.update(self, &self.name, step).await?;
        Ok((self.name.clone(), self.clone()))
    }

    async fn update(&self, _: &Self, name: &str, step: &Step<'_>) -> Result<()> {
        let metric = PredefinedMetricSpecification::builder().predefined_metric_type(self.metric.as_str().into());
        let tracking = TargetTrackingConfiguration::builder().predefined_metric_specification(metric.build());
        let request = (step.aws.autoscaling.put_scaling_policy())
            .auto_scaling_group_name(step.id(&self.group)?)
            .policy_name(name)
            .policy_type(TARGET_TRACKING)
            .estimated_instance_warmup(self.warmup_seconds)
            .target_tracking_configuration(tracking.target_value(self.target).build());
        repeat!(request).map(drop)
    }

    async fn delete(&self, name: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.autoscaling.delete_policy().auto_scaling_group_name(step.id(&self.group)?).policy_name(name))
    }
}
