//! The names and types in a configuration file, at every depth.

use std::collections::BTreeMap;

use serde_json::Value;

use super::go;
use super::settings::{Setting, Settings, Source};
use crate::diagnostics::Severity;
use crate::quantity;
use crate::render::check::Program;
use crate::render::template::NodeTemplate;
use crate::spelling::{is_slip, nearest};

pub const DURATION: &str = "a duration such as 90s or 1h30m; the largest unit is h";

/// What a program does about a field that it does not know.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    Stops,
    IsSkipped,
}

impl<'a> Settings<'a> {
    /// The configuration file that keelson renders for the program of these flags.
    pub fn configuration(program: &Program, template: &NodeTemplate, flags: &Setting<'a>, section: &str) -> Self {
        let (values, origins) = (program.document.clone(), template.origins_of(&program.document_path));
        let config = Self { values, origins, source: Source::Configuration(BTreeMap::new()), ..*flags.all };
        config.conformed(section, Unknown::IsSkipped)
    }

    /// Holds the values to the table's section, and leaves out each that it reports.
    pub fn conformed(mut self, section: &str, unknown: Unknown) -> Self {
        self.values = conform(&self.root(), section, unknown);
        self
    }
}

/// For a file, or an object in one that has a kind of its own.
pub fn conform(object: &Setting, section: &str, unknown: Unknown) -> Value {
    Conformer { section, unknown }.value(object, "object", "")
}

struct Conformer<'a> {
    section: &'a str,
    unknown: Unknown,
}

impl Conformer<'_> {
    /// `path` is the setting's in the section.
    fn value(&self, setting: &Setting, kind: &str, path: &str) -> Value {
        let value = setting.value;
        let inner = |member: &Setting| self.value(member, &kind[2..], path);
        let whole =
            |least: f64, most: f64| value.as_f64().is_some_and(|it| it.fract() == 0.0 && (least..=most).contains(&it));
        let (fits, wanted) = match (kind, value) {
            ("any", _) | (_, Value::Null) => (true, ""),
            ("object", Value::Object(_)) => return self.object(setting, path),
            (_, Value::Array(_)) if kind.starts_with("[]") => return setting.members().iter().map(inner).collect(),
            (_, Value::Object(_)) if kind.starts_with("{}") => {
                return setting.members().iter().map(|member| (member.key, inner(member))).collect();
            }
            ("string", _) if !setting.key.is_empty() => (value.is_string(), "a mapping with its numbers in quotes"),
            ("string", _) => (value.is_string(), "text, in quotes"),
            ("bool", _) => (value.is_boolean(), "true or false, without quotes"),
            ("int32", _) => (whole(i32::MIN.into(), i32::MAX.into()), "a whole number below 2^31, without quotes"),
            ("int", _) => (whole(i64::MIN as f64, i64::MAX as f64), "a whole number, without quotes"),
            ("uint32" | "uint", _) => (whole(0.0, u32::MAX.into()), "a whole number from 0, without quotes"),
            ("float", _) => (value.is_number(), "a number, without quotes"),
            ("duration", _) => (go::duration(setting.text()).is_some(), DURATION),
            ("quantity", _) => {
                (value.is_number() || quantity::parse(setting.text()).is_some(), "a quantity such as 512Mi")
            }
            _ => (false, if kind.starts_with("[]") { "a list" } else { "a mapping" }),
        };
        if !fits {
            setting.refuse("has the wrong type", &format!("write {wanted}"));
        }
        if fits { value.clone() } else { Value::Null }
    }

    fn object(&self, object: &Setting, path: &str) -> Value {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}.") };
        let field = |member: Setting| {
            let (key, path) = (member.key, format!("{prefix}{}", member.key));
            let field = Setting { value: member.value, ..object.get(key) };
            let is_type = prefix.is_empty() && ["apiVersion", "kind"].contains(&key);
            let kind = object.all.release.fact(self.section, &path).filter(|_| !key.contains('.'));
            let Some(kind) = kind.or(is_type.then_some("string")) else {
                self.report_unknown(&field, &prefix, key);
                return None;
            };
            Some((key.to_owned(), self.value(&field, kind, &path)))
        };
        object.members().into_iter().filter_map(field).collect()
    }

    fn report_unknown(&self, field: &Setting, prefix: &str, key: &str) {
        let release = field.all.release;
        let names = release.names(self.section).take_while(|_| !field.all.verdicts.is_flooded());
        let siblings = names.filter_map(|name| name.strip_prefix(prefix)).filter(|name| !name.contains('.'));
        let (lifetime, near) =
            (release.table.lifetime(self.section, &format!("{prefix}{key}")), nearest(key, siblings));
        let is_elsewhere = |name: &&str| name.rsplit('.').next() == Some(key);
        let fix = match (&lifetime, near, release.names(self.section).find(is_elsewhere)) {
            (Some(it), ..) if *it.end() < release.minor => format!("remove it: 1.{} dropped it", it.end() + 1),
            (Some(it), ..) if *it.start() > release.minor => format!("remove it, or upgrade to 1.{} first", it.start()),
            (_, Some(near), _) => format!("did you mean `{near}`?"),
            (.., Some(path)) => format!("check its indentation: it belongs at `{path}`"),
            _ => "remove it".into(),
        };
        // The spec has always refused a slip at the top of a program's `config`.
        let is_top = prefix.is_empty() && matches!(field.all.source, Source::Configuration(_));
        let is_slip = is_top && lifetime.is_none() && near.is_some_and(|near| is_slip(key, near));
        let (severity, outcome) = match self.unknown {
            Unknown::Stops => (release.severity_of_names(), ""),
            Unknown::IsSkipped if is_slip => (release.severity_of_names(), ", which would skip it"),
            Unknown::IsSkipped => (Severity::Warning, ", which would skip it"),
        };
        field.report(severity, format_args!("is an unknown field to {release}{outcome}{}", release.doubt()), &fix);
    }
}
