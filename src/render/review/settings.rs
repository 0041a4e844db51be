//! A program's flags, or one of its files, as a tree in which each value knows its name and where it was written.

use std::collections::BTreeMap;
use std::fmt::Display;

use itertools::Itertools;
use serde_json::Value;

use super::go;
use super::release::Release;
use super::verdicts::Verdicts;
use crate::diagnostics::{Origin, Origins, Severity};
use crate::render::dropped;
use crate::spelling::nearest;

pub struct Settings<'a> {
    pub release: &'a Release,
    pub verdicts: &'a Verdicts<'a>,
    pub values: Value,
    pub origins: Origins,
    pub source: Source,
}

pub enum Source {
    Flags,
    /// The program's own configuration, with the flag that overrides each of these fields.
    Configuration(BTreeMap<String, String>),
    File(String),
}

impl Settings<'_> {
    pub fn root(&self) -> Setting<'_> {
        Setting { all: self, place: String::new(), name: String::new(), key: "", value: &self.values }
    }
}

#[derive(Clone)]
pub struct Setting<'a> {
    pub all: &'a Settings<'a>,
    /// As `Origins` spell it.
    pub place: String,
    /// The flag, or the field's path without its lists' items and its maps' keys.
    pub name: String,
    /// In a map.
    pub key: &'a str,
    /// Null if it is not set.
    pub value: &'a Value,
}

fn joined(parent: &str, child: impl Display) -> String {
    if parent.is_empty() { child.to_string() } else { format!("{parent}.{child}") }
}

impl<'a> Setting<'a> {
    pub fn get(&self, path: &str) -> Self {
        let value = path.split('.').fold(self.value, |value, key| &value[key]);
        Self { all: self.all, place: joined(&self.place, path), name: joined(&self.name, path), key: "", value }
    }

    /// A list's items, or a map's values.
    pub fn members(&self) -> Vec<Self> {
        let member =
            |step: &dyn Display, key, value| Self { place: joined(&self.place, step), key, value, ..self.clone() };
        match self.value {
            Value::Array(items) => {
                let item = |(index, it): (usize, &'a Value)| match it.as_str() {
                    Some(text) => member(&text, "", it),
                    None => member(&index, "", it),
                };
                items.iter().enumerate().map(item).collect()
            }
            Value::Object(entries) => entries.iter().map(|(key, value)| member(key, key, value)).collect(),
            _ => Vec::new(),
        }
    }

    /// All that is set at the path, in every item of the lists on the way. `*` stands for each value of a map.
    pub fn each(&self, path: &str) -> Vec<Self> {
        let (step, rest) = path.split_once('.').unwrap_or((path, ""));
        if step != "*" && self.value[step].is_null() {
            return Vec::new();
        }
        let inner = if step == "*" { self.clone() } else { self.get(step) };
        let found = if step == "*" || inner.value.is_array() { inner.members() } else { vec![inner] };
        if rest.is_empty() { found } else { found.iter().flat_map(|it| it.each(rest)).collect() }
    }

    /// To Go, empty text and an empty list are as good as none.
    pub fn is_set(&self) -> bool {
        match self.value {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(entries) => !entries.is_empty(),
            _ => true,
        }
    }

    pub fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn is_true(&self) -> bool {
        *self.value == true
    }

    pub fn lists(&self, item: &str) -> bool {
        self.value.as_array().is_some_and(|items| items.iter().any(|it| it == item))
    }

    /// A number, or a duration in seconds.
    pub fn amount(&self) -> Option<f64> {
        self.value.as_f64().or_else(|| go::duration(self.value.as_str()?))
    }

