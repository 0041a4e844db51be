//! What an instance says of itself.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Order;
use crate::record::Record;

const ESSENTIAL: [&str; 8] = [
    "keelson",
    "containerd",
    "kubelet",
    "etcd",
    "etcd-events",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
];
const PROBES_CATCH_UP: Duration = Duration::from_secs(45);

/// Published to the store when it changes. It holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The hash of the configuration that it runs.
    pub config: String,
    /// The agent's SHA-256.
    pub agent: String,
    /// The bootstrap's step, until it has finished.
    pub bootstrap: Option<String>,
    /// Its latest change in place.
    pub change: Option<ChangeStatus>,
    /// What fails now. Programs come before those that depend on them.
    pub faults: Vec<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeStatus {
    pub order: String,
    pub config: String,
    pub stage: Stage,
    pub step: String,
    /// Moves on every few seconds, until the change has ended.
    pub time: Timestamp,
    /// The static pods that it started and saw healthy.
    pub started: Vec<String>,
    pub failure: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    Staging,
    /// All is fetched and checked, and nothing has stopped.
    Staged,
    Switching,
    Reverting,
    Done,
    /// The machine runs what it ran before.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    pub program: String,
    /// Completes a sentence that starts with the program's name.
    pub summary: String,
    /// The program's last lines.
    pub lines: Vec<String>,
    /// Waiting will not cure it.
    pub permanent: bool,
}

impl Record for Status {
    const FORMAT_VERSION: u32 = 1;
}

impl Record for ChangeStatus {
    const FORMAT_VERSION: u32 = 1;
}

impl Stage {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }
}

impl Status {
    /// Why an instance without one is replaced. The agents of keelson 0.1 publish none.
    pub const MISSING: &str = "its agent publishes no status, and so takes no orders";

    /// How far the machine has got with `order`.
    pub fn answer_to(&self, order: &Order) -> Option<&ChangeStatus> {
        self.change.as_ref().filter(|change| change.order == order.id)
    }

    /// A fault that will keep the machine from serving. A user's own hook or pod may fail without that.
    pub fn fatal_fault(&self) -> Option<&Fault> {
        self.faults.iter().find(|fault| fault.permanent && ESSENTIAL.contains(&fault.program.as_str()))
    }

    /// The fault that most likely causes the others.
    pub fn main_fault(&self) -> Option<&Fault> {
        self.fatal_fault().or(self.faults.first())
    }

    /// What is amiss or under way, in one line.
    pub fn trouble(&self) -> Option<String> {
        let change = self.change.as_ref().filter(|change| !change.stage.has_ended());
        let booting = || Some(format!("it is booting: {}", self.bootstrap.as_ref()?));
        let changing = || Some(format!("it is being changed: {}", change?.step));
        self.main_fault().map(Fault::to_string).or_else(booting).or_else(changing)
    }

    /// The static pods that the agent has just seen start. Their startup probes take longer to say so.
    pub fn just_started(&self, now: Timestamp) -> &[String] {
        let is_recent = |change: &&ChangeStatus| change.time.duration_until(now).unsigned_abs() <= PROBES_CATCH_UP;
        let change = self.change.as_ref().filter(|change| change.stage == Stage::Done && self.faults.is_empty());
        change.filter(is_recent).map_or(&[], |change| &change.started)
    }

    /// Any machine writes its own status, and operators' terminals show it.
    pub fn without_control_characters(mut self) -> Self {
        let clean = |text: &mut String| *text = text.replace(char::is_control, " ");
        let (step, failure) = self.change.as_mut().map(|change| (&mut change.step, change.failure.as_mut())).unzip();
        self.bootstrap.iter_mut().chain(step).for_each(clean);
        for fault in self.faults.iter_mut().chain(failure.flatten()) {
            [&mut fault.program, &mut fault.summary].into_iter().chain(&mut fault.lines).for_each(clean);
        }
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.program, self.summary)
    }
}

impl Fault {
    /// The summary, with the program's last lines below it.
    pub fn in_full(&self) -> String {
        self.lines.iter().fold(self.to_string(), |text, line| format!("{text}\n    | {line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_cannot_write_to_the_operators_terminal() {
        let text = || "a\u{1b}[2J\r\nb".to_owned();
        let fault = Fault { program: text(), summary: text(), lines: vec![text()], permanent: false };
        let change = ChangeStatus {
            order: "1".into(),
            config: "0a".into(),
            stage: Stage::Failed,
            step: text(),
            time: Timestamp::UNIX_EPOCH,
            started: Vec::new(),
            failure: Some(fault.clone()),
        };
        let status = Status { bootstrap: Some(text()), change: Some(change), faults: vec![fault], ..Status::default() };
        let stored = serde_json::to_string(&status.without_control_characters()).unwrap();
        assert_eq!((stored.matches("a [2J  b").count(), stored.matches('\\').count()), (8, 0));
    }
}
