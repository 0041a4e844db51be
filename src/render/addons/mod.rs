//! The add-ons' manifests: keelson's own, then the user's.

mod charts;
mod essentials;
mod fitting;
mod namespaces;
mod part;
mod shown;

use std::collections::BTreeMap;

use serde_json::Value;

pub use self::charts::{Expansion, Release};
pub use self::part::is_hook;
use self::part::{ObjectName, Owner, Part, identity, text};
pub use self::shown::{preview, redacted};
use super::patch;
use crate::catalog::{self, Source};
use crate::diagnostics::Diagnostics;
use crate::files::File;
use crate::layout::addons::ADDON_LABEL;
use crate::layout::names::{ACCOUNT_PLACEHOLDER, Identity};
use crate::model::{AddonContent, Chart, Cluster, PatchTarget, Version};
use crate::{layout, templates, yaml};

/// What the add-ons depend on beside the spec.
#[derive(Clone)]
pub struct Inputs {
    pub identity: Identity,
    pub account: Option<String>,
    /// By `Release::hash`. A chart that has none is shown by its name, version and values.
    pub expansions: BTreeMap<String, Expansion>,
}

impl Inputs {
    pub fn new(identity: Identity) -> Self {
        Self { identity, account: None, expansions: BTreeMap::new() }
    }
}

/// One file for each add-on, for workers at `version`. An object of the user's replaces a built-in one of its name.
pub fn manifests(cluster: &Cluster, version: Version, inputs: &Inputs) -> Result<Vec<File>, Diagnostics> {
    let mut parts = parts(cluster, version, inputs)?;
    namespaces::complete(&mut parts);
    let users = owners(&mut parts)?;
    for part in parts.iter_mut().filter(|part| !matches!(part.owner, Owner::User(_))) {
        part.objects.retain(|object| !users.contains_key(&identity(object)));
        if let Owner::BuiltIn(context) = &part.owner {
            part.objects.iter_mut().for_each(|object| fitting::fit(object, context, part.release.is_some()));
        }
    }
    Ok(parts.into_iter().map(|part| file(part, inputs)).collect())
}

/// The charts to expand, in their order.
pub fn releases(cluster: &Cluster, version: Version, inputs: &Inputs) -> Result<Vec<Release>, Diagnostics> {
    Ok(parts(cluster, version, inputs)?.into_iter().filter_map(|part| part.release).collect())
}

/// What the add-ons that are known so far add to the API, for a chart that asks whether another is there.
pub fn api_versions(cluster: &Cluster, version: Version, inputs: &Inputs) -> Result<Vec<String>, Diagnostics> {
    let parts = parts(cluster, version, inputs)?;
    Ok(parts.iter().flat_map(|part| &part.objects).flat_map(charts::api_versions).collect())
}

/// The objects in files that `manifests` made.
pub fn objects(files: &[File]) -> Result<Vec<Value>, Diagnostics> {
    let each: Result<Vec<_>, _> = files.iter().map(|file| yaml::read_rendered(&file.path, &file.text())).collect();
    Ok(each?.concat())
}

fn parts<'a>(cluster: &'a Cluster, version: Version, inputs: &'a Inputs) -> Result<Vec<Part<'a>>, Diagnostics> {
    let plain = |order, name, owner, objects| Part { order, name, owner, release: None, expansion: None, objects };
    let charted = |order, name: &'a str, owner, chart: Chart| {
        let release = Release { name: name.into(), chart, kubernetes: version };
        let expansion = inputs.expansions.get(&release.hash(&inputs.identity.id));
        let objects = expansion.map(|expansion| expansion.objects.clone()).unwrap_or_default();
        Part { order, name, owner, release: Some(release), expansion, objects }
    };
    let mut parts = Vec::new();
    for (order, name, template, values) in essentials::addons(cluster, version) {
        parts.push(plain(order, name, Owner::Keelson, filled(name, template, &values)?));
    }
    for context in catalog::installed(cluster, &inputs.identity, version) {
        let catalog::BuiltIn { order, name, .. } = *context.addon;
        let mut part = match (context.chart(), &context.addon.source) {
            (Some(chart), _) => charted(order, name, Owner::BuiltIn(context), chart),
            (None, Source::Template(template)) => {
                let objects = filled(name, template, &context.template_values())?;
                plain(order, name, Owner::BuiltIn(context), objects)
            }
            (None, Source::Chart { .. }) => continue,
        };
        for deployment in part.objects.iter_mut().filter(|it| name == catalog::COREDNS && it["kind"] == "Deployment") {
            patch::apply(&cluster.patches, PatchTarget::CoreDnsDeployment, deployment)?;
        }
        parts.push(part);
    }
    parts.sort_by_key(|part| part.order);
    parts.extend(cluster.addons.custom.iter().map(|addon| match &addon.content {
        AddonContent::Objects(objects) => plain(90, &addon.name, Owner::User(&addon.origin), objects.clone()),
        AddonContent::Chart(chart) => charted(90, &addon.name, Owner::User(&addon.origin), chart.clone()),
    }));
    Ok(parts)
}

fn filled(name: &str, template: &str, values: &Value) -> Result<Vec<Value>, Diagnostics> {
    Ok(yaml::documents(name, &templates::fill(template, values))?.iter().map(yaml::Node::to_json).collect())
}

/// Two copies of an object would undo each other at every pass. As in helm, a chart skips a definition that is there.
fn owners<'a>(parts: &mut [Part<'a>]) -> Result<BTreeMap<ObjectName, &'a str>, Diagnostics> {
    let (mut owners, mut found) = (BTreeMap::new(), Diagnostics::new());
    for Part { name: addon, owner, release, objects, .. } in parts {
        let Owner::User(origin) = owner else { continue };
        let is_skipped = |object: &Value| release.is_some() && object["kind"] == "CustomResourceDefinition";
        objects.retain(|object| !(is_skipped(object) && owners.contains_key(&identity(object))));
        for identity in objects.iter().filter(|object| !is_hook(object)).map(identity) {
            if let Some(first) = owners.insert(identity.clone(), *addon) {
                let [_, kind, _, name] = identity;
                let message = format!("add-on `{addon}` has the {kind} `{name}`, which `{first}` already has");
                found.error(origin, message, "keep one of the two");
            }
        }
    }
    found.into_result().map(|_| owners)
}

fn file(Part { order, name, owner, release, expansion, mut objects }: Part, inputs: &Inputs) -> File {
    // The API refuses to apply an object that still has what a cluster wrote into it.
    let patch = serde_json::json!({"metadata": {
        "labels": {ADDON_LABEL: name}, "managedFields": null, "resourceVersion": null, "uid": null,
    }});
    objects.iter_mut().for_each(|object| json_patch::merge(object, &patch));
    let mut content = match (&release, expansion) {
        (Some(release), None) => shown::unexpanded(release),
        (Some(release), Some(expansion)) => shown::heading(release, expansion) + &text(&objects),
        (None, _) => text(&objects),
    };
    if let (Owner::BuiltIn(_), Some(account)) = (owner, &inputs.account) {
        content = content.replace(ACCOUNT_PLACEHOLDER, account);
    }
    File::private(format!("{}/{order}-{name}.yaml", layout::ADDONS_DIR), content)
}
