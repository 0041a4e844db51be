//! Block-style YAML that reads the same under YAML 1.1 and 1.2.

use std::fmt::Write as _;

use serde::Serialize;

use super::{Entry, Node, Value, scalar};

/// Readers give up on an implicit key of more than 1024 characters.
const LONGEST_IMPLICIT_KEY: usize = 1000;

/// One document, without a leading `---`.
pub fn to_string(value: &impl Serialize) -> String {
    stream([&to_node(value)])
}

/// The value as a tree. Struct fields keep their order.
///
/// # Panics
/// If `value`'s own `Serialize` fails, which no derived implementation does.
pub fn to_node(value: &impl Serialize) -> Node {
    from_serde(serde_yaml::to_value(value).expect("keelson's types serialise to YAML"))
}

/// Documents separated by `---`. Scalars that were read unquoted are written as they were typed.
pub fn stream<'a>(documents: impl IntoIterator<Item = &'a Node>) -> String {
    let mut out = String::new();
    for document in documents {
        if !out.is_empty() {
            out.push_str("---\n");
        }
        write_node(&mut out, document, 0);
    }
    out
}

fn from_serde(value: serde_yaml::Value) -> Node {
    use serde_yaml::Value as Serde;
    Node::unplaced(match value {
        Serde::Null => Value::Null,
        Serde::Bool(flag) => Value::Plain(flag.to_string()),
        Serde::Number(number) => Value::Plain(number.to_string()),
        Serde::String(text) => Value::Text(text),
        Serde::Sequence(items) => Value::List(items.into_iter().map(from_serde).collect()),
        Serde::Mapping(entries) => Value::Map(
            entries
                .into_iter()
                .map(|(key, value)| Entry::new(from_serde(key).text().unwrap_or("null"), from_serde(value)))
                .collect(),
        ),
        // An enum variant with data takes the shape that it has in JSON.
        Serde::Tagged(tagged) => {
            let variant = tagged.tag.to_string();
            Value::Map(vec![Entry::new(variant.trim_start_matches('!'), from_serde(tagged.value))])
        }
    })
}

/// Writes `node` from the current position; its further lines start at `indent`.
fn write_node(out: &mut String, node: &Node, indent: usize) {
    match &node.value {
        Value::Null => out.push_str("null\n"),
        Value::List(items) if items.is_empty() => out.push_str("[]\n"),
        Value::Map(entries) if entries.is_empty() => out.push_str("{}\n"),
        Value::Plain(text) if !scalar::resolve(text).is_string() => {
            out.push_str(text);
            out.push('\n');
        }
        Value::Plain(text) | Value::Text(text) if fits_block(text) => write_block(out, text, indent.max(2)),
        Value::Plain(text) | Value::Text(text) => {
            write_inline(out, text);
            out.push('\n');
        }
        Value::List(items) => {
            for (position, item) in items.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                out.push_str("- ");
                write_node(out, item, indent + 2);
            }
        }
        Value::Map(entries) => {
            for (position, entry) in entries.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                write_entry(out, entry, indent);
            }
        }
    }
}

fn write_entry(out: &mut String, entry: &Entry, indent: usize) {
    let start = out.len();
    write_inline(out, &entry.key);
    if out.len() - start > LONGEST_IMPLICIT_KEY {
        out.insert_str(start, "? ");
        out.push('\n');
        pad(out, indent);
    }
    out.push(':');
    let own_lines = match &entry.node.value {
        Value::List(items) if !items.is_empty() => Some(indent),
        Value::Map(entries) if !entries.is_empty() => Some(indent + 2),
        _ => None,
    };
    match own_lines {
        Some(indent) => {
            out.push('\n');
            pad(out, indent);
        }
        None => out.push(' '),
    }
    write_node(out, &entry.node, own_lines.unwrap_or(indent + 2));
}

fn pad(out: &mut String, width: usize) {
    out.extend(std::iter::repeat_n(' ', width));
}

/// Control characters, and those that YAML 1.1 counts as line breaks or forbids.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && text.lines().all(|line| !line.ends_with([' ', '\t']))
        && text.chars().all(|c| matches!(c, '\n' | '\t') || !needs_escape(c))
}

fn write_block(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        pad(out, if line.is_empty() { 0 } else { indent });
        out.push_str(line);
        out.push('\n');
    }
}

fn fits_plain(text: &str) -> bool {
    !text.starts_with(|c| " ?:,[]{}#&*!|>'\"%@`".contains(c))
        && !["- ", "---", "..."].iter().any(|marker| text.starts_with(marker))
        && text != "-"
        && !text.ends_with([' ', ':'])
        && !text.as_bytes().windows(2).any(|pair| matches!(pair, b": " | b" #"))
        && !text.contains(needs_escape)
        && !scalar::is_ambiguous(text)
}

fn write_inline(out: &mut String, text: &str) {
    if fits_plain(text) {
        return out.push_str(text);
    }
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            c if needs_escape(c) => _ = write!(out, "\\u{:04X}", u32::from(c)),
            c => out.push(c),
        }
    }
    out.push('"');
}
