//! A chart's hooks: each runs once for each revision of its add-on, before or after the other objects are applied.

use anyhow::{Result, bail};
use serde_json::Value;

use super::objects::{Applier, Reference};
use crate::layout::addons::HOOK_ANNOTATION;
use crate::objects::items;

/// On a hook, so that the next pass and the next leader know which run it belongs to.
const RUN_ANNOTATION: &str = "keelson.io/hook-run";

fn annotation<'a>(object: &'a Value, name: &str) -> &'a str {
    object["metadata"]["annotations"][name].as_str().unwrap_or_default()
}

fn lists(object: &Value, name: &str, item: &str) -> bool {
    annotation(object, name).split(',').any(|listed| listed.trim() == item)
}

/// The hooks of an event, in helm's order.
fn of_event<'a>(hooks: &'a [Value], event: &str) -> Vec<&'a Value> {
    let mut due: Vec<&Value> = hooks.iter().filter(|hook| lists(hook, HOOK_ANNOTATION, event)).collect();
    // A Job needs the account and the configuration of its own weight.
    due.sort_by_key(|hook| (annotation(hook, "helm.sh/hook-weight").parse::<i64>().unwrap_or(0), runs(hook)));
    due
}

fn runs(hook: &Value) -> bool {
    hook["kind"] == "Job" || hook["kind"] == "Pod"
}

/// Fails until every hook of the event has succeeded, and says which has not.
pub async fn run(applier: &mut Applier, hooks: &[Value], event: &str, revision: &str) -> Result<()> {
    for hook in of_event(hooks, event) {
        let (reference, this_run) = (Reference::to(hook), format!("{event}-{revision}"));
        let mut found = applier.get(&reference).await?;
        if let Some(earlier) = found.take_if(|found| runs(hook) && !has_run(found, event, revision)) {
            applier.delete(&reference, earlier["metadata"]["uid"].as_str()).await?;
        }
        if found.as_ref().is_none_or(|found| !has_run(found, event, revision)) {
            let mut marked = hook.clone();
            marked["metadata"]["annotations"][RUN_ANNOTATION] = this_run.into();
            applier.apply(&marked).await?;
        }
        match found.as_ref().and_then(outcome) {
            _ if !runs(hook) => {}
            Some(true) => {}
            Some(false) => bail!("the {event} hook {reference} has failed; deleting it makes it run again"),
            None => bail!("the {event} hook {reference} has not finished"),
        }
    }
    Ok(())
}

/// A hook of both events has left its first run behind once it is in its second.
fn has_run(found: &Value, event: &str, revision: &str) -> bool {
    let run = annotation(found, RUN_ANNOTATION);
    [event.to_owned(), event.replace("pre-", "post-")].iter().any(|event| run == format!("{event}-{revision}"))
}

fn outcome(found: &Value) -> Option<bool> {
    let status = &found["status"];
    let has = |kind: &str| items(&status["conditions"]).iter().any(|it| it["type"] == kind && it["status"] == "True");
    let has_succeeded = has("Complete") || status["phase"] == "Succeeded";
    (has_succeeded || has("Failed") || status["phase"] == "Failed").then_some(has_succeeded)
}

/// Whether its chart wants it gone once all hooks have succeeded.
pub fn is_temporary(hook: &Value) -> bool {
    lists(hook, "helm.sh/hook-delete-policy", "hook-succeeded") && hook["kind"] != "CustomResourceDefinition"
}