    /// Where the user wrote it, or what holds it.
    pub fn written_at(&self) -> Option<&'a Origin> {
        let parents = self.place.rmatch_indices('.').map(|(end, _)| &self.place[..end]);
        std::iter::once(&*self.place).chain(parents).find_map(|place| self.all.origins.get(place))
    }

    pub fn origin(&self) -> &'a Origin {
        self.written_at().or(self.all.origins.get("")).unwrap_or(&self.all.verdicts.cluster.origin)
    }

    /// Of two settings that disagree, the one to blame.
    pub fn or<'s>(&'s self, other: &'s Self) -> &'s Self {
        if self.is_set() && self.written_at().is_some() { self } else { other }
    }

    fn flag(&self) -> Option<&str> {
        match &self.all.source {
            Source::Flags => Some(&self.name),
            Source::Configuration(flags) => flags.get(&self.name).map(String::as_str),
            Source::File(_) => None,
        }
    }

    /// `--flag` or the field in backquotes.
    pub fn label(&self) -> String {
        self.flag().map_or_else(|| format!("`{}`", self.name), |flag| format!("--{flag}"))
    }

    pub fn title(&self) -> String {
        match &self.all.source {
            Source::File(path) if self.name.is_empty() => path.clone(),
            Source::File(path) => format!("{} in {path}", self.label()),
            _ => format!("{}'s {}", self.all.release.program, self.label()),
        }
    }

    /// The value for a message: short, and never a key.
    pub fn shown(&self) -> String {
        let text = self.value.as_str().map_or_else(|| self.value.to_string(), String::from);
        let is_secret = self.name.contains("secret") || self.value.is_object() || self.value.is_array();
        if is_secret { "this".into() } else { format!("`{}`", text.chars().take(80).collect::<String>()) }
    }

    /// `cause` follows the title.
    pub fn report(&self, severity: Severity, cause: impl Display, fix: &str) {
        let name = match &self.all.source {
            Source::File(path) if self.name.is_empty() => path,
            _ => self.flag().unwrap_or(&self.name),
        };
        self.all.verdicts.add(severity, name, self.origin(), format!("{} {cause}", self.title()), fix);
    }

    /// For what stops the program.
    pub fn refuse(&self, cause: impl Display, fix: &str) {
        match self.all.release.severity_of_values() {
            Severity::Error => self.report(Severity::Error, cause, fix),
            _ => self.warn(format_args!("{cause}{}", self.all.release.doubt()), fix),
        }
    }

    pub fn refuse_value(&self, wanted: impl Display) {
        self.refuse(format_args!("cannot be {}", self.shown()), &format!("write {wanted}"));
    }

    pub fn warn(&self, cause: impl Display, fix: &str) {
        self.report(Severity::Warning, cause, fix);
    }

    /// Refuses it if it is set and `other` is not.
    pub fn needs(&self, other: &Self) {
        if self.is_set() && *self.value != false && !(other.is_set() && *other.value != false) {
            self.refuse("is not enough alone", &format!("set {} too", other.label()));
        }
    }

    pub fn excludes(&self, other: &Self) {
        if self.is_set() && other.is_set() {
            let (blamed, rival) = if self.written_at().is_some() { (self, other) } else { (other, self) };
            blamed.refuse(format_args!("and {} exclude each other", rival.label()), "remove one of them");
        }
    }

    /// Refuses each text that comes twice at the path.
    pub fn refuse_repeats(&self, path: &str, fix: &str) {
        for repeated in self.each(path).iter().duplicates_by(|it| it.text()) {
            repeated.refuse(format_args!("is {} twice", repeated.shown()), fix);
        }
    }

    /// Reports `name`, which this setting holds, unless one of the table's sections has it.
    pub fn check_name(&self, noun: &str, name: &str, sections: &[&str]) {
        let (release, verdicts) = (self.all.release, self.all.verdicts);
        if sections.iter().any(|section| release.fact(section, name).is_some()) {
            return;
        }
        let shown = if noun == "flag" { format!("--{name}") } else { format!("`{name}`") };
        let lifetime = sections.iter().find_map(|section| release.table.lifetime(section, name));
        let advice = dropped::advice(&release.program, noun, name);
        let gone = lifetime.as_ref().map(|it| it.end().saturating_add(1)).or(advice.map(|(minor, _)| minor));
        let (program, major) = (&release.program, release.version.major);
        if let Some(minor) = gone.filter(|minor| *minor <= release.minor) {
            let severity = if release.is_custom { Severity::Warning } else { Severity::Error };
            let message = format!("{shown} is dropped: {program} has not had this {noun} since {major}.{minor}");
            return verdicts.add(severity, name, self.origin(), message, advice.map_or("remove it", |(_, fix)| fix));
        }
        let known = sections.iter().flat_map(|section| release.names(section)).filter(|_| !verdicts.is_flooded());
        let fix = match (lifetime, nearest(name, known)) {
            (Some(lifetime), _) => format!("remove it, or upgrade to {major}.{} first", lifetime.start()),
            (None, Some(near)) => format!("did you mean `{near}`?"),
            (None, None) => "remove it".into(),
        };
        let message = format!("{release} has no {noun} {shown}{}", release.doubt());
        verdicts.add(release.severity_of_names(), name, self.origin(), message, &fix);
    }
}
