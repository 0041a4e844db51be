//! The one way to wait: with a deadline, and with words for what is awaited.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::time::{Instant, sleep, timeout_at};

/// What one look found.
pub enum Seen<T> {
    Ready(T),
    /// What still stands in the way.
    Pending(String),
}

pub struct Wait {
    what: String,
    limit: Duration,
    interval: Duration,
}

/// The obstacle of each wait in this process, by what it awaits.
static PENDING: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

fn obstacles() -> MutexGuard<'static, BTreeMap<String, String>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What this process is waiting for, for those who cannot read its log.
pub fn pending() -> Option<String> {
    obstacles().first_key_value().map(|(what, obstacle)| format!("waiting for {what}: {obstacle}"))
}

impl Drop for Wait {
    fn drop(&mut self) {
        obstacles().remove(&self.what);
    }
}

impl Wait {
    /// `what` completes the sentence "waiting for …".
    pub fn new(what: impl Into<String>, limit: Duration) -> Self {
        Self { what: what.into(), limit, interval: Duration::from_secs(1) }
    }

    pub fn every(mut self, interval: Duration) -> Self {
        self.interval = interval;
        self
    }

    /// Looks until the answer is ready. An error ends the wait; the deadline also ends a look that hangs.
    /// Each new obstacle is logged once.
    pub async fn until<T, F>(self, mut look: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<Seen<T>>>,
    {
        let deadline = Instant::now() + self.limit;
        let mut last = String::from("no answer");
        while let Ok(seen) = timeout_at(deadline, look()).await {
            match seen? {
                Seen::Ready(value) => return Ok(value),
                Seen::Pending(obstacle) if obstacle != last => {
                    tracing::info!("waiting for {}: {obstacle}", self.what);
                    obstacles().insert(self.what.clone(), obstacle.clone());
                    last = obstacle;
                }
                Seen::Pending(_) => {}
            }
            if timeout_at(deadline, sleep(self.interval)).await.is_err() {
                break;
            }
        }
        Err(anyhow!("gave up after {} waiting for {}: {last}", humantime::format_duration(self.limit), self.what))
    }

    /// Repeats an attempt until it succeeds, for things that are not there yet.
    pub async fn retry<T, F>(self, mut attempt: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        self.until(|| {
            let result = attempt();
            async { Ok(result.await.map_or_else(|error| Seen::Pending(format!("{error:#}")), Seen::Ready)) }
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn short() -> Wait {
        Wait::new("the volume", Duration::from_millis(50)).every(Duration::from_millis(1))
    }

    #[tokio::test]
    async fn a_timeout_names_what_was_awaited_and_last_seen() {
        let error = short().until(|| async { Ok(Seen::<()>::Pending("still in use".into())) }).await.unwrap_err();
        assert_eq!(error.to_string(), "gave up after 50ms waiting for the volume: still in use");
    }

    #[tokio::test]
    async fn a_look_that_hangs_is_ended_by_the_deadline() {
        let error = short().until(std::future::pending::<Result<Seen<()>>>).await.unwrap_err();
        assert_eq!(error.to_string(), "gave up after 50ms waiting for the volume: no answer");
    }
}
