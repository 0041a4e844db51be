//! A YAML tree in which every key and value knows where it was written.

use super::scalar;
use crate::diagnostics::{Origin, Origins};

/// Beyond these, a value counts as written where its parent is.
const MOST_ORIGINS: usize = 2000;
const LONGEST_PATH: usize = 200;

#[derive(Clone, Debug)]
pub struct Node {
    /// For a mapping's value, the place of its key.
    pub origin: Origin,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// An unquoted scalar, as typed. Whoever reads it decides whether `1.30` is a number.
    Plain(String),
    /// A scalar that can only be a string.
    Text(String),
    List(Vec<Node>),
    /// In the order of the input, each key once.
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub node: Node,
}

impl Entry {
    pub fn new(key: impl Into<String>, node: Node) -> Self {
        Self { key: key.into(), node }
    }
}

impl Node {
    pub fn new(origin: &Origin, value: Value) -> Self {
        Self { origin: origin.clone(), value }
    }

    pub fn unplaced(value: Value) -> Self {
        Self { origin: Origin::default(), value }
    }

    /// A string that stands for what was written at `origin`.
    pub fn string(origin: &Origin, text: impl Into<String>) -> Self {
        Self::new(origin, Value::Text(text.into()))
    }

    pub fn map<'a>(origin: &Origin, entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::new(origin, Value::Map(entries.into_iter().map(|(key, node)| Entry::new(key, node)).collect()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// A scalar's text, quoted or not.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar that spells a boolean, quoted or not.
    pub fn boolean(&self) -> Option<bool> {
        self.text().and_then(scalar::boolean)
    }

    /// Nothing, unless this is a list.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// Nothing, unless this is a mapping.
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn items_mut(&mut self) -> &mut [Self] {
        match &mut self.value {
            Value::List(items) => items,
            _ => &mut [],
        }
    }

    pub fn entries_mut(&mut self) -> &mut [Entry] {
        match &mut self.value {
            Value::Map(entries) => entries,
            _ => &mut [],
        }
    }

    /// The value at a path of keys joined by dots.
    pub fn get(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, |node, key| Some(&node.entries().iter().find(|entry| entry.key == key)?.node))
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut Self> {
        path.split('.')
            .try_fold(self, |node, key| Some(&mut node.entries_mut().iter_mut().find(|entry| entry.key == key)?.node))
    }

    pub fn text_at(&self, path: &str) -> Option<&str> {
        self.get(path)?.text()
    }

    pub fn items_at(&self, path: &str) -> &[Self] {
        self.get(path).map_or(&[], Self::items)
    }

    pub fn entries_at(&self, path: &str) -> &[Entry] {
        self.get(path).map_or(&[], Self::entries)
    }

    /// The place of `path` or, if it is absent, of the nearest mapping that would hold it.
    pub fn origin_of(&self, path: &str) -> &Origin {
        match (self.get(path), path.rsplit_once('.')) {
            (Some(node), _) => &node.origin,
            (None, Some((parent, _))) => self.origin_of(parent),
            (None, None) => &self.origin,
        }
    }

    /// The places of all that it holds, with `path` as its own.
    pub fn origins(&self, path: &str) -> Origins {
        let (mut origins, mut open) = (Origins::new(), std::collections::VecDeque::from([(path.to_owned(), self)]));
        while let Some((path, node)) = open.pop_front() {
            let items = node
                .items()
                .iter()
                .enumerate()
                .map(|(index, it)| (it.text().map_or(index.to_string(), String::from), it));
            let inner = items.chain(node.entries().iter().map(|entry| (entry.key.clone(), &entry.node)));
            let inner = inner.map(|(step, node)| (if path.is_empty() { step } else { format!("{path}.{step}") }, node));
            let room = MOST_ORIGINS.saturating_sub(origins.len() + open.len());
            open.extend(inner.take(room).filter(|(path, _)| path.len() <= LONGEST_PATH));
            origins.insert(path, node.origin.clone());
        }
        origins
    }

    /// Its items, or its entries' values.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().iter().map(|entry| &entry.node))
    }

    /// Puts `node` at `path`, making mappings of whatever is on the way.
    pub fn set(&mut self, path: &str, node: Self) {
        let origin = node.origin.clone();
        *self.slot(path, &origin) = node;
    }

    /// Adds `item` to the list at `path`, making it if need be.
    pub fn push(&mut self, path: &str, item: Self) {
        let list = self.slot(path, &item.origin);
        match &mut list.value {
            Value::List(items) => items.push(item),
            other => *other = Value::List(vec![item]),
        }
    }

    fn slot(&mut self, path: &str, origin: &Origin) -> &mut Self {
        path.split('.').fold(self, |node, key| {
            let mut entries = match std::mem::replace(&mut node.value, Value::Null) {
                Value::Map(entries) => entries,
                _ => Vec::new(),
            };
            let position = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
                entries.push(Entry::new(key, Self::new(origin, Value::Null)));
                entries.len() - 1
            });
            node.value = Value::Map(entries);
            &mut node.entries_mut()[position].node
        })
    }

    pub fn take(&mut self, path: &str) -> Option<Self> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.get_mut(parent)?, key),
            None => (self, path),
        };
        let Value::Map(entries) = &mut parent.value else { return None };
        let position = entries.iter().position(|entry| entry.key == key)?;
        Some(entries.remove(position).node)
    }

    /// The tree as Kubernetes would read it: unquoted, `yes` is true and `0644` is 420.
    pub fn to_json(&self) -> serde_json::Value {
        self.to_json_with(scalar::resolve)
    }

    /// The tree for a reader of JSON: a scalar is a string unless JSON would write it just as it was typed.
    pub fn to_json_as_typed(&self) -> serde_json::Value {
        self.to_json_with(scalar::resolve_exactly)
    }

    fn to_json_with(&self, resolve: fn(&str) -> serde_json::Value) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Plain(text) => resolve(text),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(|item| item.to_json_with(resolve)).collect(),
            Value::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.node.to_json_with(resolve))).collect()
            }
        }
    }
}
