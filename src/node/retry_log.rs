//! Logs what keeps a loop from its work once, not at every try.

use std::time::Duration;

use anyhow::Result;

/// The pause before a loop tries again.
pub const RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct RetryLog {
    last: Option<String>,
}

impl RetryLog {
    /// Hands back the value of a success.
    pub fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        let failure = result.as_ref().err().map(one_line);
        if let Some(text) = failure.as_ref().filter(|_| failure != self.last) {
            tracing::warn!("{text}; trying again");
        }
        self.last = failure;
        result.ok()
    }
}

pub fn one_line(error: &anyhow::Error) -> String {
    format!("{error:#}").replace('\n', " ")
}
