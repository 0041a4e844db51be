//! How far an order has got. It is kept on the disk, where the agent reads it, and so outlasts whoever writes it.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::{ChangeStatus, Fault, Order, Stage};
use crate::files;
use crate::layout::paths::CHANGE;
use crate::record::Record;

const HEARTBEAT: Duration = Duration::from_secs(5);

/// Without an order, as in a host's bootstrap, it only logs.
#[derive(Default)]
pub struct Progress(RefCell<Option<ChangeStatus>>);

impl Progress {
    pub fn of(order: &Order) -> Self {
        Self(RefCell::new(Some(ChangeStatus {
            order: order.id.clone(),
            config: order.config.clone(),
            stage: Stage::Staging,
            step: String::new(),
            time: Timestamp::now(),
            started: Vec::new(),
            failure: None,
        })))
    }

    /// That of an order which has not ended.
    pub fn resumed() -> Self {
        Self(RefCell::new(Self::read().filter(|change| !change.stage.has_ended())))
    }

    pub fn read() -> Option<ChangeStatus> {
        ChangeStatus::from_bytes(&std::fs::read(CHANGE).ok()?, CHANGE).ok()
    }

    pub fn step(&self, step: impl Into<String>) {
        let step = step.into();
        tracing::info!("{step}");
        self.change(|change| change.step = step);
    }

    pub fn enter(&self, stage: Stage) {
        self.change(|change| change.stage = stage);
    }

    pub fn started(&self, pod: &str) {
        self.change(|change| change.started.push(pod.to_owned()));
    }

    /// The first failure is the cause of any later one.
    pub fn fail(&self, stage: Stage, fault: Fault) {
        self.change(|change| {
            change.stage = stage;
            change.started.clear();
            change.failure.get_or_insert(fault);
        });
    }

    /// Shows meanwhile that `work` goes on.
    pub async fn during<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = Box::pin(work);
        loop {
            match tokio::time::timeout(HEARTBEAT, &mut work).await {
                Ok(outcome) => return outcome,
                Err(_) => self.change(|_| {}),
            }
        }
    }

    /// A full disk must not keep a machine from going back.
    fn change(&self, edit: impl FnOnce(&mut ChangeStatus)) {
        let Some(change) = &mut *self.0.borrow_mut() else { return };
        edit(change);
        change.time = Timestamp::now();
        if let Err(error) = files::write_atomically(Path::new(CHANGE), &change.to_bytes(), files::PRIVATE) {
            tracing::warn!("{error:#}");
        }
    }
}
