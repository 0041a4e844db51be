//! What every kind of store reads, and the conditions on which it writes.

pub struct Object {
    pub bytes: Vec<u8>,
    /// Changes whenever the content does.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Absent,
    Version(String),
}
