//! `docs/fields.md`.

use std::collections::HashMap;

use itertools::Itertools;

use super::inside;
use crate::schema::{Effect, Field, Shape, Tables, rows};
use crate::spec::fields;

const INTRODUCTION: &str = "\
# Fields

Every field that keelson knows, generated from the tables that validation uses. [The spec](spec.md) explains the kinds
of field. A field that is not listed is unknown. Where a row says \"as …\", the fields inside are listed there.
";

/// A mapping with more fields than this gets a table of its own.
const MOST_INLINE: usize = 20;

pub fn page() -> String {
    let mut page = Page { text: INTRODUCTION.into(), listed: HashMap::new() };
    for (kind, tables) in [
        ("Cluster", fields::cluster::DOCUMENT),
        ("InstanceGroup", fields::group::DOCUMENT),
        ("ClusterConfiguration", fields::kubeadm::CLUSTER),
        ("InitConfiguration", fields::kubeadm::INIT),
        ("JoinConfiguration", fields::kubeadm::JOIN),
    ] {
        page.section(kind, tables);
    }
    page.text
}

struct Page {
    text: String,
    /// Where each set of fields was first listed.
    listed: HashMap<String, String>,
}

impl Page {
    fn section(&mut self, title: &str, tables: Tables) {
        self.text += &format!("\n## {title}\n\n| Field | Kind | Value | Meaning |\n|---|---|---|---|\n");
        let mut later = Vec::new();
        self.rows(title, "", tables, &mut later);
        for (title, tables) in later {
            self.section(&title, tables);
        }
    }

    fn rows(&mut self, title: &str, prefix: &str, tables: Tables, later: &mut Vec<(String, Tables)>) {
        for field in rows(tables).filter(|field| !["apiVersion", "kind"].contains(&field.name)) {
            let path = format!("{prefix}{}", field.name);
            let full = format!("{title}.{path}");
            let inner = inside(&field.shape).filter(|(tables, _)| rows(tables).next().is_some());
            let earlier = inner.and_then(|(tables, _)| {
                let signature = rows(tables).map(|field| format!("{}{}", field.name, meaning(field))).join(",");
                let first = self.listed.entry(signature).or_insert_with(|| full.clone());
                (*first != full).then(|| format!("as `{first}`"))
            });
            let value = earlier.clone().unwrap_or_else(|| value(field));
            self.text += &format!("| `{path}` | {} | {value} | {} |\n", kind(field), meaning(field));
            match inner.filter(|_| earlier.is_none()) {
                Some((tables, _)) if rows(tables).count() > MOST_INLINE => later.push((full, tables)),
                Some((tables, step)) => self.rows(title, &format!("{path}{step}."), tables, later),
                None => {}
            }
        }
    }
}

pub fn kind(field: &Field) -> String {
    let kind = match field.effect {
        Effect::None => "Without effect",
        Effect::Unsupported => "Unsupported",
        Effect::Renamed(_) => "Older spelling",
        _ if field.required => "Required",
        _ => "Honoured",
    };
    match field.provider {
        Some("aws") => format!("{kind} on AWS"),
        Some(_) => format!("{kind} on hosts"),
        None => kind.into(),
    }
}

pub fn meaning(field: &Field) -> String {
    match field.effect {
        Effect::Honoured => field.doc.into(),
        Effect::Flag(flag) => format!("`--{flag}`"),
        Effect::Config(key) => format!("`{key}` in the configuration file"),
        Effect::Value(path) => format!("`{path}` in the chart's values"),
        Effect::Becomes(path) => format!("Becomes `{path}`."),
        Effect::Renamed(to) => format!("Read as `{to}`."),
        Effect::Only(_) => format!("Other values are unsupported: {}.", field.doc),
        Effect::None => format!("Because {}.", field.doc),
        Effect::Unsupported => format!("Instead, {}.", field.doc),
    }
}

fn value(field: &Field) -> String {
    match field.effect {
        Effect::Only(values) => choices(values),
        Effect::None | Effect::Unsupported | Effect::Renamed(_) => String::new(),
        _ => shape(&field.shape),
    }
}

fn choices(words: &[&str]) -> String {
    words.iter().map(|word| format!("`{word}`")).join(", ")
}

fn shape(of: &Shape) -> String {
    match of {
        Shape::Text => "text".into(),
        Shape::Bool => "a boolean".into(),
        Shape::Number(0, most) if *most > 1 << 20 => "a count".into(),
        Shape::Number(least, most) => format!("{least} to {most}"),
        Shape::Formatted(format) => format.name.into(),
        Shape::Choice(words) => choices(words),
        Shape::List(Shape::Object(_) | Shape::Any) => "a list".into(),
        Shape::List(item) => format!("a list, each {}", shape(item)),
        Shape::Object([]) => "`{}`".into(),
        Shape::Map(..) | Shape::Object(_) | Shape::Passed(_) => "a mapping".into(),
        Shape::Either(shapes) => shapes.iter().map(shape).join("; or "),
        Shape::Any => "anything".into(),
    }
}
