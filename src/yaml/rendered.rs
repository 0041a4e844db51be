//! Reading back the YAML that keelson wrote, which needs no lines and means the same to every reader.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::read::{MAX_DEPTH, too_deep};
use crate::diagnostics::{Diagnostics, Origin};

/// Every document of a rendered file that is not empty.
pub fn read_rendered(path: &str, text: &str) -> Result<Vec<Value>, Diagnostics> {
    let documents = serde_yaml::Deserializer::from_str(text).map(Value::deserialize);
    let documents: Vec<Value> = documents.filter_ok(|document| !document.is_null()).try_collect().map_err(|error| {
        let origin = Origin::new(path, error.location().map_or(0, |location| location.line()));
        Diagnostics::from_error(&origin, format!("this is not valid YAML: {error}"), "render the file again")
    })?;
    // Patches can nest a file deeper than any input, and deeper than an agent can read it from the store.
    if documents.iter().any(|document| depth(document) > MAX_DEPTH) {
        return Err(too_deep(&Origin::new(path, 0)));
    }
    Ok(documents)
}

fn depth(value: &Value) -> usize {
    let children = value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values));
    children.map(|child| depth(child) + 1).max().unwrap_or(0)
}
