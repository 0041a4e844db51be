//! Patches, from a folder with kubeadm's naming and from the spec.

use std::path::Path;

use itertools::Itertools;

use super::limits::Size;
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{Patch, PatchKind, PatchTarget};
use crate::spelling::nearest;
use crate::yaml::{self, Node};

const KINDS: [(&str, PatchKind); 3] =
    [("strategic", PatchKind::Strategic), ("merge", PatchKind::Merge), ("json", PatchKind::Json)];
const NAMING: &str = "target[suffix][+strategic|merge|json].yaml or .json";

/// An entry of `patches` for each document, with files in bytewise order of their names.
pub fn read_folder(folder: &Path, found: &mut Diagnostics) -> Vec<Node> {
    let place = |path: &Path| Origin::new(path.display().to_string(), 0);
    let listed = std::fs::read_dir(folder).and_then(|entries| entries.map_ok(|entry| entry.path()).collect());
    let mut paths: Vec<_> = match listed {
        Ok(paths) => paths,
        Err(error) => {
            found.error(&place(folder), format!("cannot list the patches: {error}"), "give --patches a folder");
            return Vec::new();
        }
    };
    paths.sort();
    if paths.is_empty() {
        found.warning(&place(folder), "the folder holds no patch", format!("add files named {NAMING}"));
    }
    let (mut entries, mut size) = (Vec::new(), Size::default());
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_patch = [".yaml", ".json", ".yml"].iter().any(|end| name.to_lowercase().ends_with(end));
        if path.is_dir() || name.starts_with('.') || !is_patch {
            found.warning(&place(&path), "skipped: it is not a patch file", format!("a patch is named {NAMING}"));
            continue;
        }
        match parse_name(&name) {
            Ok((target, kind)) => {
                let read = read_file(&path, target, kind, found);
                if let Err(excess) = read.iter().try_for_each(|entry| size.add(entry, 1)) {
                    found.extend(excess);
                    break;
                }
                entries.extend(read);
            }
            Err((message, fix)) => found.error(&place(&path), message, fix),
        }
    }
    entries
}

/// The target and the type that a file's name gives, or what is wrong with it and the fix.
fn parse_name(name: &str) -> Result<(&'static str, &'static str), (String, String)> {
    let Some(stem) = name.strip_suffix(".yaml").or_else(|| name.strip_suffix(".json")) else {
        return Err(("kubeadm would skip a patch with this ending".into(), "end its name with .yaml or .json".into()));
    };
    let (stem, kind) = stem.rsplit_once('+').unwrap_or((stem, KINDS[0].0));
    let targets = PatchTarget::ALL.map(PatchTarget::name);
    let Some(target) = targets.into_iter().find(|target| stem.starts_with(target)) else {
        let fix = match nearest(stem, targets) {
            Some(target) => format!("did you mean `{target}`? A patch is named {NAMING}"),
            _ => format!("start its name with one of {}", targets.join(", ")),
        };
        return Err((format!("`{stem}` is not a patch target"), fix));
    };
    match KINDS.into_iter().find(|(known, _)| *known == kind) {
        Some((kind, _)) => Ok((target, kind)),
        None => Err((format!("`+{kind}` is not a patch type"), "use +strategic, +merge or +json".into())),
    }
}

fn read_file(path: &Path, target: &str, kind: &str, found: &mut Diagnostics) -> Vec<Node> {
    let documents = match yaml::read_file(path).and_then(|(name, text)| yaml::documents(&name, &text)) {
        Ok(documents) => documents,
        Err(errors) => {
            found.extend(errors);
            return Vec::new();
        }
    };
    if documents.is_empty() {
        found.warning(&Origin::new(path.display().to_string(), 0), "skipped: it is empty", "remove it");
    }
    let entry = |patch: Node| {
        let origin = patch.origin.clone();
        Node::map(
            &origin,
            [("target", Node::string(&origin, target)), ("type", Node::string(&origin, kind)), ("patch", patch)],
        )
    };
    documents.into_iter().map(entry).collect()
}

/// The patches in the `patches` of a Cluster's or a group's spec.
pub fn build(spec: &Node, found: &mut Diagnostics) -> Vec<Patch> {
    let mut patches = Vec::new();
    for entry in spec.items_at("patches") {
        let target = PatchTarget::ALL.into_iter().find(|target| entry.text_at("target") == Some(target.name()));
        let kind_name = entry.get("type").map_or(Some(KINDS[0].0), Node::text);
        let kind = KINDS.into_iter().find(|(name, _)| kind_name == Some(name));
        let (Some(target), Some((_, kind)), Some(body)) = (target, kind, entry.get("patch")) else { continue };
        let documents = match body.text() {
            Some(_) => yaml::embedded(body),
            None => Ok(vec![body.clone()]),
        };
        match documents {
            Ok(documents) => patches.extend(documents.iter().filter_map(|body| patch(target, kind, body, found))),
            Err(errors) => found.extend(errors),
        }
    }
    patches
}

fn patch(target: PatchTarget, kind: PatchKind, body: &Node, found: &mut Diagnostics) -> Option<Patch> {
    let (message, fix) = match kind {
        _ if body.is_null() => return None,
        PatchKind::Json if !body.is_list() => {
            ("a JSON patch is a list of operations", "write `- {op: add, path: …, value: …}`, or use another type")
        }
        PatchKind::Strategic | PatchKind::Merge if !body.is_map() => (
            "a strategic or merge patch is a mapping",
            "for a list of operations, put +json in the file's name or set `type: json`",
        ),
        _ => {
            let operation_origins = body.items().iter().map(|operation| operation.origin.clone()).collect();
            let (origin, field_origins) =
                (body.origin.clone(), if body.is_map() { body.origins("") } else { Default::default() });
            return Some(Patch { target, kind, body: body.to_json(), origin, operation_origins, field_origins });
        }
    };
    found.error(&body.origin, message, fix);
    None
}
