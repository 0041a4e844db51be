//! What a machine holds beside Kubernetes.

use std::collections::BTreeMap;

use super::Version;
use crate::diagnostics::{Diagnostics, Origin, Origins};
use crate::yaml;

/// A version of `None` takes keelson's default.
#[derive(Clone, Debug, Default)]
pub struct Containerd {
    pub version: Option<Version>,
    pub runc_version: Option<Version>,
    /// The image brings containerd and runc.
    pub skip_install: bool,
    /// Mirror addresses by registry host, or `*`.
    pub registry_mirrors: BTreeMap<String, Vec<String>>,
    pub restrict_oom_score_adj: bool,
    pub sandbox_image: Option<String>,
    /// Values to set in keelson's configuration, each at its path of keys. A later one wins.
    pub additions: Vec<(Vec<String>, serde_json::Value)>,
    /// A configuration in place of keelson's.
    pub config_override: Option<String>,
}

#[derive(Clone, Debug)]
pub struct FileAsset {
    /// Absolute, with no `.` or `..` part.
    pub path: String,
    pub content: Vec<u8>,
    pub mode: u32,
    pub origin: Origin,
    pub lines: Lines,
}

/// Where in the spec the parts of a file's content are.
#[derive(Clone, Debug)]
pub enum Lines {
    Unknown,
    /// They follow this line.
    After(Origin),
    Fields(Origins),
}

impl FileAsset {
    /// Its first YAML document, which is all that Kubernetes reads, and the places of that one's fields in the spec.
    pub fn document(&self) -> Result<(serde_json::Value, Origins), Diagnostics> {
        let documents = yaml::generated(&self.path, &yaml::decode(&self.path, &self.content)?)?;
        let Some(first) = documents.first() else { return Ok(Default::default()) };
        let origins = match &self.lines {
            Lines::Unknown => Origins::new(),
            Lines::After(start) => {
                let placed =
                    |(path, at): (String, Origin)| (path, Origin { line: start.line + at.line, ..start.clone() });
                first.origins("").into_iter().map(placed).collect()
            }
            Lines::Fields(origins) => origins.clone(),
        };
        Ok((first.to_json(), origins))
    }
}

/// A systemd unit of the user's.
#[derive(Clone, Debug)]
pub struct Hook {
    /// A valid unit name, with its suffix.
    pub name: String,
    pub before: Vec<String>,
    pub requires: Vec<String>,
    /// The body of the `[Service]` section or, with `raw`, the whole unit.
    pub manifest: String,
    pub raw: bool,
    pub origin: Origin,
}
