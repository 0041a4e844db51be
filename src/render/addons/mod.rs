//! The add-ons' manifests: keelson's own, then the user's.

mod built_in;
mod pod_network;

use std::collections::BTreeMap;

use serde_json::Value;

pub use pod_network::has_pod_network;

use crate::diagnostics::Diagnostics;
use crate::files::File;
use crate::layout::addons::ADDON_LABEL;
use crate::model::{Addon, Cluster, Version};
use crate::{layout, yaml};

/// One file for each add-on, for workers at `version`. An object of the user's replaces a built-in one of its name.
pub fn manifests(cluster: &Cluster, version: Version) -> Result<Vec<File>, Diagnostics> {
    let custom = &cluster.addons.custom;
    let users = owners(custom)?;
    let mut files = Vec::new();
    for (number, name, mut objects) in built_in::addons(cluster, version)? {
        objects.retain(|object| !users.contains_key(&identity(object)));
        files.push(file(number, name, objects));
    }
    files.extend(custom.iter().map(|addon| file(90, &addon.name, addon.objects.clone())));
    Ok(files)
}

/// The objects in files that `manifests` made.
pub fn objects(files: &[File]) -> Result<Vec<Value>, Diagnostics> {
    let each: Result<Vec<_>, _> = files.iter().map(|file| yaml::read_rendered(&file.path, &file.text())).collect();
    Ok(each?.concat())
}

/// The files as they may be shown: Secrets keep their keys and lose their values.
pub fn redacted(files: &[File]) -> Vec<File> {
    let redact = |file: &File| {
        if !file.text().contains("Secret") {
            return File::new(&file.path, file.content.clone());
        }
        let mut objects = yaml::read_rendered(&file.path, &file.text()).unwrap_or_default();
        for secret in objects.iter_mut().filter(|object| object["kind"] == "Secret") {
            // A Secret that was copied out of a cluster has its values in an annotation too.
            for part in ["/data", "/stringData", "/metadata/annotations"] {
                match secret.pointer_mut(part) {
                    Some(Value::Object(values)) => values.values_mut().for_each(|value| *value = "(hidden)".into()),
                    Some(other) => *other = "(hidden)".into(),
                    None => {}
                }
            }
        }
        File::new(&file.path, text(&objects))
    };
    files.iter().map(redact).collect()
}

/// API group, kind, namespace and name.
type Identity = [String; 4];

fn identity(object: &Value) -> Identity {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let group = text("/apiVersion").split_once('/').map_or("", |(group, _)| group);
    let namespace = Some(text("/metadata/namespace")).filter(|given| !given.is_empty()).unwrap_or("default");
    [group, text("/kind"), namespace, text("/metadata/name")].map(String::from)
}

/// Two copies of an object would undo each other at every pass.
fn owners(addons: &[Addon]) -> Result<BTreeMap<Identity, &str>, Diagnostics> {
    let (mut owners, mut found) = (BTreeMap::new(), Diagnostics::new());
    for addon in addons {
        for identity in addon.objects.iter().map(identity) {
            if let Some(first) = owners.insert(identity.clone(), addon.name.as_str()) {
                let [_, kind, _, name] = identity;
                let message = format!("add-on `{}` has the {kind} `{name}`, which `{first}` already has", addon.name);
                found.error(&addon.origin, message, "keep one of the two");
            }
        }
    }
    found.into_result().map(|_| owners)
}

fn file(number: u8, name: &str, mut objects: Vec<Value>) -> File {
    // The API refuses to apply an object that still has what a cluster wrote into it.
    let patch = serde_json::json!({"metadata": {
        "labels": {ADDON_LABEL: name}, "managedFields": null, "resourceVersion": null, "uid": null,
    }});
    objects.iter_mut().for_each(|object| json_patch::merge(object, &patch));
    File::private(format!("{}/{number}-{name}.yaml", layout::ADDONS_DIR), text(&objects))
}

fn text(objects: &[Value]) -> String {
    objects.iter().map(yaml::to_string).collect::<Vec<_>>().join("---\n")
}
