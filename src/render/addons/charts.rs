//! What helm is given, and what is kept of its answer.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::diagnostics::Diagnostics;
use crate::files::sha256_hex;
use crate::layout::addons::HOOK_ANNOTATION;
use crate::model::{Chart, ChartPlace, Version};
use crate::objects::{self, items};
use crate::record::Record;
use crate::yaml;

/// The other events are those of a test, a deletion and a rollback, which keelson does not have.
const EVENTS: [&str; 4] = ["pre-install", "post-install", "pre-upgrade", "post-upgrade"];

pub struct Release {
    /// The add-on's.
    pub name: String,
    pub chart: Chart,
    pub kubernetes: Version,
}

impl Release {
    /// Of all that decides what the chart gives. With the cluster's id, no later cluster gets this one's keys.
    pub fn hash(&self, cluster_id: &str) -> String {
        let Self { name, chart: Chart { source, namespace, values }, kubernetes } = self;
        let (ChartPlace::Repository(place) | ChartPlace::Archive { digest: place, .. }) = &source.place;
        let mut inputs = json!([cluster_id, name, place, source.name, source.version, namespace, values, kubernetes]);
        inputs.sort_all_objects();
        sha256_hex(inputs.to_string().as_bytes())
    }
}

/// It is stored, since a chart may give other keys and passwords each time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Expansion {
    /// The SHA-256 of the chart's package.
    pub digest: String,
    pub objects: Vec<Value>,
}

impl Record for Expansion {
    const FORMAT_VERSION: u32 = 1;
}

impl Expansion {
    /// From what `helm template` printed.
    pub fn read(release: &Release, digest: String, printed: &str) -> Result<Self, Diagnostics> {
        let mut found = Diagnostics::new();
        let documents = yaml::generated(&format!("helm's output for {}", release.name), printed)?;
        let objects = objects::in_manifests(&documents, &mut found).into_iter().filter_map(for_masters).collect();
        found.into_result().map(|_| Self { digest, objects })
    }
}

/// `None` for a hook that never runs.
fn for_masters(mut object: Value) -> Option<Value> {
    if let Some(events) = object["metadata"]["annotations"]["helm.sh/hook"].as_str() {
        let events = events.split(',').map(str::trim).filter(|event| EVENTS.contains(event)).join(",");
        object["metadata"]["annotations"][HOOK_ANNOTATION] = Some(events).filter(|events| !events.is_empty())?.into();
    }
    // Masters put back what is missing, so a Job that deleted itself would run again and again.
    if object["kind"] == "Job"
        && let Some(Value::Object(spec)) = object.get_mut("spec")
    {
        spec.remove("ttlSecondsAfterFinished");
    }
    Some(object)
}

/// Those that a definition adds, as helm's `.Capabilities.APIVersions` lists them.
pub(super) fn api_versions(object: &Value) -> Vec<String> {
    let spec = &object["spec"];
    let names = spec["group"].as_str().zip(spec["names"]["kind"].as_str());
    let Some((group, kind)) = names.filter(|_| object["kind"] == "CustomResourceDefinition") else { return Vec::new() };
    let versions = items(&spec["versions"]).iter().filter_map(|version| version["name"].as_str());
    versions.flat_map(|version| [format!("{group}/{version}"), format!("{group}/{version}/{kind}")]).collect()
}
