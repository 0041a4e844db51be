//! Logs what keeps a loop from its work once, not at every try.

use anyhow::Result;

use super::api::describe;

#[derive(Default)]
pub struct Complaints {
    last: Option<String>,
}

impl Complaints {
    /// Hands back the value of a success.
    pub fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        let complaint = result.as_ref().err().map(describe);
        if let Some(text) = complaint.as_ref().filter(|_| complaint != self.last) {
            tracing::warn!("{text}; trying again");
        }
        self.last = complaint;
        result.ok()
    }
}
