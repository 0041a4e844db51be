//! From a stored spec to its documents and its cluster.

use anyhow::Result;

use crate::diagnostics::Diagnostics;
use crate::model::Cluster;
use crate::spec::{Input, Loaded, Options};
use crate::state::{ClusterState, StoredSpec};
use crate::yaml;

/// The cluster of a stored or applied spec, even if this keelson validates more strictly than the one that stored it.
pub fn model(state: &ClusterState, stored: &StoredSpec) -> Result<Cluster> {
    Ok(lenient(state, stored)?.cluster)
}

/// As `model`, with the errors among the notes. A value that is not understood counts as not set.
pub fn lenient(state: &ClusterState, stored: &StoredSpec) -> Result<Loaded, Diagnostics> {
    input(state, stored, true)?.load()
}

/// The cluster of a spec that is about to be applied.
pub fn validated(state: &ClusterState, stored: &StoredSpec) -> Result<Cluster> {
    let cluster = documents(state, stored)?.load()?.cluster;
    refuse_foreign_stores(&cluster)?;
    Ok(cluster)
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
    input(state, stored, false)
}

/// The documents of an earlier spec.
pub fn generation(state: &ClusterState, stored: &StoredSpec) -> Result<Input, Diagnostics> {
    named(&format!("{} (generation {})", state.name(), stored.generation), stored, false)
}

fn input(state: &ClusterState, stored: &StoredSpec, lenient: bool) -> Result<Input, Diagnostics> {
    named(&format!("{} (stored spec)", state.name()), stored, lenient)
}

fn named(name: &str, stored: &StoredSpec, lenient: bool) -> Result<Input, Diagnostics> {
    let (ignore_unsupported, plugin_is_users) = (stored.ignore_unsupported, !stored.may_install_plugin);
    let options = Options { ignore_unsupported, plugin_is_users, lenient, ..Options::default() };
    Input::from_documents(name, yaml::documents(name, &stored.text)?, &options)
}
