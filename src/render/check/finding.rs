//! What the checker reports.

/// A flag, field, probe or volume in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub path: String,
    pub name: String,
}

#[derive(Debug)]
pub struct Finding {
    /// The settings that could be to blame, the likeliest first.
    pub suspects: Vec<Setting>,
    pub cause: String,
    pub fix: String,
}

impl Finding {
    pub(super) fn new(suspects: impl IntoIterator<Item = Setting>, cause: String, fix: &str) -> Self {
        Self { suspects: suspects.into_iter().collect(), cause, fix: fix.into() }
    }
}
