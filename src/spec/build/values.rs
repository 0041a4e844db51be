//! Typed views of a document that has been validated against its table. What is absent or was rejected is `None`.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::str::FromStr;

use crate::diagnostics::{Diagnostics, Origin};
use crate::yaml::Node;

impl Node {
    pub(super) fn string_at(&self, path: &str) -> Option<String> {
        self.text_at(path).map(str::to_owned)
    }

    pub(super) fn bool_at(&self, path: &str) -> Option<bool> {
        self.get(path)?.boolean()
    }

    pub(super) fn is_true(&self, path: &str) -> bool {
        self.bool_at(path) == Some(true)
    }

    pub(super) fn parsed_at<T: FromStr>(&self, path: &str) -> Option<T> {
        self.text_at(path)?.parse().ok()
    }

    pub(super) fn texts_at(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.items_at(path).iter().filter_map(Self::text)
    }

    pub(super) fn strings_at(&self, path: &str) -> Vec<String> {
        self.texts_at(path).map(str::to_owned).collect()
    }

    pub(super) fn string_map_at(&self, path: &str) -> BTreeMap<String, String> {
        let entries = self.entries_at(path).iter();
        entries.filter_map(|entry| Some((entry.key.clone(), entry.node.text()?.to_owned()))).collect()
    }

    /// Whether the user wrote a value here that has been reported as wrong.
    pub(super) fn is_rejected(&self, path: &str) -> bool {
        self.get(path).is_some_and(Self::is_null)
    }
}

/// Reports each value that an earlier one equals. `what` is such as "host name".
pub fn report_duplicates<'a, T: Eq + Hash + std::fmt::Display>(
    values: impl IntoIterator<Item = (T, &'a Origin)>,
    what: &str,
    found: &mut Diagnostics,
) {
    let mut seen = HashMap::new();
    for (value, origin) in values {
        match seen.get(&value) {
            Some(first) => {
                found.error(
                    origin,
                    format!("duplicate {what} `{value}`: it is also at {first}"),
                    "change or remove one",
                );
            }
            None => _ = seen.insert(value, origin),
        }
    }
}

/// The text at `key` in each item, with its place.
pub fn texts_of<'a>(items: &'a [Node], key: &'a str) -> impl Iterator<Item = (&'a str, &'a Origin)> {
    items.iter().filter_map(move |item| Some((item.text_at(key)?, item.origin_of(key))))
}
