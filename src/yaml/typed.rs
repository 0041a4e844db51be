//! Typed views of a document that has been validated against its table. What is absent or was rejected is `None`.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::Node;

impl Node {
    pub fn string_at(&self, path: &str) -> Option<String> {
        self.text_at(path).map(str::to_owned)
    }

    pub fn bool_at(&self, path: &str) -> Option<bool> {
        self.get(path)?.boolean()
    }

    pub fn is_true(&self, path: &str) -> bool {
        self.bool_at(path) == Some(true)
    }

    pub fn parsed_at<T: FromStr>(&self, path: &str) -> Option<T> {
        self.text_at(path)?.parse().ok()
    }

    pub fn texts_at(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.items_at(path).iter().filter_map(Self::text)
    }

    pub fn strings_at(&self, path: &str) -> Vec<String> {
        self.texts_at(path).map(str::to_owned).collect()
    }

    pub fn string_map_at(&self, path: &str) -> BTreeMap<String, String> {
        let entries = self.entries_at(path).iter();
        entries.filter_map(|entry| Some((entry.key.clone(), entry.node.text()?.to_owned()))).collect()
    }

    /// Whether the user wrote a value here that has been reported as wrong.
    pub fn is_rejected(&self, path: &str) -> bool {
        self.get(path).is_some_and(Self::is_null)
    }
}
