//! Tags and filters, which all of EC2's resources share.

use anyhow::Result;
use aws_sdk_ec2::types::{Filter, ResourceType, Tag, TagSpecification};

use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::layout::tags;
use crate::plan::Tags;

/// The most values that EC2 takes in one request's filters, less room for a second filter.
pub const IDS_PER_FILTER: usize = 190;

pub fn filter(name: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Filter {
    Filter::builder().name(name).set_values(Some(values.into_iter().map(Into::into).collect())).build()
}

pub fn owned(observer: &Observer<'_>) -> Filter {
    filter(&format!("tag:{}", tags::CLUSTER_ID), [&observer.identity.id])
}

pub fn owned_through_kubernetes(observer: &Observer<'_>) -> Filter {
    filter(&format!("tag:{}", tags::kubernetes_cluster(&observer.identity.id)), ["owned"])
}

pub fn tag_list(tags: &Tags) -> Option<Vec<Tag>> {
    Some(tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect())
}

pub fn tagged(kind: ResourceType, step: &Step<'_>) -> TagSpecification {
    TagSpecification::builder().resource_type(kind).set_tags(tag_list(step.tags)).build()
}

pub async fn tag(id: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
    repeat!(step.aws.ec2.create_tags().resources(id).set_tags(tag_list(tags))).map(drop)
}

pub async fn untag(id: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
    let tags = names.into_iter().map(|name| Tag::builder().key(name).build()).collect();
    repeat!(step.aws.ec2.delete_tags().resources(id).set_tags(Some(tags))).map(drop)
}
