//! What a machine holds beside Kubernetes. Each function takes the Cluster's spec and then the group's.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;

use super::values::{report_duplicates, texts_of};
use crate::diagnostics::Diagnostics;
use crate::model::{FileAsset, Hook, Lines, Role};
use crate::schema::formats;
use crate::yaml::Node;

const UNIT_SUFFIXES: [&str; 9] =
    [".service", ".socket", ".timer", ".mount", ".automount", ".swap", ".path", ".target", ".slice"];

/// The group's value, or else the cluster's.
pub fn last<'a>([cluster, group]: [&'a Node; 2], path: &str) -> Option<&'a Node> {
    group.get(path).or_else(|| cluster.get(path))
}

pub fn packages(layers: [&Node; 2]) -> Vec<String> {
    let chrony = manages_time(layers[0]).then(|| "chrony".into());
    layers.iter().flat_map(|layer| layer.strings_at("packages")).chain(chrony).unique().collect()
}

fn manages_time(spec: &Node) -> bool {
    spec.get("ntp").is_some_and(|ntp| ntp.bool_at("managed") != Some(false))
}

/// A unit of its own, since distributions differ in the name of chrony's and in where it reads its configuration.
fn time_hook(spec: &Node) -> Option<Hook> {
    (manages_time(spec) && spec.text_at("cloudProvider") == Some("aws")).then(|| Hook {
        name: "keelson-time.service".into(),
        before: Vec::new(),
        requires: Vec::new(),
        manifest: include_str!("../../../templates/machine/keelson-time.service").into(),
        raw: true,
        origin: spec.origin_of("ntp").clone(),
    })
}

/// The items of a list that are for this role, without those of the cluster that the group replaces by name.
fn for_role<'a>([cluster, group]: [&'a Node; 2], list: &str, role: Role) -> Vec<&'a Node> {
    let own = group.items_at(list);
    let is_replaced = |item: &Node| texts_of(own, "name").any(|(name, _)| item.text_at("name") == Some(name));
    let items = cluster.items_at(list).iter().filter(|item| !is_replaced(item)).chain(own);
    items.filter(|item| is_for_role(item, role)).collect()
}

pub fn is_for_role(item: &Node, role: Role) -> bool {
    item.items_at("roles").is_empty() || item.texts_at("roles").any(|name| name.parse() == Ok(role))
}

pub fn file_assets(layers: [&Node; 2], role: Role, found: &mut Diagnostics) -> Vec<FileAsset> {
    let assets: Vec<_> =
        for_role(layers, "fileAssets", role).iter().filter_map(|node| file_asset(node, found)).collect();
    report_duplicates(assets.iter().map(|asset| (&asset.path, &asset.origin)), "file", found);
    assets
}

fn file_asset(node: &Node, found: &mut Diagnostics) -> Option<FileAsset> {
    let text = node.text_at("content")?;
    let content = if node.is_true("isBase64") {
        let decoded = STANDARD.decode(text.split_whitespace().collect::<String>());
        let fix = "encode it with `base64`, or remove `isBase64`";
        decoded.map_err(|_| found.error(node.origin_of("content"), "`content` is not base64", fix)).ok()?
    } else {
        text.as_bytes().to_vec()
    };
    let path = match node.get("path") {
        Some(path) => path.text()?.to_owned(),
        None => format!("/srv/kubernetes/assets/{}", node.text_at("name").unwrap_or_default()),
    };
    if path.ends_with('/') || !(formats::PATH.accepts)(&path) {
        found.error(node.origin_of("path"), "this asset names no file", "give it the file's absolute `path`");
        return None;
    }
    let mode = node.text_at("mode").and_then(formats::file_mode).unwrap_or(0o440);
    let is_block = text.contains('\n') && !node.is_true("isBase64");
    let lines = if is_block { Lines::After(node.origin_of("content").clone()) } else { Lines::Unknown };
    Some(FileAsset { path, content, mode, origin: node.origin.clone(), lines })
}

pub fn hooks(layers: [&Node; 2], role: Role, found: &mut Diagnostics) -> Vec<Hook> {
    let hook = |(position, node): (usize, &Node)| {
        let name = node.string_at("name").unwrap_or_else(|| format!("keelson-hook-{position}"));
        let has_suffix = UNIT_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
        Some(Hook {
            name: if has_suffix { name } else { format!("{name}.service") },
            before: node.strings_at("before"),
            requires: node.strings_at("requires"),
            manifest: node.string_at("manifest")?,
            raw: node.is_true("useRawManifest"),
            origin: node.origin.clone(),
        })
    };
    let users = for_role(layers, "hooks", role).into_iter().enumerate().filter_map(hook);
    let hooks: Vec<Hook> = users.chain(time_hook(layers[0])).collect();
    report_duplicates(hooks.iter().map(|hook| (&hook.name, &hook.origin)), "hook", found);
    for hook in &hooks {
        if hook.raw && !(hook.before.is_empty() && hook.requires.is_empty()) {
            let message = "`before` and `requires` cannot be added to a raw manifest";
            found.error(&hook.origin, message, "write them in its `[Unit]` section");
        } else if !hook.raw && !hook.name.ends_with(".service") {
            let message = format!("`{}` is not a service, so its manifest must be the whole unit", hook.name);
            found.error(&hook.origin, message, "set `useRawManifest: true`");
        }
    }
    hooks
}
