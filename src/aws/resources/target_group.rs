use std::collections::BTreeMap;

use anyhow::Result;
use aws_sdk_elasticloadbalancingv2::types::{self, Matcher, ProtocolEnum, TargetGroupAttribute, TargetTypeEnum};

use super::elb::{self, Listed};
use super::managed::{Managed, new_id, text};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::{HealthCheck, TARGET_ATTRIBUTES, TargetGroup};
use crate::plan::{Found, Link, Tags};

/// Creating and modifying take the same parameters.
macro_rules! with_check {
    ($request:expr, $check:expr) => {
        $request
            .health_check_protocol($check.protocol.as_str().into())
            .health_check_port(&$check.port)
            .set_health_check_path($check.path.clone())
            .set_matcher($check.path.as_ref().map(|_| Matcher::builder().http_code("200").build()))
            .health_check_interval_seconds($check.interval_seconds)
            .health_check_timeout_seconds($check.interval_seconds - 1)
            .healthy_threshold_count($check.healthy_after)
            .unhealthy_threshold_count($check.unhealthy_after)
    };
}

async fn read(observer: &Observer<'_>, group: &types::TargetGroup) -> Result<TargetGroup> {
    let request = observer.aws.elb.describe_target_group_attributes().target_group_arn(text(group.target_group_arn()));
    let answer = repeat!(request)?;
    let attributes = answer.attributes().iter().map(|attribute| (text(attribute.key()), text(attribute.value())));
    let protocol = text(group.health_check_protocol());
    Ok(TargetGroup {
        name: text(group.target_group_name()),
        vpc: Link::Id(text(group.vpc_id())),
        port: group.port().unwrap_or_default(),
        check: HealthCheck {
            path: group.health_check_path.clone().filter(|_| protocol != "TCP"),
            protocol,
            port: text(group.health_check_port()),
            interval_seconds: group.health_check_interval_seconds().unwrap_or_default(),
            healthy_after: group.healthy_threshold_count().unwrap_or_default(),
            unhealthy_after: group.unhealthy_threshold_count().unwrap_or_default(),
        },
        attributes: attributes.filter(|(key, _)| TARGET_ATTRIBUTES.iter().any(|(name, _)| name == key)).collect(),
    })
}

impl Managed for TargetGroup {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let groups = all!(observer.aws.elb.describe_target_groups(), "target groups")?;
        let listed = groups.iter().map(|item| Listed {
            name: text(item.target_group_name()),
            arn: text(item.target_group_arn()),
            item,
        });
        elb::in_scope(observer, listed.collect(), async |group| read(observer, group).await).await
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.elb.create_target_group().name(&self.name).vpc_id(step.id(&self.vpc)?);
        let request = request.protocol(ProtocolEnum::Tcp).port(self.port).target_type(TargetTypeEnum::Instance);
        let made = once!(with_check!(request, self.check).set_tags(elb::tag_list(step.tags)))?;
        let arn = new_id(made.target_groups().iter().find_map(types::TargetGroup::target_group_arn))?;
        Ok((arn, Self { attributes: BTreeMap::new(), ..self.clone() }))
    }

    async fn update(&self, old: &Self, arn: &str, step: &Step<'_>) -> Result<()> {
        if self.check != old.check {
            repeat!(with_check!(step.aws.elb.modify_target_group().target_group_arn(arn), self.check))?;
        }
        if self.attributes != old.attributes {
            let attribute = |(key, value)| TargetGroupAttribute::builder().key(key).value(value).build();
            let attributes = self.attributes.iter().map(attribute).collect();
            repeat!(
                step.aws.elb.modify_target_group_attributes().target_group_arn(arn).set_attributes(Some(attributes))
            )?;
        }
        Ok(())
    }

    async fn delete(&self, arn: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.elb.delete_target_group().target_group_arn(arn))
    }

    async fn tag(&self, arn: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        elb::tag(arn, tags, step).await
    }

    async fn untag(&self, arn: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        elb::untag(arn, names, step).await
    }
}
