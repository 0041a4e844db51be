use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A release of Kubernetes or of another program. Printed without the leading `v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
    pub stage: Stage,
}

/// In the order in which they are published.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Alpha(u32),
    Beta(u32),
    Candidate(u32),
    Final,
}

impl Stage {
    fn from_suffix(suffix: &str) -> Option<Self> {
        let (name, number) = suffix.split_once('.')?;
        let number = number.parse().ok()?;
        match name {
            "alpha" => Some(Self::Alpha(number)),
            "beta" => Some(Self::Beta(number)),
            "rc" => Some(Self::Candidate(number)),
            _ => None,
        }
    }
}

impl Version {
    /// The first and last minor versions of Kubernetes that keelson knows.
    pub const OLDEST_KUBERNETES: Self = Self::new(1, 30, 0);
    pub const NEWEST_KUBERNETES: Self = Self::new(1, 36, 0);

    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch, stage: Stage::Final }
    }

    /// The version in an image's tag, such as `3.5.21-0` or `v3.5.21`.
    pub fn of_image(image: &str) -> Option<Self> {
        let (_, tag) = image.split('@').next()?.rsplit_once(':')?;
        tag.split('-').next()?.parse().ok()
    }

    pub fn at_least(self, major: u32, minor: u32) -> bool {
        (self.major, self.minor) >= (major, minor)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        match self.stage {
            Stage::Alpha(number) => write!(f, "-alpha.{number}"),
            Stage::Beta(number) => write!(f, "-beta.{number}"),
            Stage::Candidate(number) => write!(f, "-rc.{number}"),
            Stage::Final => Ok(()),
        }
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.strip_prefix('v').unwrap_or(text);
        let (numbers, stage) = match bare.split_once('-') {
            None => (bare, Some(Stage::Final)),
            Some((numbers, suffix)) => (numbers, Stage::from_suffix(suffix)),
        };
        let parts: Result<Vec<u32>, _> = numbers.split('.').map(str::parse).collect();
        match (parts.as_deref(), stage) {
            (Ok(&[major, minor, patch]), Some(stage)) => Ok(Self { major, minor, patch, stage }),
            _ => Err(format!("`{text}` is not a version with three numbers, such as 1.34.3")),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
