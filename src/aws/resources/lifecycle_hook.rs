use anyhow::Result;

use super::managed::Managed;
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::LifecycleHook;
use crate::plan::{Found, Kind, Link, Tags};
use crate::sdk::error::Call;

const NAME: &str = "keelson-drain";

/// keelson's hook on this group. Hooks of other names are the operator's.
pub async fn of(observer: &Observer<'_>, group: &Found) -> Result<Option<Found>> {
    let request = observer.aws.autoscaling.describe_lifecycle_hooks().auto_scaling_group_name(&group.id);
    let hooks = request.send().await.call("list lifecycle hooks")?;
    Ok(hooks.lifecycle_hooks().iter().find(|hook| hook.lifecycle_hook_name() == Some(NAME)).map(|hook| {
        let shape =
            LifecycleHook { group: Link::id(&group.id), timeout_seconds: hook.heartbeat_timeout().unwrap_or_default() };
        Found {
            key: Kind::LifecycleHook.key(&group.key.name),
            id: NAME.into(),
            resource: shape.into(),
            tags: Tags::new(),
        }
    }))
}

impl Managed for LifecycleHook {
    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        self.update(self, NAME, step).await?;
        Ok((NAME.into(), self.clone()))
    }

    async fn update(&self, _: &Self, _: &str, step: &Step<'_>) -> Result<()> {
        let request = (step.aws.autoscaling.put_lifecycle_hook())
            .auto_scaling_group_name(step.id(&self.group)?)
            .lifecycle_hook_name(NAME)
            .lifecycle_transition("autoscaling:EC2_INSTANCE_TERMINATING")
            .heartbeat_timeout(self.timeout_seconds)
            .default_result("CONTINUE");
        repeat!(request).map(drop)
    }

    async fn delete(&self, _: &str, step: &Step<'_>) -> Result<()> {
        let request = step.aws.autoscaling.delete_lifecycle_hook().auto_scaling_group_name(step.id(&self.group)?);
        // A hook that is gone is a ValidationError.
        repeat!(request.lifecycle_hook_name(NAME), "ValidationError")
    }
}
