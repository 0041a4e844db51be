//! Follows etcd's changes, and saves them in segments.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use tokio::time::{Instant, sleep, timeout};

use super::{Term, new_line};
use crate::backup::{Changes, Head, Revision};
use crate::etcd::Compacted;
use crate::state::Condition;

/// The watch is not read while so much waits to be saved.
const SEGMENT_BYTES: usize = 2 << 20;
/// How long the watch may take to bring what a read has already seen.
const CATCHING_UP: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Unsaved {
    revisions: RefCell<Vec<Revision>>,
    bytes: Cell<usize>,
    /// The last revision that the watch has brought.
    reached: Cell<i64>,
}

impl Term<'_> {
    /// Ends when the head is lost, or the changes cannot be followed or saved.
    pub(super) async fn ship_changes(&self, version: String) -> Result<()> {
        let (unsaved, version) = (Unsaved::default(), RefCell::new(version));
        loop {
            unsaved.reached.set(self.head.borrow().revision);
            let outcome = tokio::select! {
                outcome = self.follow(&unsaved) => outcome,
                outcome = self.save_all(&unsaved, &version) => return outcome,
            };
            // What has come may be all that is left of the cluster.
            self.save(&unsaved).await?;
            match outcome {
                Err(error) if error.is::<Compacted>() => {
                    tracing::warn!("{error}, so a new snapshot is needed");
                    let (time, revision) = (Timestamp::now(), self.etcd.position().await?.revision);
                    self.head.replace_with(|head| Head { line: new_line(), revision, time, ..head.clone() });
                }
                outcome => return outcome,
            }
        }
    }

    async fn follow(&self, unsaved: &Unsaved) -> Result<()> {
        let mut watch = self.etcd.watch(unsaved.reached.get() + 1).await?;
        loop {
            for revision in watch.next().await? {
                let events = revision.events.iter();
                let bytes: usize = events.map(|it| 100 + it.key.len() + it.value.as_ref().map_or(0, String::len)).sum();
                unsaved.bytes.update(|sum| sum + bytes);
                unsaved.reached.set(revision.number);
                unsaved.revisions.borrow_mut().push(revision);
            }
            while unsaved.is_full() {
                self.news.notify_one();
                sleep(GLANCE).await;
            }
        }
    }

    async fn save_all(&self, unsaved: &Unsaved, version: &RefCell<String>) -> Result<()> {
        loop {
            _ = timeout(Head::RENEWAL, self.news.notified()).await;
            let (time, position) = (Timestamp::now(), self.etcd.position().await);
            let revision = position.as_ref().map_or(0, |position| position.revision);
            let deadline = Instant::now() + CATCHING_UP;
            while unsaved.reached.get() < revision && !unsaved.is_full() && Instant::now() < deadline {
                sleep(GLANCE).await;
            }
            self.save(unsaved).await?;
            // Without a quorum the head lapses, and passes to a Master that has one.
            position?;
            let head = self.head.borrow().clone();
            let head = Head { time: if head.revision >= revision { time } else { head.time }, ..head };
            self.head.borrow_mut().time = head.time;
            let condition = Condition::Version(version.borrow().clone());
            version.replace(self.folder.put_head(&head, condition).await?.context("another Master has taken over")?);
        }
    }

    /// Revisions stay until they are saved, so this can be cut off.
    async fn save(&self, unsaved: &Unsaved) -> Result<()> {
        let (mut revisions, bytes) = (unsaved.revisions.borrow().clone(), unsaved.bytes.get());
        let Some(last) = revisions.last().map(|revision| revision.number) else { return Ok(()) };
        self.check_room(bytes as u64)?;
        let (mut lifetimes, mut answers) = (HashMap::new(), true);
        for lease in revisions.iter_mut().flat_map(|it| &mut it.events).filter_map(|event| event.lease.as_mut()) {
            if answers && !lifetimes.contains_key(&lease.id) {
                // A member that has died takes the lifetimes with it, and not the changes.
                let asked = self.etcd.granted_seconds(&lease.id).await;
                answers = asked.is_ok();
                lifetimes.insert(lease.id.clone(), asked.ok().flatten());
            }
            lease.seconds = lifetimes.get(&lease.id).copied().flatten();
        }
        let (line, count) = (self.head.borrow().line.clone(), revisions.len());
        self.folder.put_changes(&line, Changes { revisions }).await?;
        unsaved.revisions.borrow_mut().drain(..count);
        unsaved.bytes.update(|sum| sum - bytes);
        self.head.borrow_mut().revision = last;
        Ok(())
    }
}

impl Unsaved {
    fn is_full(&self) -> bool {
        self.bytes.get() >= SEGMENT_BYTES
    }
}
