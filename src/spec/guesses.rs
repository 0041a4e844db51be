//! What an unknown field may be meant for.

use itertools::Itertools;

use super::fields;
use crate::schema::{Effect, Field, Shape, Tables, rows};
use crate::spelling::{is_slip, nearest};

/// Other tools' words, each with the field that says the same here.
const SYNONYMS: [(&str, &str); 12] = [
    ("ami", "image"),
    ("desiredCapacity", "minSize"),
    ("diskSize", "rootVolumeSize"),
    ("instanceType", "machineType"),
    ("instanceTypes", "instances"),
    ("labels", "nodeLabels"),
    ("provider", "cloudProvider"),
    ("replicas", "minSize"),
    ("tags", "cloudLabels"),
    ("version", "kubernetesVersion"),
    ("volumeSize", "rootVolumeSize"),
    ("volumeType", "rootVolumeType"),
];

/// Words that no one field stands for.
const ADVICE: [(&[&str], &str); 3] = [
    (&["region"], "remove it; the subnets' zones give the region"),
    (&["instanceGroups", "nodeGroups", "nodePools"], "write each group as a document of the kind InstanceGroup"),
    (&["capacityType", "instanceLifecycle", "spot"], "remove it; a group gets spot instances with `maxPrice`"),
];

/// The field of `tables` that `key` probably stands for, and the fix.
pub fn guess(key: &str, tables: Tables, document: Tables) -> (Option<&'static str>, String) {
    let names = || rows(tables).filter(|field| !field.name.contains('.')).map(|field| field.name);
    let synonym = SYNONYMS.iter().find(|(word, _)| *word == key).map(|(_, name)| *name);
    let near = nearest(key, names());
    let meant = |name: &'static str| (Some(name), format!("did you mean `{name}`?"));
    if key.contains('\u{a0}') {
        return (near, "replace the non-breaking spaces on this line with plain ones".into());
    }
    if let Some(name) = synonym.filter(|name| names().contains(name)).or(near.filter(|name| is_slip(key, name))) {
        return meant(name);
    }
    let advice = ADVICE.iter().find(|(words, _)| words.contains(&key)).map(|(_, advice)| (*advice).to_owned());
    match (advice.or_else(|| home_of(key, document)), near) {
        (Some(fix), _) => (None, fix),
        (None, Some(name)) => meant(name),
        _ if names().contains(&"extraArgs") => (None, "remove it; a flag goes in `extraArgs`".into()),
        _ if names().next().is_none() => (None, "remove it; this mapping takes no fields".into()),
        _ => (None, "remove it, or check its indentation".into()),
    }
}

/// Where a field of this name belongs, if one such place is nearer the top than all others.
fn home_of(key: &str, document: Tables) -> Option<String> {
    let is_kubeadm = rows(document).all(|field| field.name != "spec");
    let own = [("a Cluster", fields::cluster::DOCUMENT), ("an InstanceGroup", fields::group::DOCUMENT)];
    let documents = if is_kubeadm { &[("this document", document)][..] } else { &own };
    let homes = documents.iter().flat_map(|(kind, tables)| paths_to(key, tables).into_iter().map(move |it| (kind, it)));
    let (kind, path) = homes.min_set_by_key(|(_, path)| path.len()).into_iter().exactly_one().ok()?;
    Some(format!("it belongs in {kind}, as `{}`", path.iter().rev().join(".")))
}

/// Each from the field outwards.
fn paths_to(key: &str, tables: Tables) -> Vec<Vec<&'static str>> {
    let through = |field: &Field| {
        let mut paths = match field.shape {
            Shape::Object(inner) | Shape::List(&Shape::Object(inner)) => paths_to(key, inner),
            _ => Vec::new(),
        };
        paths.extend((field.name == key).then(Vec::new));
        paths.iter_mut().for_each(|path| path.push(field.name));
        paths
    };
    rows(tables).filter(|field| !matches!(field.effect, Effect::None | Effect::Unsupported)).flat_map(through).collect()
}
