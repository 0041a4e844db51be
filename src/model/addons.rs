//! What runs in the cluster beside Kubernetes itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::diagnostics::Origin;
use crate::yaml;

#[derive(Clone, Debug)]
pub struct Addons {
    /// The part of the Cluster's spec that built-in add-ons read.
    pub settings: Arc<yaml::Node>,
    /// The built-in add-ons that keelson installs, by name.
    pub built_in: BTreeMap<&'static str, Overrides>,
    /// The user's, in the order of the spec.
    pub custom: Vec<Addon>,
    /// A built-in pod network that the spec names, and that neither keelson nor one of the user's add-ons installs.
    pub abandoned: Option<&'static str>,
}

impl Addons {
    pub fn installs(&self, built_in: &str) -> bool {
        self.built_in.contains_key(built_in)
    }
}

/// What an entry of `addons` says about the built-in add-on of its name.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub chart: Option<ChartSource>,
    /// In place of the built-in chart's.
    pub version: Option<String>,
    pub namespace: Option<String>,
    pub values: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Addon {
    /// A DNS label, unique among the user's.
    pub name: String,
    pub content: AddonContent,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum AddonContent {
    Objects(Vec<Value>),
    Chart(Chart),
}

/// A chart, and what it is to be expanded with.
#[derive(Clone, Debug)]
pub struct Chart {
    pub source: ChartSource,
    pub namespace: String,
    pub values: Value,
}

#[derive(Clone, Debug)]
pub struct ChartSource {
    pub name: String,
    pub version: String,
    pub place: ChartPlace,
}

#[derive(Clone, Debug)]
pub enum ChartPlace {
    /// An `http`, `https` or `oci` URL.
    Repository(String),
    /// The chart itself, as a gzipped tar.
    Archive { bytes: Arc<[u8]>, digest: String },
}

impl ChartSource {
    pub fn repository(&self) -> Option<&str> {
        match &self.place {
            ChartPlace::Repository(url) => Some(url),
            ChartPlace::Archive { .. } => None,
        }
    }
}
