//! What the tables alone make of a document that conforms to them.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{Effect, Shape, Tables, rows};
use crate::layout;
use crate::model::{FlagChange, FlagEdit};
use crate::objects::put;
use crate::yaml::{Node, Value};

/// The flags for the fields that the tables map to one.
pub fn typed_flags(node: &Node, tables: Tables) -> Vec<FlagEdit> {
    let mut edits = Vec::new();
    for field in rows(tables) {
        match (field.effect, field.shape, node.get(field.name)) {
            (Effect::Flag(flag), _, Some(value)) => edits.extend(flag_edits(flag, value)),
            (_, Shape::Object(tables), Some(inner)) => edits.extend(typed_flags(inner, tables)),
            _ => {}
        }
    }
    edits
}

fn flag_edits(flag: &str, node: &Node) -> Vec<FlagEdit> {
    let parts: Vec<String> = match &node.value {
        Value::Null => Vec::new(),
        Value::Plain(text) | Value::Text(text) => vec![text.clone()],
        Value::List(items) => items.iter().filter_map(Node::text).map(str::to_owned).collect(),
        Value::Map(entries) => {
            entries.iter().filter_map(|entry| Some(format!("{}={}", entry.key, entry.node.text()?))).sorted().collect()
        }
    };
    let edit = |change| FlagEdit { name: flag.into(), change, origin: node.origin.clone(), parts: node.origins("") };
    match flag {
        _ if parts.is_empty() => Vec::new(),
        // Setting the list would switch NodeRestriction off silently.
        "enable-admission-plugins" => parts.into_iter().map(FlagChange::Append).map(edit).collect(),
        // A claim's value may hold commas.
        "oidc-required-claim" => parts.into_iter().map(FlagChange::Set).map(edit).collect(),
        // Without keelson's own key, no token would verify.
        "service-account-key-file" => {
            let own = std::iter::once(layout::pki::SERVICE_ACCOUNT_PUBLIC_KEY.into());
            own.chain(parts).unique().map(FlagChange::Set).map(edit).collect()
        }
        _ => vec![edit(FlagChange::Set(parts.join(",")))],
    }
}

/// The chart's values for the fields that the tables map to one.
pub fn chart_values(node: &Node, tables: Tables) -> Json {
    let mut values = json!({});
    for field in rows(tables) {
        match (field.effect, field.shape, node.get(field.name)) {
            (Effect::Value(path), _, Some(value)) => put(&mut values, path, value.to_json()),
            (_, Shape::Object(tables), Some(inner)) => json_patch::merge(&mut values, &chart_values(inner, tables)),
            _ => {}
        }
    }
    values
}
