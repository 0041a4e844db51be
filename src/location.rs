use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

/// A store, or a folder in one.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Location {
    File(PathBuf),
    /// `prefix` is empty or ends with a slash.
    S3 {
        bucket: String,
        prefix: String,
    },
}

impl Location {
    pub fn join(&self, folder: &str) -> Self {
        match self {
            Self::File(path) => Self::File(path.join(folder)),
            Self::S3 { bucket, prefix } => Self::S3 { bucket: bucket.clone(), prefix: format!("{prefix}{folder}/") },
        }
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once("://") {
            Some(("file", path)) if !path.is_empty() => Ok(Self::File(path.into())),
            Some(("s3", rest)) => {
                // These go into IAM policies and URLs, where other characters have a meaning.
                let plain = |part: &str| part.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
                let mut parts = rest.split('/');
                let bucket = parts.next().unwrap_or_default();
                if bucket.is_empty() || !plain(bucket) {
                    return Err(format!("`{bucket}` is not a bucket's name; write s3://BUCKET or s3://BUCKET/PREFIX"));
                }
                let folders: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
                match folders.iter().find(|part| !plain(part) || matches!(**part, "." | "..")) {
                    Some(odd) => {
                        Err(format!("`{odd}` cannot be part of a prefix; use letters, digits, `.`, `-` and `_`"))
                    }
                    None => Ok(Self::S3 {
                        bucket: bucket.into(),
                        prefix: folders.iter().map(|part| format!("{part}/")).collect(),
                    }),
                }
            }
            _ => Err("a store is s3://BUCKET[/PREFIX] or file://FOLDER".into()),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "file://{}", path.display()),
            Self::S3 { bucket, prefix } => f.write_str(format!("s3://{bucket}/{prefix}").trim_end_matches('/')),
        }
    }
}

impl TryFrom<String> for Location {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Location> for String {
    fn from(location: Location) -> Self {
        location.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slashes_in_an_s3_location_do_not_matter() {
        for text in ["s3://state/team/a", "s3://state/team/a/", "s3://state//team//a"] {
            assert_eq!(text.parse(), Ok(Location::S3 { bucket: "state".into(), prefix: "team/a/".into() }));
        }
        assert_eq!("s3://state/".parse::<Location>().unwrap().join("prod").to_string(), "s3://state/prod");
    }

    #[test]
    fn what_is_no_store_is_refused() {
        for text in ["", "state", "/tmp/state", "file://", "s3://", "gs://state", "s3://state/*", "s3://state/../a"] {
            assert!(text.parse::<Location>().is_err(), "{text}");
        }
    }
}
