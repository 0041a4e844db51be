//! The files that add-ons name.

use std::path::{Path, PathBuf};

use super::charts;
use super::findings::Findings;
use super::limits::Size;
use crate::diagnostics::{Diagnostics, Origin};
use crate::objects::in_manifests;
use crate::schema::formats::DNS_LABEL;
use crate::yaml::{self, Node, Value};

/// Puts each manifest file and each chart in place of its name, so that the stored spec stands alone.
pub fn inline_files(cluster: &mut Node, findings: &mut Findings) {
    let Some(Node { value: Value::List(addons), .. }) = cluster.get_mut("spec.addons") else { return };
    let mut size = Ok(Size::default());
    addons.retain_mut(|addon| {
        let Ok(total) = &mut size else { return false };
        let is_kept = inline(addon, findings);
        if let Err(excess) = total.add(addon, 1) {
            size = Err(excess);
        }
        is_kept
    });
    findings.found.extend(size.err().unwrap_or_default());
}

/// Says whether the add-on stays.
fn inline(addon: &mut Node, findings: &mut Findings) -> bool {
    if let Some(path) = addon.take("chart.path") {
        return inline_chart(addon, &path, &mut findings.found);
    }
    let origin = addon.origin_of("manifest").clone();
    let Some(reference) = addon.text_at("manifest").filter(|text| !is_inline(text)) else { return true };
    if reference.contains("://") {
        let instead = "rendering is offline, so save the manifests beside the spec and name that file";
        findings.unsupported(&origin, "an add-on at a URL", instead);
        return false;
    }
    let path = beside_spec(&origin, reference);
    if !path.is_file() {
        let message = format!("there is no file {}", path.display());
        findings.found.error(&origin, message, "name a file of manifests, relative to the spec");
        return false;
    }
    // It is parsed here too, so that a mistake is reported in the file that holds it.
    let read = yaml::read_file(&path).and_then(|(name, text)| {
        let mut found = Diagnostics::new();
        in_manifests(&yaml::documents(&name, &text)?, &mut found);
        found.into_result().map(|_| text)
    });
    let Ok(text) = read.map_err(|errors| findings.found.extend(errors)) else { return false };
    if addon.get("name").is_none() {
        let name = as_label(&path.file_stem().unwrap_or_default().to_string_lossy());
        if (DNS_LABEL.accepts)(&name) {
            addon.set("name", Node::string(&origin, name));
        }
    }
    addon.set("manifest", Node::string(&origin, format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n'))));
    true
}

/// Says whether the chart could be read.
fn inline_chart(addon: &mut Node, path: &Node, found: &mut Diagnostics) -> bool {
    let Some(place) = path.text().map(|reference| beside_spec(&path.origin, reference)) else { return false };
    let packed = charts::pack(&place).and_then(|archive| Ok((charts::unpack(&archive)?, archive)));
    let Ok((chart, archive)) = packed.map_err(|error| {
        let message = format!("cannot read the chart {}: {error:#}", place.display());
        found.error(&path.origin, message, "name a chart's folder or package, relative to the spec");
    }) else {
        return false;
    };
    addon.set("chart.archive", Node::string(&path.origin, archive));
    if addon.get("name").is_none() {
        addon.set("name", Node::string(&path.origin, as_label(&chart.name)));
    }
    true
}

fn beside_spec(origin: &Origin, reference: &str) -> PathBuf {
    Path::new(&*origin.file).parent().unwrap_or(Path::new("")).join(reference)
}

pub fn as_label(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

fn is_inline(manifest: &str) -> bool {
    manifest.contains('\n') || manifest.starts_with('{')
}
