use std::collections::HashSet;

use anyhow::Result;
use aws_sdk_ec2::types::InstanceStateName;

use super::managed::{Managed, text};
use super::profile::name_in;
use crate::aws::instances::{self, Listed};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::layout::tags;
use crate::plan::resource::{AutoScalingGroup, Instance, Variant};
use crate::plan::{Found, FoundInstance, Kind, Link, Tags, TemplateVersion};

pub async fn machines(observer: &Observer<'_>) -> Result<Vec<FoundInstance>> {
    let read = |instance: &Listed| {
        let groups = instance.security_groups().iter().filter_map(|group| group.group_id());
        let profile = instance.iam_instance_profile().and_then(|profile| profile.arn()).map(name_in);
        let template = instance.tag(tags::LAUNCH_TEMPLATE).zip(instance.tag(tags::LAUNCH_TEMPLATE_VERSION));
        Some(FoundInstance {
            id: instance.instance_id()?.into(),
            group: instance.group().unwrap_or_default(),
            role: instance.role(),
            zone: text(instance.placement().and_then(|placement| placement.availability_zone())),
            config_hash: instance.config_hash(),
            version: instance.version(),
            launched_from: template.map(|(id, number)| TemplateVersion::name(id, number)),
            shutting_down: instance.state_name() == Some(&InstanceStateName::ShuttingDown),
            uses: groups.chain(instance.subnet_id()).chain(profile).map(Link::id).collect(),
        })
    };
    Ok(instances::list(&observer.aws.ec2, &observer.identity.id).await?.iter().filter_map(read).collect())
}

/// The machines that deleting the Auto Scaling groups would not end, such as those that a roll has detached.
pub fn strays(machines: &[FoundInstance], found: &[Found]) -> Vec<Found> {
    let groups = found.iter().filter_map(|found| AutoScalingGroup::of(&found.resource));
    let members: HashSet<&String> = groups.flat_map(|group| &group.members).collect();
    let stray = |machine: &FoundInstance| Found {
        key: Kind::Instance.key(&machine.id),
        id: machine.id.clone(),
        resource: Instance { uses: machine.uses.clone() }.into(),
        tags: Tags::new(),
    };
    machines.iter().filter(|machine| !members.contains(&machine.id)).map(stray).collect()
}

impl Managed for Instance {
    async fn delete(&self, id: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.ec2.terminate_instances().instance_ids(id))?;
        instances::wait_until_ended(&step.reader.ec2, &[id]).await
    }
}
