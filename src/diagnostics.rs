//! Findings about a user's input, each with its place and its fix.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

/// Where a value was written. Line 0 means the file as a whole; no file means a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub file: Arc<str>,
    pub line: usize,
}

impl Origin {
    pub fn new(file: impl Into<Arc<str>>, line: usize) -> Self {
        Self { file: file.into(), line }
    }

    pub fn is_known(&self) -> bool {
        !self.file.is_empty()
    }
}

/// Where each setting was written: a flag by its name, a field by its dotted path. In a path, a list's item is its
/// text or, if it has none, its position.
pub type Origins = BTreeMap<String, Origin>;

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub severity: Severity,
    pub origin: Origin,
    pub message: String,
    /// Empty where there is nothing to do.
    pub fix: String,
}

impl Diagnostic {
    /// Everything but the severity, which a terminal colours.
    pub fn body(&self) -> String {
        let place = if self.origin.is_known() { format!("{}: ", self.origin) } else { String::new() };
        let body = match self.fix.as_str() {
            "" => format!("{place}{}", self.message),
            fix => format!("{place}{}\n  fix: {fix}", self.message),
        };
        escape_controls(&body)
    }
}

/// Findings quote the user's text, which a terminal must show and not obey.
fn escape_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A set of findings: errors first, each kind in the order of the input, none twice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(BTreeSet<Diagnostic>);

impl Diagnostics {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn from_error(origin: &Origin, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let mut found = Self::new();
        found.error(origin, message, fix);
        found
    }

    pub fn error(&mut self, origin: &Origin, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Severity::Error, origin, message.into(), fix.into());
    }

    pub fn warning(&mut self, origin: &Origin, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Severity::Warning, origin, message.into(), fix.into());
    }

    pub fn note(&mut self, origin: &Origin, message: impl Into<String>) {
        self.add(Severity::Note, origin, message.into(), String::new());
    }

    pub fn add(&mut self, severity: Severity, origin: &Origin, message: String, fix: String) {
        self.0.insert(Diagnostic { severity, origin: origin.clone(), message, fix });
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }

    pub fn has_errors(&self) -> bool {
        self.0.first().is_some_and(|found| found.severity == Severity::Error)
    }

    /// Nobody reads this many, so further ones need no costly suggestion.
    pub fn is_flooded(&self) -> bool {
        self.0.len() > 200
    }

    /// Makes a warning of each error that `known` has too, at whichever place.
    pub fn tolerating(self, known: &Self) -> Self {
        let known: BTreeSet<&str> = known.iter().map(|found| &*found.message).collect();
        let tolerated = |found: Diagnostic| match found.severity {
            Severity::Error if known.contains(&*found.message) => Diagnostic { severity: Severity::Warning, ..found },
            _ => found,
        };
        Self(self.0.into_iter().map(tolerated).collect())
    }

    /// Fails with every finding if one is an error; otherwise hands back the warnings and notes.
    pub fn into_result(self) -> Result<Self, Self> {
        if self.has_errors() { Err(self) } else { Ok(self) }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.iter().map(|found| format!("{}: {}", found.severity, found.body())).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
