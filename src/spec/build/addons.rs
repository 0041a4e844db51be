//! Which add-ons a cluster has: the user's, and the built-in ones that its fields ask for.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use crate::catalog::{self, BuiltIn, Source};
use crate::diagnostics::Diagnostics;
use crate::model::{Addon, AddonContent, Addons, Chart, ChartPlace, ChartSource, Cluster, Overrides};
use crate::objects::{self, items};
use crate::spec::addons::as_label;
use crate::spec::charts;
use crate::spec::findings::Findings;
use crate::yaml::{self, Node};

/// The plugins that keelson knows and does not install, each with the names of its own workloads and images.
const FOREIGN_PLUGINS: [(&str, &[&str]); 2] =
    [("kindnet", &["kindnet", "kindnetd"]), ("kopeio", &["kopeio", "kopeio-networking-agent", "networking-agent"])];

/// `plugin_is_users`: keelson 0.1 stored this cluster's plugin, and so left it to the user.
pub fn build(spec: &Node, plugin_is_users: bool, findings: &mut Findings) -> Addons {
    let found = &mut findings.found;
    let entries = named_entries(spec, found);
    let is_asked = |addon: &BuiltIn| addon.is_on_in(spec) && managed(spec, addon) != Some(false);
    // An entry with manifests is always an add-on of its own, as it was before there were charts.
    let amends = |(name, entry): &&(String, &Node)| {
        entry.get("manifest").is_none() && catalog::named(name).is_some_and(is_asked)
    };
    let (amendments, own): (Vec<_>, Vec<_>) = entries.iter().partition(amends);
    let mut custom: Vec<Addon> = own.iter().filter_map(|(name, entry)| own_addon(name, entry, found)).collect();

    let (mut built_in, mut abandoned) = (BTreeMap::new(), None);
    for addon in catalog::ALL.iter().filter(|addon| addon.is_on_in(spec)) {
        let amendment = amendments.iter().find(|(name, _)| name == addon.name).map(|(_, entry)| *entry);
        let copy = addon.pod_network.as_ref().and_then(|network| own_copy(&custom, network.marks));
        let is_users = addon.pod_network.is_some() && (plugin_is_users || copy.is_some());
        if managed(spec, addon).unwrap_or(!is_users) {
            if let Some(copy) = copy {
                let message = format!("the add-on `{}` brings the plugin, which keelson is to install too", copy.name);
                found.error(&copy.origin, message, "remove it, or `managed: true`");
            }
            check_needs(spec, addon, found);
            built_in.insert(addon.name, amendment.map(|entry| overrides(addon, entry, found)).unwrap_or_default());
        } else if addon.pod_network.is_some() {
            if copy.is_none() && amendment.is_none() {
                abandoned = Some(addon.name);
                report_absent(spec, addon, found);
            }
            custom.extend(amendment.and_then(|entry| own_addon(addon.name, entry, found)));
        }
    }
    check_other_plugin(spec, &custom, findings);
    let read =
        |key: &str| key == "cloudProvider" || catalog::ALL.iter().any(|it| it.path().split('.').next() == Some(key));
    let settings =
        spec.entries().iter().filter(|entry| read(&entry.key)).map(|entry| (&*entry.key, entry.node.clone()));
    Addons { settings: Arc::new(Node::map(&spec.origin, settings)), built_in, custom, abandoned }
}

/// Gives the machines what the built-in add-ons need of them.
pub fn prepare(spec: &Node, cluster: &mut Cluster, found: &mut Diagnostics) {
    for addon in catalog::ALL {
        if cluster.addons.installs(addon.name) {
            (addon.prepare)(spec, cluster, found);
        }
    }
}

fn managed(spec: &Node, addon: &BuiltIn) -> Option<bool> {
    spec.bool_at(&format!("{}.managed", addon.path()))
}

fn named_entries<'a>(spec: &'a Node, found: &mut Diagnostics) -> Vec<(String, &'a Node)> {
    let mut entries: Vec<(String, &Node)> = Vec::new();
    for (position, entry) in spec.items_at("addons").iter().enumerate().filter(|(_, entry)| entry.is_map()) {
        let given = entry.text_at("name").or(entry.text_at("chart.name"));
        let name = given.map_or_else(|| format!("addon-{}", position + 1), as_label);
        if entries.iter().any(|(earlier, _)| *earlier == name) {
            found.error(&entry.origin, format!("duplicate add-on name `{name}`"), "give each add-on its own `name`");
        }
        entries.push((name, entry));
    }
    entries
}

fn own_addon(name: &str, entry: &Node, found: &mut Diagnostics) -> Option<Addon> {
    let content = match (entry.get("manifest"), entry.get("chart")) {
        (Some(manifest), _) => {
            for (key, node) in ["chart", "namespace", "values"].iter().filter_map(|key| Some((key, entry.get(key)?))) {
                found.error(&node.origin, format!("an add-on with a `manifest` takes no `{key}`"), "keep one of them");
            }
            AddonContent::Objects(objects_in(name, manifest, found)?)
        }
        (None, Some(chart)) => AddonContent::Chart(Chart {
            source: chart_source(chart, found)?,
            namespace: entry.text_at("namespace").unwrap_or("default").into(),
            values: entry.get("values").map_or(json!({}), Node::to_json),
        }),
        // A misspelt key has been reported.
        (None, None) if entry.entries().iter().any(|entry| entry.node.is_null()) => return None,
        (None, None) => {
            let fix = match catalog::named(name) {
                Some(addon) => format!("add one, or have keelson install the built-in add-on with `{}`", addon.path()),
                None => "add a file of manifests, or a chart".into(),
            };
            found.error(&entry.origin, format!("the add-on `{name}` has no `manifest` and no `chart`"), fix);
            return None;
        }
    };
    Some(Addon { name: name.into(), content, origin: entry.origin.clone() })
}

