//! From text to trees, within limits that keep a hostile file from exhausting memory or the stack.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::{Entry, Node, Value, json, scalar};
use crate::diagnostics::{Diagnostics, Origin};

pub const MAX_DEPTH: usize = 100;
/// What a file's anchors and aliases may copy in all, in bytes of memory.
const MAX_COPIED: usize = 64 << 20;
/// In one text. Keys and what aliases copy do not count.
const MAX_VALUES: usize = 1_000_000;
const ALIAS_FIX: &str = "define the anchor before its alias, or put quotes around a value that starts with `*` or `&`";

/// Every document that is not empty, with aliases and merge keys resolved. JSON is YAML too.
pub fn documents(name: &str, text: &str) -> Result<Vec<Node>, Diagnostics> {
    read(name.into(), 0, text, Repeats::Refused)
}

/// As `documents`, for what a template wrote. Charts repeat keys, and helm takes the last.
pub fn generated(name: &str, text: &str) -> Result<Vec<Node>, Diagnostics> {
    read(name.into(), 0, text, Repeats::LastWins)
}

/// What becomes of a key that a mapping has twice.
#[derive(Clone, Copy, PartialEq)]
enum Repeats {
    Refused,
    LastWins,
}

/// Whether two streams differ at most in the order of their keys, which JSON does not keep.
pub fn mean_the_same(one: &str, other: &str) -> bool {
    let meaning = |text| Some(documents("", text).ok()?.iter().map(Node::to_json_as_typed).collect::<Vec<_>>());
    one == other || meaning(one).is_some_and(|one| Some(one) == meaning(other))
}

/// The documents in a string of another document, with lines counted as for a `|` block.
pub fn embedded(node: &Node) -> Result<Vec<Node>, Diagnostics> {
    let text = node.text().unwrap_or_default();
    let lines_before = if text.contains('\n') { node.origin.line } else { node.origin.line.saturating_sub(1) };
    read(node.origin.file.clone(), lines_before, text, Repeats::Refused)
}

fn read(file: Arc<str>, mut lines_before: usize, text: &str, repeats: Repeats) -> Result<Vec<Node>, Diagnostics> {
    let text = normalise(text);
    let (mut documents, mut found, mut values) = (Vec::new(), Diagnostics::new(), 0);
    for part in json::objects(&text).unwrap_or_else(|| vec![&text]) {
        let mut reader = Reader { values, ..Reader::new(file.clone(), lines_before, part, repeats) };
        let outcome = reader.stream();
        values = reader.values;
        found.extend(reader.found);
        match outcome {
            Ok(read) => documents.extend(read),
            Err(fatal) if values > MAX_VALUES => return Err(fatal),
            Err(fatal) => found.extend(fatal),
        }
        lines_before += part.matches('\n').count();
    }
    found.into_result().map(|_| documents)
}

/// Files joined with `cat` have a byte order mark at the start of each part.
fn normalise(text: &str) -> Cow<'_, str> {
    if !text.contains(['\r', '\u{feff}']) {
        return text.into();
    }
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n").into()
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    file: Arc<str>,
    lines_before: usize,
    anchors: HashMap<usize, Node>,
    /// The parser forgets these at each `---`, but a group may use an anchor of its Cluster.
    anchor_ids: HashMap<Cow<'a, str>, usize>,
    copied: usize,
    values: usize,
    repeats: Repeats,
    /// Errors that do not stop the reading.
    found: Diagnostics,
}

