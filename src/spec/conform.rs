//! Validates a document against its field table, and leaves only what is honoured, in today's spelling.
//!
//! A value that is wrong becomes null, so that later checks see that it was given and say no more about it.

use itertools::Itertools;

use super::findings::Findings;
use super::guesses;
use crate::schema::formats::{AMOUNT, Format, INTEGER};
use crate::schema::{Effect, Field, Shape, Tables, rows};
use crate::yaml::{Entry, Node, Value};

/// `provider` is the cluster's, if it is known.
pub fn conform(document: &mut Node, tables: Tables, provider: Option<&str>, findings: &mut Findings) {
    Conformer { document: tables, provider, findings }.value(document, &Shape::Object(tables), "");
}

struct Conformer<'a> {
    document: Tables,
    provider: Option<&'a str>,
    findings: &'a mut Findings,
}

#[derive(PartialEq)]
enum Action {
    Keep,
    Drop,
    /// Drops the list item that holds the field.
    DropItem,
}

impl Conformer<'_> {
    fn value(&mut self, node: &mut Node, shape: &Shape, path: &str) -> Action {
        if self.findings.has_rejected(node) {
            return Action::Keep;
        }
        if !has_node_kind(node, shape) {
            let message = format!("`{path}` must be {}, not {}", node_kind(shape), describe(node));
            self.reject(node, message, node_kind_fix(shape));
            return Action::Keep;
        }
        match shape {
            Shape::Any | Shape::Passed(_) => {}
            Shape::Text | Shape::Bool | Shape::Number(..) | Shape::Formatted(_) | Shape::Choice(_) => {
                self.scalar(node, shape, path)
            }
            Shape::List(item) => self.list(node, item, path),
            Shape::Map(keys, values) => self.map(node, keys, values, path),
            Shape::Object(tables) => return self.object(node, tables, path),
            Shape::Either(shapes) => {
                if let Some(shape) = shapes.iter().find(|shape| has_node_kind(node, shape)) {
                    return self.value(node, shape, path);
                }
            }
        }
        Action::Keep
    }

    fn reject(&mut self, node: &mut Node, message: String, fix: impl Into<String>) {
        self.findings.found.error(&node.origin, message, fix);
        self.findings.mark_rejected(&node.origin);
        node.value = Value::Null;
    }

    fn insert_rejected(&mut self, node: &mut Node, name: &str) {
        self.findings.mark_rejected(&node.origin);
        node.set(name, Node::new(&node.origin, Value::Null));
    }

    fn scalar(&mut self, node: &mut Node, shape: &Shape, path: &str) {
        let text = node.text().unwrap_or_default();
        let checked = match shape {
            Shape::Bool => node
                .boolean()
                .map(|flag| Value::Plain(flag.to_string()))
                .ok_or_else(|| ("a boolean".to_owned(), "true or false".to_owned())),
            Shape::Number(least, most) => match text.parse::<u32>() {
                Ok(number) if (least..=most).contains(&&number) => Ok(Value::Plain(number.to_string())),
                _ => Err(("in range".to_owned(), format!("a whole number from {least} to {most}"))),
            },
            Shape::Choice(words) => match words.iter().find(|word| word.eq_ignore_ascii_case(text)) {
                Some(word) => Ok(Value::Text((*word).into())),
                None => Err(("one of the choices".to_owned(), format!("one of {}", words.join(", ")))),
            },
            Shape::Formatted(format) if !(format.accepts)(text) => Err((format.name.into(), format.example.into())),
            Shape::Formatted(format) if [AMOUNT.name, INTEGER.name].contains(&format.name) => return,
            _ => Ok(Value::Text(text.into())),
        };
        match checked {
            Ok(value) => node.value = value,
            Err((name, example)) => {
                let message = format!("`{path}`: {} is not {name}", describe(node));
                self.reject(node, message, format!("write {example}"));
            }
        }
    }

    fn list(&mut self, node: &mut Node, shape: &Shape, path: &str) {
        let Value::List(items) = &mut node.value else { return };
        let mut positions = 0..;
        items.retain_mut(|item| {
            self.value(item, shape, &format!("{path}[{}]", positions.next().unwrap_or_default())) == Action::Keep
        });
    }

    fn map(&mut self, node: &mut Node, keys: &Format, values: &Shape, path: &str) {
        for Entry { key, node } in node.entries_mut() {
            if (keys.accepts)(key) {
                self.value(node, values, &format!("{path}.{key}"));
            } else {
                self.reject(node, format!("`{path}`: `{key}` is not {}", keys.name), format!("write {}", keys.example));
            }
        }
    }

    fn object(&mut self, node: &mut Node, tables: Tables, path: &str) -> Action {
        let inner = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        self.apply_renames(node, tables, &inner);
        let mut kept = Vec::with_capacity(node.entries().len());
        let mut misspelt = Vec::new();
        let mut action = Action::Keep;
        for mut entry in take_entries(node) {
            // A renamed row's name may be a path, which is not a key.
            let is_named = |field: &&Field| field.name == entry.key && !matches!(field.effect, Effect::Renamed(_));
            let Some(field) = rows(tables).find(is_named) else {
                misspelt.extend(self.unknown(&entry, tables, &inner(&entry.key)));
                continue;
            };
            match self.field(&mut entry.node, field, &inner(field.name)) {
                Action::Keep => kept.push(entry),
                Action::Drop => {}
                Action::DropItem => action = Action::DropItem,
            }
        }
        node.value = Value::Map(kept);
        for name in misspelt {
            if node.get(name).is_none() {
                self.insert_rejected(node, name);
            }
        }
        for field in rows(tables).filter(|field| field.required && action == Action::Keep) {
            if node.get(field.name).is_none() && field.provider.is_none_or(|only| self.provider == Some(only)) {
                let fix = format!("add it. {}", field.doc);
                self.findings.found.error(&node.origin, format!("`{}` is missing", inner(field.name)), fix);
                self.insert_rejected(node, field.name);
            }
        }
        action
    }

    fn apply_renames(&mut self, node: &mut Node, tables: Tables, inner: &dyn Fn(&str) -> String) {
        for field in rows(tables) {
            let Effect::Renamed(to) = field.effect else { continue };
            let Some(old) = node.take(field.name).filter(|old| !old.is_null()) else { continue };
            let (from_path, to_path) = (inner(field.name), inner(to));
            if node.get(to).is_some_and(|new| new.to_json() != old.to_json()) {
                let message = format!("`{from_path}` and `{to_path}` are one setting, with different values");
                self.findings.found.error(&old.origin, message, format!("keep only `{to_path}`"));
            } else {
                self.findings.found.note(&old.origin, format!("`{from_path}` is read as `{to_path}`"));
                node.set(to, old);
            }
        }
    }

    /// Reports the key, and returns the field that it probably stands for.
    fn unknown(&mut self, entry: &Entry, tables: Tables, path: &str) -> Option<&'static str> {
        let is_flooded = self.findings.found.is_flooded();
        let (meant, fix) =
            if is_flooded { (None, "remove it".into()) } else { guesses::guess(&entry.key, tables, self.document) };
        self.findings.found.error(&entry.node.origin, format!("unknown field `{path}`"), fix);
        meant
    }

    fn field(&mut self, node: &mut Node, field: &Field, path: &str) -> Action {
        if self.findings.has_rejected(node) {
            return Action::Keep;
        }
        if field.optional && is_off(node) {
            return self.without_effect(node, path, "it is switched off");
        }
        // A bare `kubenet:` or `calico:` is a choice, not an omission.
        if node.is_null() && !field.optional && matches!(field.shape, Shape::Object(_)) {
            node.value = Value::Map(Vec::new());
        }
        let is_blank = node.text() == Some("") && matches!(field.shape, Shape::Formatted(_) | Shape::Choice(_));
        if node.is_null() || is_blank {
            return Action::Drop;
        }
        let (what, instead) = match (field.effect, field.provider.zip(self.provider)) {
            (Effect::None, _) => return self.without_effect(node, path, field.doc),
            (Effect::Unsupported, _) if is_off(node) => return self.without_effect(node, path, "it is switched off"),
            (Effect::Unsupported, _) if matches!(field.shape, Shape::Choice(defaults) if defaults.contains(&node.text().unwrap_or_default())) =>
            {
                return self.without_effect(node, path, "it is only a default, and keelson has its own");
            }
            (Effect::Unsupported, _) => (format!("`{path}`"), field.doc.to_owned()),
            (_, Some((only, actual))) if only != actual => (
                format!("`{path}` with `cloudProvider: {actual}`"),
                format!("remove it; it needs `cloudProvider: {only}`"),
            ),
            (Effect::Only(values), _) if node.text().is_some() => {
                let text =
                    node.boolean().map_or_else(|| node.text().unwrap_or_default().into(), |flag| flag.to_string());
                if let Some(value) = values.iter().find(|value| value.eq_ignore_ascii_case(&text)) {
                    node.value = Value::Plain((*value).into());
                    return Action::Keep;
                }
                let choices = values.iter().map(|value| format!("`{value}`")).join(" or ");
                (format!("`{path}: {text}`"), format!("use {choices}: {}", field.doc))
            }
            _ => {
                self.drop_others(node, field, path);
                return self.value(node, &field.shape, path);
            }
        };
        self.findings.unsupported(&node.origin, &what, &instead);
        if field.essential { Action::DropItem } else { Action::Drop }
    }

    fn drop_others(&mut self, node: &mut Node, field: &Field, path: &str) {
        let (Some(instead), Shape::Object(tables), Value::Map(entries)) = (field.others, field.shape, &mut node.value)
        else {
            return;
        };
        let others: Vec<Entry> = entries.extract_if(.., |entry| self.is_other(entry, tables)).collect();
        for other in others {
            self.findings.unsupported(&other.node.origin, &format!("`{path}.{}`", other.key), instead);
        }
    }

    /// With `--ignore-unsupported`, keelson 0.1 passed over a plugin's settings whatever their values were.
    fn is_other(&self, entry: &Entry, tables: Tables) -> bool {
        let is_refused = |field: &Field| {
            let mut trial = Findings::new(true);
            let mut conformer = Conformer { document: self.document, provider: self.provider, findings: &mut trial };
            conformer.field(&mut entry.node.clone(), field, field.name);
            trial.found.has_errors()
        };
        let field = rows(tables).find(|field| field.name == entry.key);
        field.is_none_or(|field| self.findings.ignore_unsupported && is_refused(field))
    }

    fn without_effect(&mut self, node: &Node, path: &str, why: &str) -> Action {
        self.findings.found.note(&node.origin, format!("`{path}` has no effect: {why}"));
        Action::Drop
    }
}

