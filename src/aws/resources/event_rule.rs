use anyhow::{Result, bail};
use aws_sdk_eventbridge::types::{Rule, RuleState, Tag, Target};
use futures::future::try_join_all;

use super::managed::{Managed, new_id, text};
use super::role::parse_policy;
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::resource::EventRule;
use crate::plan::{Found, Tags};
use crate::sdk::error::Call;

const TARGET: &str = "keelson";

fn tag_list(tags: &Tags) -> Result<Option<Vec<Tag>>> {
    Ok(Some(tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect::<Result<_, _>>()?))
}

async fn read(observer: &Observer<'_>, rule: &Rule) -> Result<Option<Found>> {
    let (events, name) = (&observer.aws.events, text(rule.name()));
    let tags = events.list_tags_for_resource().resource_arn(text(rule.arn())).send();
    let (tags, targets) = futures::join!(tags, events.list_targets_by_rule().rule(&name).send());
    let (tags, targets) = (tags.call("read a rule's tags")?, targets.call("list a rule's targets")?);
    let shape = EventRule {
        name,
        pattern: parse_policy(rule.event_pattern().unwrap_or("{}"))?,
        enabled: rule.state() == Some(&RuleState::Enabled),
        target: targets.targets().iter().find(|target| target.id() == TARGET).map(|target| target.arn().into()),
        queue: None,
    };
    Ok(observer.claim(rule.arn(), tag_map!(tags.tags()), shape))
}

impl Managed for EventRule {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        if !observer.services.queue {
            return Ok(Vec::new());
        }
        let (mut rules, mut token) = (Vec::new(), None);
        loop {
            let request = observer.aws.events.list_rules().name_prefix(observer.identity.rule_prefix());
            let page = request.set_next_token(token).send().await.call("list event rules")?;
            rules.extend(page.rules.into_iter().flatten());
            token = page.next_token;
            if token.is_none() {
                return Ok(try_join_all(rules.iter().map(|rule| read(observer, rule)))
                    .await?
                    .into_iter()
                    .flatten()
                    .collect());
            }
        }
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let request = step.aws.events.put_rule().name(&self.name).event_pattern(self.pattern.to_string());
        let made = repeat!(request.state(RuleState::Enabled).set_tags(tag_list(step.tags)?))?;
        Ok((new_id(made.rule_arn())?, Self { target: None, ..self.clone() }))
    }

    async fn update(&self, old: &Self, _: &str, step: &Step<'_>) -> Result<()> {
        let events = &step.aws.events;
        if (&self.pattern, self.enabled) != (&old.pattern, old.enabled) {
            repeat!(
                events.put_rule().name(&self.name).event_pattern(self.pattern.to_string()).state(RuleState::Enabled)
            )?;
        }
        let target = Target::builder().id(TARGET).set_arn(self.target.clone()).build()?;
        match repeat!(events.put_targets().rule(&self.name).targets(target))?.failed_entries() {
            [] => Ok(()),
            [failed, ..] => bail!("{}: {}", text(failed.error_code()), text(failed.error_message())),
        }
    }

    async fn delete(&self, _: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.events.remove_targets().rule(&self.name).ids(TARGET))?;
        remove!(step.aws.events.delete_rule().name(&self.name))
    }

    async fn tag(&self, arn: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.events.tag_resource().resource_arn(arn).set_tags(tag_list(tags)?)).map(drop)
    }

    async fn untag(&self, arn: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        repeat!(step.aws.events.untag_resource().resource_arn(arn).set_tag_keys(Some(names))).map(drop)
    }
}
