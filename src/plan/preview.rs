//! A plan as text for an operator.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::change::FieldChange;
use super::fields::Value;
use super::resource::{AutoScalingGroup, Variant};
use super::{Action, Change, GroupChange, Plan};
use crate::diff;
use crate::words::counted;

/// Every resource has these, so they would only hide the tags that differ.
const USUAL_TAGS: [&str; 3] = ["Name=", "keelson.io/", "kubernetes.io/cluster/"];

impl Plan {
    pub fn text(&self) -> String {
        let mut sections = vec![self.changes.iter().flat_map(change_lines).collect_vec()];
        sections.extend(self.groups.iter().map(group_lines));
        if !self.addons_diff.is_empty() {
            sections.push(vec!["Add-ons:".into(), self.addons_diff.trim_end().into()]);
        }
        sections.push(self.records.iter().map(|record| format!("~ store {record}")).collect());
        sections.push(vec![self.summary()]);
        sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n") + "\n").join("\n")
    }

    pub fn machines_to_replace(&self) -> usize {
        self.groups.iter().map(|group| group.replace).sum()
    }

    pub fn summary(&self) -> String {
        let count = |wanted: fn(&Action) -> bool| self.changes.iter().filter(|change| wanted(&change.action)).count();
        let resources = if self.is_empty() {
            "no changes".into()
        } else {
            format!(
                "{} to create, {} to change, {} to delete",
                count(|action| matches!(action, Action::Create(_))),
                count(|action| matches!(action, Action::Update(..))),
                count(|action| matches!(action, Action::Delete(_)))
            )
        };
        match self.machines_to_replace() {
            0 => format!("{}: {resources}.", self.cluster),
            count => format!("{}: {resources}; {} will need replacing.", self.cluster, counted(count, "machine")),
        }
    }
}

pub fn deletion_text(changes: &[Change]) -> String {
    changes.iter().flat_map(change_lines).map(|line| line + "\n").collect()
}

fn change_lines(change: &Change) -> Vec<String> {
    let key = &change.key;
    let id = |id: &str| if key.name.contains(id) { String::new() } else { format!(" ({id})") };
    let (head, details) = match &change.action {
        Action::Create(_) => (format!("+ {key}"), change.fields.iter().flat_map(new_field).collect()),
        Action::Update(_, found) => {
            (format!("~ {key}{}", id(&found.id)), change.fields.iter().flat_map(changed_field).collect())
        }
        Action::Delete(found) => {
            let members = AutoScalingGroup::of(&found.resource).map(|group| group.members.len());
            let members = members.map(|count| format!(", with {}", counted(count, "machine"))).unwrap_or_default();
            (format!("- {key}{}{members}", id(&found.id)), Vec::new())
        }
    };
    std::iter::once(head).chain(details.iter().map(|line: &String| format!("    {line}"))).collect()
}

fn new_field(field: &FieldChange) -> Vec<String> {
    let name = &field.name;
    match &field.to {
        None => Vec::new(),
        Some(Value::Text(text)) if text.contains('\n') => {
            vec![format!("{name}: {} lines, shown by -o json", text.lines().count())]
        }
        Some(Value::Text(text)) => vec![format!("{name}: {text}")],
        Some(Value::Set(values)) => {
            let usual = |value: &&String| name.ends_with("tags") && USUAL_TAGS.iter().any(|tag| value.starts_with(tag));
            match values.iter().filter(|value| !usual(value)).collect_vec().as_slice() {
                [] => Vec::new(),
                [only] => vec![format!("{name}: {only}")],
                many => listed(name, many.iter().map(|value| (*value).clone())),
            }
        }
    }
}

fn changed_field(field: &FieldChange) -> Vec<String> {
    let sides = [&field.from, &field.to];
    if sides.iter().any(|side| matches!(side, Some(Value::Set(_)))) {
        let [from, to] = sides.map(|side| match side {
            Some(Value::Set(values)) => values.clone(),
            _ => BTreeSet::new(),
        });
        let removed = from.difference(&to).map(|value| format!("-{value}"));
        return listed(&field.name, removed.chain(to.difference(&from).map(|value| format!("+{value}"))));
    }
    let [from, to] = sides.map(|side| match side {
        Some(Value::Text(text)) => Some(text.as_str()),
        _ => None,
    });
    if from.into_iter().chain(to).any(|text| text.contains('\n')) {
        let unified = diff::unified("", from.map(str::as_bytes), to.map(str::as_bytes));
        return listed(&field.name, unified.lines().skip(2).map(Into::into));
    }
    vec![format!("{}: {} -> {}", field.name, from.unwrap_or("(none)"), to.unwrap_or("(none)"))]
}

fn listed(name: &str, items: impl Iterator<Item = String>) -> Vec<String> {
    std::iter::once(format!("{name}:")).chain(items.map(|item| format!("  {item}"))).collect()
}

fn group_lines(change: &GroupChange) -> Vec<String> {
    let mut effects = Vec::new();
    if change.replace > 0 {
        let why = change.needs_new_machine.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        effects.push(format!("{} will need replacing{why}", counted(change.replace, "machine")));
    }
    if change.change > 0 {
        let restarts = if change.restarts.is_empty() { "nothing".into() } else { change.restarts.iter().join(", ") };
        effects
            .push(format!("{} will be changed in place, which restarts {restarts}", counted(change.change, "machine")));
    }
    if !change.remove.is_empty() {
        effects.push(format!("drains and terminates {}", change.remove.join(", ")));
    }
    let effects = if effects.is_empty() { "no machine to replace".into() } else { effects.join("; ") };
    let mut lines = vec![format!("Group {}: {effects}", change.group)];
    lines.extend(change.settings.iter().map(|setting| format!("    {setting}")));
    lines.extend(change.files_diff.lines().map(Into::into));
    lines
}
