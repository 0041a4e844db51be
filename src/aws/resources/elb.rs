//! Tags on load balancers and target groups, which their listings leave out.

use std::collections::HashMap;

use anyhow::Result;
use aws_sdk_elasticloadbalancingv2::operation::describe_tags::DescribeTagsOutput;
use aws_sdk_elasticloadbalancingv2::types::Tag;
use futures::future::try_join_all;
use itertools::Itertools;

use super::managed::text;
use crate::aws::observe::{Observer, Scope};
use crate::aws::send::is_missing;
use crate::aws::step::Step;
use crate::plan::names::{BASTION, INTERNAL_API, ISSUER, PUBLIC_API};
use crate::plan::resource::Variant;
use crate::plan::{Found, Tags};
use crate::sdk::error::{AwsError, Call};

const TAGS_PER_REQUEST: usize = 20;

type TagsById = HashMap<String, Tags>;

/// One of the account's load balancers or target groups.
pub struct Listed<'a, L> {
    pub name: String,
    pub arn: String,
    pub item: &'a L,
}

/// Those of the listed that are in scope. `read` asks for the rest of one's settings.
pub async fn in_scope<L, T: Variant>(
    observer: &Observer<'_>,
    listed: Vec<Listed<'_, L>>,
    read: impl AsyncFn(&L) -> Result<T>,
) -> Result<Vec<Found>> {
    match observer.scope {
        Scope::Update => by_own_name(observer, listed, read).await,
        Scope::Teardown => by_tags(observer, listed, read).await,
    }
}

/// One with a name of the cluster's is all but surely its own, so its settings do not wait for its tags.
async fn by_own_name<L, T: Variant>(
    observer: &Observer<'_>,
    listed: Vec<Listed<'_, L>>,
    read: impl AsyncFn(&L) -> Result<T>,
) -> Result<Vec<Found>> {
    let parts = HashMap::from(
        [INTERNAL_API, PUBLIC_API, ISSUER, BASTION].map(|part| (observer.identity.balancer_name(part), part)),
    );
    let named = listed.into_iter().filter(|one| parts.contains_key(&one.name)).collect_vec();
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let arns = named.iter().map(|one| one.arn.clone()).collect();
    let tags = async { repeat!(observer.aws.elb.describe_tags().set_resource_arns(Some(arns))).map(by_arn) };
    let (mut tags, shapes) = futures::try_join!(tags, try_join_all(named.iter().map(|one| read(one.item))))?;
    let mut found = Vec::new();
    for (one, shape) in named.iter().zip(shapes) {
        match observer.claim(Some(&one.arn), tags.remove(&one.arn).unwrap_or_default(), shape) {
            Some(claimed) => found.push(claimed),
            None => observer.name_is_taken(T::KIND.key(parts[&one.name])),
        }
    }
    Ok(found)
}

/// Those that Kubernetes made may have any name.
async fn by_tags<L, T: Variant>(
    observer: &Observer<'_>,
    listed: Vec<Listed<'_, L>>,
    read: impl AsyncFn(&L) -> Result<T>,
) -> Result<Vec<Found>> {
    let ask = async |arns| {
        let answer = observer.aws.elb.describe_tags().set_resource_arns(Some(arns)).send().await;
        answer.call("read the tags of load balancers").map(by_arn)
    };
    let mut tags = tags_of_existing(listed.iter().map(|one| one.arn.clone()).collect(), ask).await?;
    let mut reads = Vec::new();
    for one in &listed {
        if let Some(tags) = tags.remove(&one.arn).filter(|tags| observer.concerns(tags)) {
            reads.push(async { anyhow::Ok(observer.claim(Some(&one.arn), tags, read(one.item).await?)) });
        }
    }
    Ok(try_join_all(reads).await?.into_iter().flatten().collect())
}

fn by_arn(answer: DescribeTagsOutput) -> TagsById {
    answer.tag_descriptions().iter().map(|one| (text(one.resource_arn()), tag_map!(one.tags()))).collect()
}

/// Asks in batches. One that somebody has deleted since the listing fails its batch, which is then asked for singly.
pub async fn tags_of_existing(
    ids: Vec<String>,
    ask: impl AsyncFn(Vec<String>) -> Result<TagsById>,
) -> Result<TagsById> {
    let unless_missing = async |ids: Vec<String>| match ask(ids).await {
        Err(error) if AwsError::of(&error).is_some_and(is_missing) => Ok(None),
        answer => answer.map(Some),
    };
    let batch = async |ids: Vec<String>| match unless_missing(ids.clone()).await? {
        Some(tags) => anyhow::Ok(tags),
        None => {
            let each = try_join_all(ids.into_iter().map(|id| unless_missing(vec![id]))).await?;
            Ok(each.into_iter().flatten().flatten().collect())
        }
    };
    Ok(try_join_all(ids.chunks(TAGS_PER_REQUEST).map(|ids| batch(ids.to_vec()))).await?.into_iter().flatten().collect())
}

pub fn tag_list(tags: &Tags) -> Option<Vec<Tag>> {
    Some(tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect())
}

pub async fn tag(arn: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
    repeat!(step.aws.elb.add_tags().resource_arns(arn).set_tags(tag_list(tags))).map(drop)
}

pub async fn untag(arn: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
    repeat!(step.aws.elb.remove_tags().resource_arns(arn).set_tag_keys(Some(names))).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn one_that_is_gone_costs_no_other_its_tags() {
        let ask = async |ids: Vec<String>| {
            assert!(ids.len() <= TAGS_PER_REQUEST);
            if ids.iter().any(|id| id == "7") {
                let gone = AwsError { code: "LoadBalancerNotFound".into(), message: String::new(), status: Some(400) };
                return Err(gone.into());
            }
            Ok(ids.into_iter().map(|id| (id, Tags::new())).collect())
        };
        let tags = tags_of_existing((0..45).map(|id| id.to_string()).collect(), ask).await.unwrap();
        assert_eq!((tags.len(), tags.contains_key("7")), (44, false));
    }
}
