//! Carrying out changes: each as soon as those that it depends on are done.

use std::cell::RefCell;

use anyhow::{Context, Result, bail};
use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use itertools::Itertools;

use super::clients::Clients;
use super::observe::Observer;
use super::resources::Managed;
use super::send::unless_done;
use super::step::Step;
use crate::plan::{Action, Change, Desired, Found, Inventory, Key, Resource, Tags, differ, for_each_kind, resource};
use crate::ui::Ui;

/// Well below the bursts that AWS allows an account.
const CONCURRENCY: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Creates, and makes the part of each update that takes nothing away from running machines.
    Build,
    /// Makes the rest of each update.
    Prune,
    Delete,
}

pub struct Applier<'a> {
    observer: &'a Observer<'a>,
    aws: Clients,
    /// Grows as resources are made.
    inventory: RefCell<Inventory>,
    run: String,
}

impl<'a> Applier<'a> {
    pub fn new(observer: &'a Observer<'a>, inventory: &Inventory) -> Self {
        let run = uuid::Uuid::new_v4().simple().to_string();
        Self { observer, aws: observer.aws.without_retries(), inventory: inventory.clone().into(), run }
    }

    pub fn id(&self, key: &Key) -> Result<String> {
        self.inventory.borrow().require_id(key)
    }

    /// After a failure nothing new starts, and what has started is finished.
    pub async fn run(&self, pass: Pass, changes: impl IntoIterator<Item = &Change>, ui: &Ui) -> Result<()> {
        let mut waiting = changes.into_iter().filter(|change| concerns(pass, change)).collect_vec();
        let mut unfinished = waiting.clone();
        let mut running = FuturesUnordered::new();
        let mut failure = None;
        loop {
            while failure.is_none() && running.len() < CONCURRENCY {
                let Some(next) = waiting.iter().position(|change| is_ready(pass, change, &unfinished)) else { break };
                let change = waiting.remove(next);
                running.push(async move { (change, self.perform(pass, change, ui).await) });
            }
            let Some((change, result)) = running.next().await else { break };
            unfinished.retain(|other| other.key != change.key);
            if let Err(error) = result {
                match failure {
                    None => failure = Some(error),
                    Some(_) => ui.failure(&error),
                }
            }
        }
        match failure {
            Some(error) => Err(error),
            None if waiting.is_empty() => Ok(()),
            None => bail!("these depend on each other: {}", waiting.iter().map(|change| &change.key).join(", ")),
        }
    }

    async fn perform(&self, pass: Pass, change: &Change, ui: &Ui) -> Result<()> {
        let (verb, done) = match (pass, &change.action) {
            (_, Action::Create(_)) => ("create", "created"),
            (Pass::Prune, _) => ("prune", "pruned"),
            (_, Action::Update(..)) => ("change", "changed"),
            (_, Action::Delete(_)) => ("delete", "deleted"),
        };
        let task = ui.task(change.key.to_string());
        let result = perform_by_kind(self, pass, change).await;
        result.with_context(|| format!("cannot {verb} {}", change.key))?;
        task.finish(done);
        Ok(())
    }

    async fn perform_as<T: Managed>(&self, pass: Pass, change: &Change) -> Result<()> {
        let no_tags = Tags::new();
        let tags = change.wanted().map_or(&no_tags, |wanted| &wanted.tags);
        let step = Step {
            aws: &self.aws,
            reader: self.observer.aws,
            key: &change.key,
            tags,
            cluster_id: &self.observer.identity.id,
            inventory: &self.inventory,
            run: &self.run,
        };
        match (pass, &change.action) {
            (_, Action::Create(wanted)) => {
                let found = self.create::<T>(wanted, &step).await?;
                self.inventory.borrow_mut().insert(found.clone());
                self.update::<T>(wanted, &found, &step).await
            }
            (Pass::Prune, Action::Update(wanted, found)) => {
                shape::<T>(&wanted.resource)?.prune(shape(&found.resource)?, &found.id, &step).await
            }
            (_, Action::Update(wanted, found)) => self.update::<T>(wanted, found, &step).await,
            (_, Action::Delete(found)) => shape::<T>(&found.resource)?.delete(&found.id, &step).await,
        }
    }

    async fn create<T: Managed>(&self, wanted: &Desired, step: &Step<'_>) -> Result<Found> {
        let make = async || {
            let (id, bare) = shape::<T>(&wanted.resource)?.create(step).await?;
            Ok(Found { key: step.key.clone(), id, resource: bare.into(), tags: wanted.tags.clone() })
        };
        let look = async || Ok(T::observe(self.observer).await?.into_iter().find(|found| found.key == *step.key));
        unless_done(make, look).await
    }

    /// Tags come last, so that a launch template never names a configuration that it does not launch yet.
    async fn update<T: Managed>(&self, wanted: &Desired, found: &Found, step: &Step<'_>) -> Result<()> {
        let new = shape::<T>(&wanted.resource)?;
        if differ(&wanted.resource, &found.resource, &self.inventory.borrow()) {
            new.update(shape(&found.resource)?, &found.id, step).await?;
        }
        let changed = wanted.tags.iter().filter(|(name, value)| found.tags.get(*name) != Some(value));
        let set: Tags = changed.map(|(name, value)| (name.clone(), value.clone())).collect();
        let unset = found.tags.keys().filter(|name| !wanted.tags.contains_key(*name)).cloned().collect_vec();
        if !set.is_empty() {
            new.tag(&found.id, &set, step).await?;
        }
        if !unset.is_empty() {
            new.untag(&found.id, unset, step).await?;
        }
        Ok(())
    }
}

macro_rules! dispatch {
    ($($(#[$attribute:meta])* $name:ident = $words:literal,)*) => {
        fn perform_by_kind<'a>(applier: &'a Applier<'a>, pass: Pass, change: &'a Change) -> LocalBoxFuture<'a, Result<()>> {
            match change.resource() {
                $(Resource::$name(_) => applier.perform_as::<resource::$name>(pass, change).boxed_local()),*
            }
        }
    };
}

for_each_kind!(dispatch);

fn shape<T: Managed>(resource: &Resource) -> Result<&T> {
    T::of(resource).with_context(|| format!("expected a {}, found a {}", T::KIND, resource.kind()))
}

fn concerns(pass: Pass, change: &Change) -> bool {
    match pass {
        Pass::Build => !change.is_deletion(),
        Pass::Prune => change.needs_pruning(),
        Pass::Delete => change.is_deletion(),
    }
}

fn is_ready(pass: Pass, change: &Change, unfinished: &[&Change]) -> bool {
    let mut others = unfinished.iter().filter(|other| other.key != change.key);
    match pass {
        Pass::Build => others.all(|other| !change.needs.contains(&other.key)),
        Pass::Prune => true,
        Pass::Delete => others.all(|other| !other.needs.contains(&change.key)),
    }
}
