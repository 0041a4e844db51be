//! The user's own manifests.

use std::path::Path;

use super::findings::Findings;
use super::formats::DNS_LABEL;
use crate::diagnostics::Diagnostics;
use crate::model::Addon;
use crate::yaml::{self, Node, Value};

/// Puts each manifest file's text in place of its name, so that the stored spec stands alone.
pub fn inline_files(cluster: &mut Node, findings: &mut Findings) {
    let Some(Node { value: Value::List(addons), .. }) = cluster.get_mut("spec.addons") else { return };
    addons.retain_mut(|addon| {
        let origin = addon.origin_of("manifest").clone();
        let Some(reference) = addon.text_at("manifest").filter(|text| !is_inline(text)) else { return true };
        if reference.contains("://") {
            let instead = "rendering is offline, so save the manifests beside the spec and name that file";
            findings.unsupported(&origin, "an add-on at a URL", instead);
            return false;
        }
        let path = Path::new(&*origin.file).parent().unwrap_or(Path::new("")).join(reference);
        if !path.is_file() {
            let message = format!("there is no file {}", path.display());
            findings.found.error(&origin, message, "name a file of manifests, relative to the spec");
            return false;
        }
        // It is parsed here too, so that a mistake is reported in the file that holds it.
        let read = yaml::read_file(&path).and_then(|(name, text)| {
            let mut found = Diagnostics::new();
            objects(&yaml::documents(&name, &text)?, &mut found);
            found.into_result().map(|_| text)
        });
        let Ok(text) = read.map_err(|errors| findings.found.extend(errors)) else { return false };
        if addon.get("name").is_none() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            if (DNS_LABEL.accepts)(&name) {
                addon.set("name", Node::string(&origin, name));
            }
        }
        addon
            .set("manifest", Node::string(&origin, format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n'))));
        true
    });
}

fn is_inline(manifest: &str) -> bool {
    manifest.contains('\n') || manifest.starts_with('{')
}

pub fn build(spec: &Node, found: &mut Diagnostics) -> Vec<Addon> {
    let mut addons: Vec<Addon> = Vec::new();
    for (position, entry) in spec.items_at("addons").iter().enumerate() {
        let Some(manifest) = entry.get("manifest").filter(|manifest| !manifest.is_null()) else { continue };
        let name = entry.text_at("name").map_or_else(|| format!("addon-{}", position + 1), str::to_owned);
        if addons.iter().any(|addon| addon.name == name) {
            found.error(&entry.origin, format!("duplicate add-on name `{name}`"), "give each add-on its own `name`");
        }
        match yaml::embedded(manifest) {
            Ok(documents) if documents.is_empty() => {
                found.error(&manifest.origin, format!("the add-on `{name}` holds no manifest"), "fill or remove it");
            }
            Ok(documents) => {
                addons.push(Addon { name, objects: objects(&documents, found), origin: entry.origin.clone() })
            }
            Err(errors) => found.extend(errors),
        }
    }
    addons
}

fn objects(documents: &[Node], found: &mut Diagnostics) -> Vec<serde_json::Value> {
    let mut all = Vec::new();
    for document in documents {
        if document.text_at("kind").is_some_and(|kind| kind.ends_with("List")) && document.get("items").is_some() {
            all.extend(objects(document.items_at("items"), found));
            continue;
        }
        match ["apiVersion", "kind", "metadata.name"].into_iter().find(|path| document.text_at(path).is_none()) {
            Some(path) => found.error(&document.origin, format!("this manifest lacks `{path}`"), "add it"),
            None => all.push(document.to_json()),
        }
    }
    all
}
