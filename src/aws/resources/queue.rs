use std::collections::HashMap;

use anyhow::Result;
use aws_sdk_sqs::types::QueueAttributeName::{self, MessageRetentionPeriod, Policy};

use super::managed::{Managed, new_id};
use super::role::parse_policy;
use crate::aws::observe::Observer;
use crate::aws::send::is_missing;
use crate::aws::step::Step;
use crate::plan::names::INTERRUPTIONS;
use crate::plan::resource::Queue;
use crate::plan::{Found, Kind, Tags};
use crate::sdk::error::{AwsError, Call};

impl Queue {
    fn attributes(&self) -> Option<HashMap<QueueAttributeName, String>> {
        Some([(Policy, self.policy.to_string()), (MessageRetentionPeriod, self.retention_seconds.to_string())].into())
    }
}

async fn read(observer: &Observer<'_>) -> Result<Option<Found>> {
    let (sqs, name) = (&observer.aws.sqs, observer.identity.queue_name());
    let url = new_id(sqs.get_queue_url().queue_name(&name).send().await.call("find the queue")?.queue_url())?;
    let attributes = sqs.get_queue_attributes().queue_url(&url).attribute_names(QueueAttributeName::All).send();
    let (attributes, tags) = futures::join!(attributes, sqs.list_queue_tags().queue_url(&url).send());
    let attributes = attributes.call("read the queue")?.attributes.unwrap_or_default();
    let tags = tags.call("read the queue's tags")?.tags.unwrap_or_default().into_iter().collect();
    let shape = Queue {
        name,
        policy: parse_policy(attributes.get(&Policy).map_or("{}", String::as_str))?,
        retention_seconds: attributes.get(&MessageRetentionPeriod).and_then(|it| it.parse().ok()).unwrap_or_default(),
    };
    let found = observer.claim(Some(&url), tags, shape);
    if found.is_none() {
        observer.name_is_taken(Kind::Queue.key(INTERRUPTIONS));
    }
    Ok(found)
}

/// SQS knows a queue by its URL, so that serves as its id.
impl Managed for Queue {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        if !observer.services.queue {
            return Ok(Vec::new());
        }
        match read(observer).await {
            Err(error) if AwsError::of(&error).is_some_and(is_missing) => Ok(Vec::new()),
            found => Ok(found?.into_iter().collect()),
        }
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.sqs.create_queue().queue_name(&self.name).set_attributes(self.attributes());
        let made = once!(request.set_tags(Some(step.tags.clone().into_iter().collect())))?;
        Ok((new_id(made.queue_url())?, self.clone()))
    }

    async fn update(&self, _: &Self, url: &str, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.sqs.set_queue_attributes().queue_url(url).set_attributes(self.attributes())).map(drop)
    }

    async fn delete(&self, url: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.sqs.delete_queue().queue_url(url))
    }

    async fn tag(&self, url: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.sqs.tag_queue().queue_url(url).set_tags(Some(tags.clone().into_iter().collect()))).map(drop)
    }

    async fn untag(&self, url: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.sqs.untag_queue().queue_url(url).set_tag_keys(Some(names))).map(drop)
    }
}
