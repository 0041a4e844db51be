//! Values that must not repeat.

use std::collections::HashMap;
use std::hash::Hash;

use crate::diagnostics::{Diagnostics, Origin};
use crate::yaml::Node;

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
