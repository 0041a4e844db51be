//! The one form of JSON that is not YAML: several objects with nothing between them, as `jq` and `yq` write.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

/// Each object's text with the white space before it, if the text holds JSON objects and nothing else.
pub fn objects(text: &str) -> Option<Vec<&str>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, IgnoredAny>>();
    let next = || {
        let start = stream.byte_offset();
        Some(stream.next()?.ok().map(|_| &text[start..stream.byte_offset()]))
    };
    std::iter::from_fn(next).collect()
}
