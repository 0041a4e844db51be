//! The calls that surge and terminate. Each can be cut off anywhere and resumed.

use anyhow::Result;
use aws_config::retry::RetryConfig;
use aws_sdk_ec2::types::Tag;
use jiff::Timestamp;

use crate::aws::clients::Clients;
use crate::config::Order;
use crate::fleet::{Instance, Phase, ScalingGroup};
use crate::layout::tags;
use crate::sdk::error::Call;

/// CreateTags takes this many resources at most.
const TAGGED_AT_ONCE: usize = 1000;

/// Marks instances for replacement by the `--force` roll that `roll` names.
pub async fn force(clients: &Clients, ids: &[String], roll: &str) -> Result<()> {
    mark(clients, ids, tags::FORCED, roll).await
}

/// The group launches a replacement, and the instance keeps running.
pub async fn detach(clients: &Clients, group: &ScalingGroup, id: &str) -> Result<()> {
    mark(clients, &[id.to_owned()], tags::DETACHED, &group.name).await?;
    let request = clients.autoscaling.detach_instances().auto_scaling_group_name(&group.name).instance_ids(id);
    request
        .should_decrement_desired_capacity(false)
        .customize()
        .config_override(once())
        .send()
        .await
        .call(format!("detach {id}"))?;
    Ok(())
}

/// Raises the group's capacity to `size`, to replace `ids`. They carry the request until it is known to be made.
pub async fn grow(clients: &Clients, group: &ScalingGroup, ids: &[String], size: usize) -> Result<()> {
    mark(clients, ids, tags::SURGE, &size.to_string()).await?;
    let request = clients.autoscaling.update_auto_scaling_group().auto_scaling_group_name(&group.name);
    let request = request.desired_capacity(size.try_into()?).max_size(size.max(group.max).try_into()?);
    request.send().await.call(format!("grow {}", group.name))?;
    mark(clients, ids, tags::SURGE, tags::GRANTED).await
}

/// With `shrink`, the group does not replace the instance, and `group` follows the change.
pub async fn terminate(
    clients: &Clients,
    group: Option<&mut ScalingGroup>,
    instance: &Instance,
    shrink: bool,
) -> Result<()> {
    let id = &instance.id;
    let Some(group) = group.filter(|_| instance.phase != Phase::Detached) else {
        clients.ec2.terminate_instances().instance_ids(id).send().await.call(format!("terminate {id}"))?;
        return Ok(());
    };
    let size = group.desired.saturating_sub(shrink.into());
    if size < group.min {
        let request = clients.autoscaling.update_auto_scaling_group().auto_scaling_group_name(&group.name);
        request.min_size(size.try_into()?).send().await.call(format!("lower the minimum of {}", group.name))?;
        group.min = size;
    }
    let request = clients.autoscaling.terminate_instance_in_auto_scaling_group().instance_id(id);
    request
        .should_decrement_desired_capacity(shrink)
        .customize()
        .config_override(once())
        .send()
        .await
        .call(format!("terminate {id}"))?;
    group.desired = size;
    Ok(())
}

/// Takes back the room that `grow` made, as far as the group's capacity allows.
pub async fn restore_maximum(clients: &Clients, group: &ScalingGroup, wanted: usize) -> Result<()> {
    let max = wanted.max(group.desired);
    if max < group.max {
        let request = clients.autoscaling.update_auto_scaling_group().auto_scaling_group_name(&group.name);
        request.max_size(max.try_into()?).send().await.call(format!("restore the maximum of {}", group.name))?;
    }
    Ok(())
}

/// For a call that must not be repeated blindly after a lost reply. The roll looks at the instance first.
fn once() -> aws_sdk_autoscaling::config::Builder {
    aws_sdk_autoscaling::Config::builder().retry_config(RetryConfig::disabled())
}

/// Tags an instance with what it runs after a change in place.
pub async fn retag(clients: &Clients, id: &str, order: &Order, finished: Timestamp) -> Result<()> {
    let values = [
        (tags::KUBERNETES_VERSION, order.version.map(|version| version.to_string())),
        (tags::CERTIFICATES_ISSUED, order.renew_certificates.then(|| format!("{finished:.0}"))),
        (tags::CONFIG_HASH, Some(order.config.clone())),
    ];
    let tags = values.into_iter().filter_map(|(key, value)| Some(Tag::builder().key(key).value(value?).build()));
    clients.ec2.create_tags().resources(id).set_tags(Some(tags.collect())).send().await.call("tag instances").map(drop)
}

async fn mark(clients: &Clients, ids: &[String], key: &str, value: &str) -> Result<()> {
    for ids in ids.chunks(TAGGED_AT_ONCE) {
        let request = clients.ec2.create_tags().set_resources(Some(ids.to_vec()));
        request.tags(Tag::builder().key(key).value(value).build()).send().await.call("tag instances")?;
    }
    Ok(())
}
