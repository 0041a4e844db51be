//! The forms of JSON that are not YAML, rewritten with every value on its line.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// `jq` and `yq` write several JSON objects with nothing between them. Each keeps its lines in the array.
pub fn stream_as_array(text: &str) -> Option<String> {
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut parts = Vec::new();
    let mut start = 0;
    while text[start..].trim_start().starts_with('{') {
        objects.next()?.ok()?;
        parts.push(&text[start..objects.byte_offset()]);
        start = objects.byte_offset();
    }
    (parts.len() > 1 && text[start..].trim().is_empty()).then(|| format!("[{}]", parts.join(",")))
}

/// JSON may escape a character such as an emoji in two halves, which YAML refuses.
pub fn join_surrogates(text: &str) -> Cow<'_, str> {
    const PAIR: usize = r"\ud83d\ude00".len();
    let is_json = || serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok());
    if !(text.contains(r"\ud") || text.contains(r"\uD")) || !is_json() {
        return text.into();
    }
    let (mut joined, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        let character = escape.get(..PAIR).and_then(|pair| serde_json::from_str::<char>(&format!("\"{pair}\"")).ok());
        joined.push_str(before);
        // In valid JSON an ASCII character follows each backslash, and it may be a backslash itself.
        let (taken, after) = escape.split_at(if character.is_some() { PAIR } else { 2 });
        match character {
            Some(character) => joined.push(character),
            None => joined.push_str(taken),
        }
        rest = after;
    }
    (joined + rest).into()
}