impl<'a> Reader<'a> {
    fn new(file: Arc<str>, lines_before: usize, text: &'a str, repeats: Repeats) -> Self {
        let options =
            granit_parser::options! { emit_comments: false, emit_anchor_events: true, emit_unresolved_aliases: true };
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            text,
            file,
            lines_before,
            anchors: HashMap::new(),
            anchor_ids: HashMap::new(),
            copied: 0,
            values: 0,
            repeats,
            found: Diagnostics::new(),
        }
    }

    fn stream(&mut self) -> Result<Vec<Node>, Diagnostics> {
        let mut documents = Vec::new();
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(documents),
                (Event::StreamStart | Event::DocumentStart(..) | Event::DocumentEnd, _) => {}
                (event, origin) => documents.extend(Some(self.node(event, origin, 0)?).filter(|node| !node.is_null())),
            }
        }
    }

    fn origin(&self, line: usize) -> Origin {
        Origin::new(self.file.clone(), self.lines_before + line)
    }

    fn next(&mut self) -> Result<(Event<'a>, Origin), Diagnostics> {
        match self.parser.next_event() {
            Some(Ok((Event::Anchor(id, name), _))) => {
                self.anchor_ids.insert(name, id);
                self.next()
            }
            Some(Ok((event, span))) => Ok((event, self.origin(span.start.line()))),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Ok((Event::StreamEnd, self.origin(0))),
        }
    }

    fn syntax_error(&self, error: &ScanError) -> Diagnostics {
        let line = error.marker().line().min(self.text.lines().count());
        if *error.kind() == ErrorKind::RecursionLimitExceeded {
            return too_deep(&self.origin(line));
        }
        let written = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let fix = if written.trim_start_matches(' ').starts_with('\t') {
            "indent with spaces, not tabs"
        } else if self.text.lines().take(line).skip(line.saturating_sub(2)).any(|near| near.contains('\u{a0}')) {
            "replace the non-breaking spaces on this line and the one before with plain ones"
        } else if matches!(error.kind(), ErrorKind::UnexpectedCharacter { character } if character.is_control()) {
            "remove the control character, or write it as an escape such as \\u001B in double quotes"
        } else if written.starts_with("```") {
            "remove the Markdown fence"
        } else if written.contains("{{") {
            "put quotes around a value that starts with `{{`"
        } else if ["flow", "bracket"].iter().any(|word| error.info().contains(word)) {
            "look for a missing comma or bracket on this line or the one before"
        } else if *error.kind() == ErrorKind::MissingAnchorOrAliasName {
            ALIAS_FIX
        } else {
            "check the indentation, quotes and colons on this line and the one before"
        };
        let message = format!("this is not valid YAML or JSON: {}", error.info());
        Diagnostics::from_error(&self.origin(line), message, fix)
    }

    fn node(&mut self, event: Event<'a>, origin: Origin, depth: usize) -> Result<Node, Diagnostics> {
        if depth > MAX_DEPTH {
            return Err(too_deep(&origin));
        }
        self.values += 1;
        if self.values > MAX_VALUES || self.found.is_flooded() {
            return Err(if self.found.is_flooded() {
                std::mem::take(&mut self.found)
            } else {
                too_many_values(&origin)
            });
        }
        let (value, anchor) = match event {
            Event::Alias(anchor) => (self.alias(anchor, &origin, depth)?, 0),
            Event::UnresolvedAlias(name) => match self.anchor_ids.get(&name) {
                Some(&anchor) => (self.alias(anchor, &origin, depth)?, 0),
                None => return Err(Diagnostics::from_error(&origin, format!("unknown anchor `{name}`"), ALIAS_FIX)),
            },
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.contains('\u{feff}') => {
                let message = "this line holds an invisible byte order mark";
                return Err(Diagnostics::from_error(&origin, message, "type the line again"));
            }
            Event::Scalar(text, style, anchor, tag) => {
                self.check_tag(tag.as_deref(), &origin);
                (scalar_value(text.into_owned(), style, tag.as_deref()), anchor)
            }
            Event::SequenceStart(_, anchor, tag) => {
                self.check_tag(tag.as_deref(), &origin);
                (self.list(depth + 1)?, anchor)
            }
            Event::MappingStart(_, anchor, tag) => {
                self.check_tag(tag.as_deref(), &origin);
                (self.mapping(depth + 1)?, anchor)
            }
            _ => return Err(Diagnostics::from_error(&origin, "the document ends too early", "complete it")),
        };
        let node = Node { origin, value };
        if anchor != 0 {
            self.count_copy(measure(&node).bytes, &node.origin)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn check_tag(&mut self, tag: Option<&Tag>, origin: &Origin) {
        let is_merge = |tag: &Tag| tag.parts() == ("tag:yaml.org,2002:", "merge");
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema() && !is_merge(tag)) {
            let message = format!("keelson does not read the YAML tag `!{}`", tag.suffix());
            self.found.error(origin, message, "remove it, or put quotes around a value that starts with `!`");
        }
    }

    fn alias(&mut self, anchor: usize, origin: &Origin, depth: usize) -> Result<Value, Diagnostics> {
        let Some(size) = self.anchors.get(&anchor).map(measure) else {
            return Err(Diagnostics::from_error(origin, "this alias is inside its own anchor", "write the value out"));
        };
        if depth + size.depth > MAX_DEPTH {
            return Err(too_deep(origin));
        }
        self.count_copy(size.bytes, origin)?;
        Ok(self.anchors[&anchor].value.clone())
    }

    fn count_copy(&mut self, bytes: usize, origin: &Origin) -> Result<(), Diagnostics> {
        self.copied += bytes;
        if self.copied > MAX_COPIED {
            let message = format!("aliases expand past the limit of {} MiB", MAX_COPIED >> 20);
            return Err(Diagnostics::from_error(origin, message, "use fewer aliases inside anchors"));
        }
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Value, Diagnostics> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::List(items)),
                (event, origin) => items.push(self.node(event, origin, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Diagnostics> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut lines = HashMap::new();
        let mut merged = Vec::new();
        loop {
            let key = match self.next()? {
                (Event::MappingEnd, _) => break,
                (event, origin) => self.node(event, origin, depth)?,
            };
            self.values -= 1;
            let (event, _) = self.next()?;
            let node = self.node(event, key.origin.clone(), depth)?;
            match key.value {
                Value::Plain(text) if text == "<<" => merged.extend(self.merge_sources(node)),
                Value::Plain(text) | Value::Text(text) => match lines.insert(text.clone(), key.origin.line) {
                    None => entries.push(Entry::new(text, node)),
                    Some(_) if self.repeats == Repeats::LastWins => {
                        entries.retain(|earlier| earlier.key != text);
                        entries.push(Entry::new(text, node));
                    }
                    Some(first) => self.found.error(
                        &key.origin,
                        format!("duplicate key `{text}`: it is also on line {first}"),
                        "keep one of them, or put `---` between two documents",
                    ),
                },
                _ => self.found.error(
                    &key.origin,
                    "a key must be a name, not a list, a mapping or null",
                    "put quotes around a value that starts with `{{`, such as \"{{ nodeIPAddress }}\"",
                ),
            }
        }
        // A mapping's own keys win over merged ones, and an earlier source over a later one.
        entries.extend(merged.into_iter().filter(|entry| lines.insert(entry.key.clone(), 0).is_none()));
        entries.shrink_to_fit();
        Ok(Value::Map(entries))
    }

    fn merge_sources(&mut self, node: Node) -> Vec<Entry> {
        match node.value {
            Value::Map(entries) => entries,
            Value::List(sources) => sources.into_iter().flat_map(|source| self.merge_sources(source)).collect(),
            _ => {
                self.found.error(&node.origin, "`<<` merges only mappings", "give it the alias of a mapping");
                Vec::new()
            }
        }
    }
}

fn scalar_value(text: String, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    let is_string = tag.map_or(style != ScalarStyle::Plain, |tag| tag.is_yaml_core_schema_tag("str"));
    if is_string {
        Value::Text(text)
    } else if scalar::is_null(&text) {
        Value::Null
    } else {
        Value::Plain(text)
    }
}

pub fn too_deep(origin: &Origin) -> Diagnostics {
    Diagnostics::from_error(origin, format!("this is nested past the limit of {MAX_DEPTH} levels"), "flatten it")
}

fn too_many_values(origin: &Origin) -> Diagnostics {
    let message = format!("this goes past the limit of {MAX_VALUES} values");
    Diagnostics::from_error(origin, message, "leave some out; a large add-on can be a chart from a repository")
}

struct Size {
    bytes: usize,
    depth: usize,
}

fn measure(node: &Node) -> Size {
    let own = Size { bytes: size_of::<Entry>() + node.text().map_or(0, str::len), depth: 0 };
    let items = node.items().iter().map(|item| (0, item));
    let values = node.entries().iter().map(|entry| (entry.key.len(), &entry.node));
    items.chain(values).fold(own, |total, (key, child)| {
        let child = measure(child);
        Size { bytes: total.bytes + key + child.bytes, depth: total.depth.max(child.depth + 1) }
    })
}
