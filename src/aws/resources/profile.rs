use anyhow::Result;
use futures::future::try_join_all;

use super::managed::Managed;
use super::role::{if_exists, tag_list};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::model::Role;
use crate::plan::names::role_name;
use crate::plan::resource::{IAM_PATH, InstanceProfile};
use crate::plan::{Found, Kind, Link, Tags};
use crate::sdk::error::Call;

/// The name at the end of an IAM ARN.
pub fn name_in(arn: &str) -> &str {
    arn.rsplit('/').next().unwrap_or(arn)
}

async fn observe_profile(observer: &Observer<'_>, role: Role) -> Result<Option<Found>> {
    let name = role_name(&observer.identity.name, &observer.identity.id, role);
    let answer = observer.aws.iam.get_instance_profile().instance_profile_name(&name).send().await;
    let answer = if_exists(answer.call("read an instance profile"))?;
    let Some(profile) = answer.and_then(|answer| answer.instance_profile) else { return Ok(None) };
    let shape = InstanceProfile { name: name.clone(), role: profile.roles().first().map(|role| Link::id(role.arn())) };
    let found = observer.claim(Some(&name), tag_map!(profile.tags()), shape);
    if found.is_none() {
        observer.name_is_taken(Kind::InstanceProfile.key(role.slug()));
    }
    Ok(found)
}

impl Managed for InstanceProfile {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        Ok(try_join_all(Role::ALL.map(|role| observe_profile(observer, role))).await?.into_iter().flatten().collect())
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.iam.create_instance_profile().instance_profile_name(&self.name);
        once!(request.path(IAM_PATH).set_tags(tag_list(step.tags)?))?;
        Ok((self.name.clone(), Self { role: None, ..self.clone() }))
    }

    async fn update(&self, old: &Self, name: &str, step: &Step<'_>) -> Result<()> {
        old.remove_role(step).await?;
        let Some(role) = step.optional_id(self.role.as_ref())? else { return Ok(()) };
        // A profile holds one role, so a second request for the same one exceeds a limit.
        let request = step.aws.iam.add_role_to_instance_profile().instance_profile_name(name);
        repeat!(request.role_name(name_in(&role)), "LimitExceeded", "EntityAlreadyExists")
    }

    async fn delete(&self, name: &str, step: &Step<'_>) -> Result<()> {
        self.remove_role(step).await?;
        remove!(step.aws.iam.delete_instance_profile().instance_profile_name(name))
    }

    async fn tag(&self, name: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.iam.tag_instance_profile().instance_profile_name(name).set_tags(tag_list(tags)?)).map(drop)
    }

    async fn untag(&self, name: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.iam.untag_instance_profile().instance_profile_name(name).set_tag_keys(Some(names))).map(drop)
    }
}

impl InstanceProfile {
    async fn remove_role(&self, step: &Step<'_>) -> Result<()> {
        let Some(role) = step.optional_id(self.role.as_ref())? else { return Ok(()) };
        let request = step.aws.iam.remove_role_from_instance_profile().instance_profile_name(&self.name);
        let request = request.role_name(name_in(&role));
        if send!(request.clone(), Once, &["NoSuchEntity"]).is_ok() {
            return Ok(());
        }
        // The reply may have been lost, and moto fails at removing a role twice.
        let current = step.reader.iam.get_instance_profile().instance_profile_name(&self.name).send().await;
        let current = if_exists(current.call("read the instance profile"))?.and_then(|answer| answer.instance_profile);
        if current.is_some_and(|profile| !profile.roles().is_empty()) { remove!(request) } else { Ok(()) }
    }
}
