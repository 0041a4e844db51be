//! From a stored spec to its documents and its cluster.

use anyhow::Result;

use crate::diagnostics::Diagnostics;
use crate::model::Cluster;
use crate::spec::Input;
use crate::state::{ClusterState, StoredSpec};

/// The validated cluster of a stored or applied spec.
pub fn model(state: &ClusterState, stored: &StoredSpec) -> Result<Cluster> {
    Ok(documents(state, stored)?.load()?.cluster)
}

pub fn documents(state: &ClusterState, stored: &StoredSpec) -> Result<Input, Diagnostics> {
    Input::from_text(&format!("{} (stored spec)", state.name()), &stored.text, stored.ignore_unsupported)
}
