//! What a roll shows while it runs: a live line for each group, or one JSON event a line.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::roll::world::World;
use crate::roll::{Plan, Reason, Wait};
use crate::ui::{Task, Ui};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Plan,
    Taint,
    Surge,
    Begin,
    Cordon,
    Evict,
    Deregister,
    Terminate,
    DeleteNode,
    Restore,
    ReleaseWorkers,
    Wait,
    Warning,
    Done,
    Failed,
}

#[derive(Serialize)]
struct Event<'a> {
    time: Timestamp,
    event: Kind,
    group: Option<&'a str>,
    instance: Option<&'a str>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(flatten)]
    plan: Option<&'a Plan>,
}

impl<'a> Event<'a> {
    fn new(event: Kind, message: &'a str) -> Self {
        Self { time: Timestamp::now(), event, group: None, instance: None, message, reason: None, plan: None }
    }

    fn print(&self, ui: &Ui) {
        // A roll goes on when nobody reads its events.
        if let Ok(line) = serde_json::to_string(self) {
            let _ = ui.print(line + "\n");
        }
    }
}

impl Output {
    /// Prints the first JSON event of a roll.
    pub fn announce(plan: &Plan, ui: &Ui, summary: &str) {
        Event { plan: Some(plan), ..Event::new(Kind::Plan, summary) }.print(ui);
    }

    /// Prints how a roll has ended.
    pub fn end(self, ui: &Ui, outcome: &anyhow::Result<String>) {
        match (self, outcome) {
            (Self::Json, Ok(summary)) => Event::new(Kind::Done, summary).print(ui),
            (Self::Json, Err(error)) => Event::new(Kind::Failed, &format!("{error:#}")).print(ui),
            (Self::Text, Ok(summary)) => ui.say(summary),
            (Self::Text, Err(_)) => {}
        }
    }
}

pub struct Progress<'a> {
    ui: &'a Ui,
    output: Output,
    groups: BTreeMap<String, Tally>,
    group_of: BTreeMap<String, String>,
    waits: Vec<Wait>,
    last_warning: String,
    removed: usize,
}

#[derive(Default)]
struct Tally {
    /// Every machine of the group that the roll has set out to remove.
    chosen: BTreeSet<String>,
    left: usize,
    task: Option<Task>,
}

impl<'a> Progress<'a> {
    pub fn new(ui: &'a Ui, output: Output) -> Self {
        let (groups, group_of) = Default::default();
        Self { ui, output, groups, group_of, waits: Vec::new(), last_warning: String::new(), removed: 0 }
    }

    pub fn removed(&self) -> usize {
        self.removed
    }

    pub fn observed(&mut self, world: &World) {
        for group in &world.groups {
            self.group_of.extend(group.machines.iter().map(|machine| (machine.id.clone(), group.name.clone())));
            let outdated: Vec<String> =
                group.live().filter(|machine| machine.outdated).map(|machine| machine.id.clone()).collect();
            let tally = self.groups.entry(group.name.clone()).or_default();
            tally.left = outdated.len();
            tally.chosen.extend(outdated);
        }
    }

    pub fn event(&mut self, kind: Kind, instance: &str, message: &str) {
        self.removed += usize::from(kind == Kind::Terminate);
        let group = self.group_of.get(instance).map(String::as_str);
        match self.output {
            Output::Json => Event { group, instance: Some(instance), ..Event::new(kind, message) }.print(self.ui),
            Output::Text => self.ui.say(format_args!("{}: {instance}: {message}", group.unwrap_or("cluster"))),
        }
    }

    pub fn announce(&self, kind: Kind, message: &str) {
        match self.output {
            Output::Json => Event::new(kind, message).print(self.ui),
            Output::Text if kind == Kind::Warning => self.ui.warn(message),
            Output::Text => self.ui.say(message),
        }
    }

    pub fn warn(&mut self, message: &str) {
        if self.last_warning != message {
            self.announce(Kind::Warning, message);
            message.clone_into(&mut self.last_warning);
        }
    }

    /// Shows what is awaited now. Only what is new makes a line or an event.
    pub fn waiting(&mut self, waits: &[Wait]) {
        match self.output {
            Output::Json => {
                for wait in waits.iter().filter(|wait| !self.waits.contains(wait)) {
                    let (group, instance) = (Some(wait.group.as_str()), wait.machine.as_deref());
                    Event { group, instance, reason: Some(wait.reason), ..Event::new(Kind::Wait, &wait.detail) }
                        .print(self.ui);
                }
            }
            Output::Text => {
                for (name, tally) in &mut self.groups {
                    tally.show(self.ui, name, waits.iter().find(|wait| &wait.group == name));
                }
            }
        }
        self.waits = waits.to_vec();
    }
}

impl Tally {
    fn show(&mut self, ui: &Ui, group: &str, wait: Option<&Wait>) {
        let Some(wait) = wait else {
            self.task = None;
            return;
        };
        let count = match self.chosen.len() {
            0 => String::new(),
            all => format!("[{}/{all}] ", all - self.left),
        };
        let status = match wait.reason {
            Reason::Confirming | Reason::Interval => format!("{count}{}", wait.detail),
            _ => format!("{count}waiting: {}", wait.detail),
        };
        self.task.get_or_insert_with(|| ui.task(group)).status(status);
    }
}
