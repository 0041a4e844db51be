//! From a stored spec to its documents and its cluster.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::diagnostics::{Diagnostics, Severity};
use crate::model::Cluster;
use crate::spec::{Input, Loaded, Options};
use crate::state::{ClusterState, StoredSpec};
use crate::{render, yaml};

/// The cluster of a stored or applied spec, even if this keelson validates more strictly than the one that stored it.
pub fn model(state: &ClusterState, stored: &StoredSpec) -> Result<Cluster> {
    Ok(lenient(state, stored)?.cluster)
}

/// As `model`, with the errors among the notes. A value that is not understood counts as not set.
pub fn lenient(state: &ClusterState, stored: &StoredSpec) -> Result<Loaded, Diagnostics> {
    input(state, stored, Options { lenient: true, ..Options::default() })?.load()
}

/// The cluster of a spec that is about to be applied.
pub fn validated(state: &ClusterState, stored: &StoredSpec) -> Result<Cluster> {
    let cluster = documents(state, stored)?.load()?.cluster;
    refuse_foreign_stores(&cluster)?;
    Ok(cluster)
}

/// As `validated`, with what AWS has said of existing subnets.
pub fn with_zones(state: &ClusterState, stored: &StoredSpec, zones: BTreeMap<String, String>) -> Result<Cluster> {
    Ok(input(state, stored, Options { zones, ..Options::default() })?.load()?.cluster)
}

/// What the review refuses in new input. A stored spec has it from a keelson that knew less, or from a rollback.
pub fn warn_of_faults(cluster: &Cluster) {
    let found = render::review(cluster);
    found.iter().filter(|it| it.severity == Severity::Error).for_each(|fault| tracing::warn!("{}", fault.body()));
}

pub fn refuse_foreign_stores(cluster: &Cluster) -> Result<(), Diagnostics> {
    let mut found = Diagnostics::new();
    for (store, origin) in &cluster.foreign_stores {
        let fix = if cluster.aws().is_some() { "use s3://BUCKET/PREFIX" } else { "use file:///FOLDER" };
        found.error(origin, format!("keelson cannot write to {store}"), fix);
    }
    found.into_result().map(drop)
}

pub fn documents(state: &ClusterState, stored: &StoredSpec) -> Result<Input, Diagnostics> {
    input(state, stored, Options::default())
}

/// The documents of an earlier spec.
pub fn generation(state: &ClusterState, stored: &StoredSpec) -> Result<Input, Diagnostics> {
    named(&format!("{} (generation {})", state.name(), stored.generation), stored, Options::default())
}

fn input(state: &ClusterState, stored: &StoredSpec, options: Options) -> Result<Input, Diagnostics> {
    named(&format!("{} (stored spec)", state.name()), stored, options)
}

fn named(name: &str, stored: &StoredSpec, options: Options) -> Result<Input, Diagnostics> {
    let (ignore_unsupported, plugin_is_users) = (stored.ignore_unsupported, !stored.may_install_plugin);
    let options = Options { ignore_unsupported, plugin_is_users, is_stored: true, ..options };
    Input::from_documents(name, yaml::documents(name, &stored.text)?, &options)
}