fn take_entries(node: &mut Node) -> Vec<Entry> {
    match &mut node.value {
        Value::Map(entries) => std::mem::take(entries),
        _ => Vec::new(),
    }
}

/// `enabled: false`, or a list or text with nothing in it. A bare `false` may well switch a default off.
fn is_off(node: &Node) -> bool {
    node.get("enabled").and_then(Node::boolean) == Some(false)
        || node.text() == Some("")
        || (node.is_list() && node.items().is_empty())
}

fn has_node_kind(node: &Node, shape: &Shape) -> bool {
    match shape {
        Shape::Any => true,
        Shape::Either(shapes) => shapes.iter().any(|shape| has_node_kind(node, shape)),
        Shape::List(_) => node.is_list(),
        Shape::Map(..) | Shape::Object(_) | Shape::Passed(_) => node.is_map(),
        Shape::Text | Shape::Bool | Shape::Number(..) | Shape::Formatted(_) | Shape::Choice(_) => node.text().is_some(),
    }
}

fn node_kind(shape: &Shape) -> String {
    match shape {
        Shape::Either(shapes) => shapes.iter().map(node_kind).join(" or "),
        Shape::List(_) => "a list".into(),
        Shape::Map(..) | Shape::Object(_) | Shape::Passed(_) => "a mapping".into(),
        _ => "a single value".into(),
    }
}

fn node_kind_fix(shape: &Shape) -> &'static str {
    match shape {
        Shape::Either(shapes) => shapes.first().map_or("", node_kind_fix),
        Shape::List(_) => "put the items in brackets, or each on a line that starts with `- `",
        Shape::Map(..) | Shape::Object(_) | Shape::Passed(_) => "write `key: value` lines under it",
        _ => "write one value after the colon; for an empty one, \"\"",
    }
}

/// The value for a message: short, and on one line.
fn describe(node: &Node) -> String {
    match &node.value {
        Value::Null => "empty".into(),
        Value::List(_) => "a list".into(),
        Value::Map(_) => "a mapping".into(),
        Value::Plain(text) | Value::Text(text) => {
            let start: String = text.chars().take_while(|c| !c.is_control()).take(60).collect();
            format!("`{start}{}`", if start.len() < text.len() { "…" } else { "" })
        }
    }
}