fn objects_in(name: &str, manifest: &Node, found: &mut Diagnostics) -> Option<Vec<serde_json::Value>> {
    manifest.text()?;
    let documents = yaml::embedded(manifest).map_err(|errors| found.extend(errors)).ok()?;
    if documents.is_empty() {
        found.error(&manifest.origin, format!("the add-on `{name}` holds no manifest"), "fill or remove it");
        return None;
    }
    Some(objects::in_manifests(&documents, found))
}

fn chart_source(chart: &Node, found: &mut Diagnostics) -> Option<ChartSource> {
    if chart.is_null() || chart.entries().iter().any(|entry| entry.node.is_null()) {
        return None;
    }
    match ["archive", "repository", "name", "version"].map(|key| chart.string_at(key)) {
        [Some(archive), None, None, None] => {
            let fix = "name the chart's folder or package in `path`";
            let report = |error| found.error(chart.origin_of("archive"), format!("this is no chart: {error:#}"), fix);
            charts::unpack(&archive).map_err(report).ok()
        }
        [None, Some(repository), Some(name), Some(version)] => {
            Some(ChartSource { name, version, place: ChartPlace::Repository(repository.trim_end_matches('/').into()) })
        }
        _ => {
            let message = "a chart has a `repository`, a `name` and a `version`, or only a `path`";
            found.error(&chart.origin, message, "write one of the two");
            None
        }
    }
}

fn overrides(addon: &BuiltIn, entry: &Node, found: &mut Diagnostics) -> Overrides {
    let (chart, has_chart) = (entry.get("chart"), matches!(addon.source, Source::Chart { .. }));
    if !has_chart && chart.is_none() {
        let message = format!("the built-in add-on `{}` is made of keelson's own manifests", addon.name);
        let fix = format!("use the fields of `{}`, or give a `chart` in its place", addon.path());
        found.error(&entry.origin, message, fix);
    }
    let version = chart.filter(|chart| has_chart && chart.entries().len() == 1).and_then(|it| it.string_at("version"));
    Overrides {
        chart: chart.filter(|_| version.is_none()).and_then(|chart| chart_source(chart, found)),
        version,
        namespace: entry.string_at("namespace"),
        values: entry.get("values").map(Node::to_json),
    }
}

fn check_needs(spec: &Node, addon: &BuiltIn, found: &mut Diagnostics) {
    for needed in addon.needs.iter().filter_map(|name| catalog::named(name)).filter(|it| !it.is_on_in(spec)) {
        let (path, needed) = (addon.path(), needed.path());
        let fix = format!("set `{needed}.enabled: true`, with `managed: false` if you install it");
        found.error(spec.origin_of(&path), format!("`{path}` needs `{needed}`"), fix);
    }
}

/// The first of the user's add-ons that has one of these names, or a chart, workload or image with one.
fn own_copy<'a>(custom: &'a [Addon], marks: &[&str]) -> Option<&'a Addon> {
    let is_marked = |object: &serde_json::Value| {
        let images =
            items(&object["spec"]["template"]["spec"]["containers"]).iter().filter_map(|it| it["image"].as_str());
        let programs = images.filter_map(|image| image.rsplit('/').next()?.split([':', '@']).next());
        programs.chain(object["metadata"]["name"].as_str()).any(|name| marks.contains(&name))
    };
    custom.iter().find(|addon| match &addon.content {
        AddonContent::Chart(chart) => marks.contains(&&*addon.name) || marks.contains(&&*chart.source.name),
        AddonContent::Objects(objects) => {
            objects.iter().filter(|object| is_workload(object)).any(|it| marks.contains(&&*addon.name) || is_marked(it))
        }
    })
}

/// A plugin runs on every node, or brings an operator that does so for it.
fn is_workload(object: &serde_json::Value) -> bool {
    object["kind"] == "DaemonSet" || object["kind"] == "Deployment"
}

fn report_absent(spec: &Node, addon: &BuiltIn, found: &mut Diagnostics) {
    if managed(spec, addon).is_none() {
        let message =
            format!("keelson 0.1 left `{}` to you, and no add-on brings it, so it stays yours", addon.field.name);
        found.note(spec.origin_of(&addon.path()), format!("{message}; `managed: true` has keelson install it"));
    }
}

/// For a plugin that is not built in.
fn check_other_plugin(spec: &Node, custom: &[Addon], findings: &mut Findings) {
    let Some(plugin) = spec.entries_at("networking").first().filter(|plugin| plugin.node.is_map()) else { return };
    let (name, origin) = (plugin.key.as_str(), &plugin.node.origin);
    let may_be_plugin = custom.iter().any(|addon| match &addon.content {
        AddonContent::Objects(objects) => objects.iter().any(is_workload),
        AddonContent::Chart(_) => true,
    });
    if name == "cni" && !may_be_plugin {
        let message = "`cni` installs no pod network: nodes are not Ready until you apply one or list it in `addons`";
        findings.found.note(origin, message);
    }
    let Some((_, marks)) = FOREIGN_PLUGINS.iter().find(|(plugin, _)| *plugin == name) else { return };
    if own_copy(custom, marks).is_some() || plugin.node.get("managed").is_some() {
        return;
    }
    let instead = format!(
        "keelson opens its ports but does not install it: save its manifests beside the spec and add \
         `addons: [{{manifest: {name}.yaml}}]`"
    );
    if may_be_plugin {
        findings.found.warning(origin, format!("no add-on looks like `{name}`"), instead);
    } else {
        findings.unsupported(origin, &format!("`{name}` without its manifests"), &instead);
    }
}
