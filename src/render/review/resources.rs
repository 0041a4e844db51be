//! Amounts of memory and CPU whose unit is wrong or missing.

use serde_json::Value;

use super::verdicts::Verdicts;
use crate::diagnostics::{Origin, Severity};
use crate::model::{Cluster, Resources};
use crate::objects::items;
use crate::quantity;
use crate::render::check::Program;
use crate::render::template::NodeTemplate;
use crate::yaml::Node;

/// runc itself needs more than this to start a container.
const LEAST_MEMORY_LIMIT: f64 = (6 << 20) as f64;
/// Far more cores than any of the cluster's own programs can use.
pub const TOO_MANY_CORES: f64 = 100.0;

pub fn check_pod(program: &Program, template: &NodeTemplate, verdicts: &Verdicts) {
    let origins = template.origins_of(&program.path);
    for container in items(&program.document["spec"]["containers"]) {
        for (resource, side) in itertools::iproduct!(["cpu", "memory"], ["requests", "limits"]) {
            let Value::String(amount) = &container["resources"][side][resource] else { continue };
            let origin = origins.get(&format!("{side}.{resource}")).or(origins.get(""));
            check(program.title(), (resource, side), amount, origin.unwrap_or(&verdicts.cluster.origin), verdicts);
        }
    }
}

pub fn check_addons(cluster: &Cluster, verdicts: &Verdicts) {
    let Resources { requests, limits, origins } = &cluster.kube_proxy.resources;
    for (side, amounts) in [("requests", requests), ("limits", limits)] {
        for (resource, amount) in amounts {
            let origin = origins.get(&format!("{side}.{resource}")).unwrap_or(&cluster.origin);
            check("kube-proxy", (resource, side), amount, origin, verdicts);
        }
    }
    for addon in cluster.addons.settings.entries() {
        check_settings(&format!("`{}`", addon.key), &addon.node, verdicts);
    }
}

fn check_settings(owner: &str, settings: &Node, verdicts: &Verdicts) {
    for (resource, (side, short)) in
        itertools::iproduct!(["cpu", "memory"], [("requests", "Request"), ("limits", "Limit")])
    {
        let given = [format!("{resource}{short}"), format!("{side}.{resource}")];
        for node in given.iter().filter_map(|path| settings.get(path)) {
            check(owner, (resource, side), node.text().unwrap_or_default(), &node.origin, verdicts);
        }
    }
    for inner in settings.entries().iter().filter(|entry| entry.node.is_map()) {
        check_settings(owner, &inner.node, verdicts);
    }
}

fn check(owner: &str, (resource, side): (&str, &str), text: &str, origin: &Origin, verdicts: &Verdicts) {
    let Some(amount) = quantity::parse(text).filter(|amount| *amount > 0.0) else { return };
    let (is_limit, digits) = (side == "limits", text.trim_end_matches(char::is_alphabetic));
    let (name, verb) = if is_limit { ("Limit", "is limited to") } else { ("Request", "requests") };
    let (severity, meaning, fix) = match resource {
        "memory" if amount < LEAST_MEMORY_LIMIT && (is_limit || text.ends_with('m')) => {
            let fix =
                format!("write a unit such as {digits}Mi or {digits}Gi; `m` is a thousandth, and no unit is bytes");
            (Severity::Error, format!("{amount} bytes"), fix)
        }
        "cpu" if amount >= TOO_MANY_CORES => {
            let severity = if is_limit { Severity::Warning } else { Severity::Error };
            (severity, format!("{amount} cores"), format!("write {digits}m for thousandths of a core"))
        }
        _ => return,
    };
    let message = format!("{owner} {verb} `{text}` of {resource}, which is {meaning}");
    verdicts.add(severity, &format!("{resource}{name}"), origin, message, &fix);
}
