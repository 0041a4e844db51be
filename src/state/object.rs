//! What every kind of store reads, and the conditions on which it writes.

use jiff::Timestamp;

pub struct Object {
    pub bytes: Vec<u8>,
    /// Changes whenever the content does.
    pub version: String,
    /// By the store's clock.
    pub written: Timestamp,
}

pub enum Fetched {
    Absent,
    /// It has the version that the caller knows.
    Unchanged,
    Object(Object),
}

impl Fetched {
    pub fn into_object(self) -> Option<Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

/// An object as a listing shows it. Two entries are equal only if the content is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub key: String,
    pub size: u64,
    pub stamp: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Absent,
    Version(String),
}
