//! kube-proxy's configuration for each node, and its DaemonSet's command line and probe.

use std::net::IpAddr;

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::Document;
use super::flags::{self, Flags};
use super::listener::{Host, metrics_host};
use crate::diagnostics::{Diagnostics, Origins};
use crate::layout;
use crate::model::{Cluster, FlagChange, FlagEdit};
use crate::placeholder::NODE_ADDRESS;

const HEALTH_PORT: u16 = 10256;

/// With a configuration file, kube-proxy ignores every flag but these.
const HONOURED_FLAGS: [&str; 4] = ["log-flush-frequency", "logging-format", "v", "vmodule"];

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Number,
    Switch,
}

/// Flags that become a field of the configuration.
const FIELDS: [(&str, &str, Kind); 13] = [
    ("bind-address", "bindAddress", Kind::Text),
    ("cluster-cidr", "clusterCIDR", Kind::Text),
    ("conntrack-max-per-core", "conntrack.maxPerCore", Kind::Number),
    ("conntrack-min", "conntrack.min", Kind::Number),
    ("healthz-bind-address", "healthzBindAddress", Kind::Text),
    ("iptables-min-sync-period", "iptables.minSyncPeriod", Kind::Text),
    ("iptables-sync-period", "iptables.syncPeriod", Kind::Text),
    ("ipvs-scheduler", "ipvs.scheduler", Kind::Text),
    ("ipvs-strict-arp", "ipvs.strictARP", Kind::Switch),
    ("metrics-bind-address", "metricsBindAddress", Kind::Text),
    ("oom-score-adj", "oomScoreAdj", Kind::Number),
    ("profiling", "enableProfiling", Kind::Switch),
    ("proxy-mode", "mode", Kind::Text),
];

pub fn command(cluster: &Cluster) -> Vec<String> {
    std::iter::once("kube-proxy".into()).chain(edited(cluster).arguments()).collect()
}

/// Each name with its value, and where they were written.
pub fn flags(cluster: &Cluster) -> (Vec<(String, String)>, Origins) {
    let edited = edited(cluster);
    let pair = |argument: String| flags::split(&argument).map(|(name, value)| (name, value.unwrap_or_default().into()));
    (edited.arguments().filter_map(pair).collect(), edited.origins)
}

fn edited(cluster: &Cluster) -> Flags {
    let mut flags = Flags::new([("config", layout::KUBE_PROXY_CONFIG)]);
    flags.edit(cluster.kube_proxy.extra_args.iter().filter(|edit| is_honoured(edit)));
    flags
}

/// The probe's `httpGet`. Without a host, it goes to the node's address.
pub fn health_check(cluster: &Cluster) -> Value {
    // Each group's own rendering reports the faults.
    let body = configuration(cluster, &mut Diagnostics::new()).body;
    let bound = body["healthzBindAddress"].as_str().unwrap_or_default();
    let (host, port) = match bound.rsplit_once(':') {
        Some((host, port)) if bound.parse::<IpAddr>().is_err() => (host.trim_matches(['[', ']']), port.parse().ok()),
        _ => (bound, None),
    };
    let mut check = json!({"path": "/livez", "port": port.unwrap_or(HEALTH_PORT)});
    if let Some(host) = Host::parse(host).filter(|host| host.is_loopback()) {
        check["host"] = host.to_string().into();
    }
    check
}

pub fn configuration(cluster: &Cluster, found: &mut Diagnostics) -> Document {
    let mut body = json!({
        "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
        "kind": "KubeProxyConfiguration",
        "bindAddress": NODE_ADDRESS,
        "clientConnection": {"kubeconfig": layout::KUBE_PROXY_KUBECONFIG},
        "hostnameOverride": "",
        "metricsBindAddress": format!("{}:{}", metrics_host(cluster), layout::KUBE_PROXY_METRICS_PORT),
        "mode": "iptables",
    });
    if !cluster.network.pods_in_vpc {
        body["clusterCIDR"] = cluster.network.pods.iter().join(",").into();
    }
    // A configuration copied from a running cluster spells each default as an empty string.
    let mut overlay = cluster.kube_proxy.config.clone();
    overlay.values.retain(|_, value| value != "");
    json_patch::merge(&mut body, &overlay.values.into());

    let mut origins = overlay.origins;
    for edit in cluster.kube_proxy.extra_args.iter().filter(|edit| !is_honoured(edit)) {
        match as_field(edit) {
            Ok((field, change)) => {
                json_patch::merge(&mut body, &change);
                origins.insert(field.into(), edit.origin.clone());
            }
            Err(errors) => found.extend(errors),
        }
    }
    let name_slot = (body["hostnameOverride"] == "").then(|| "/hostnameOverride".into());
    Document { name_slot, origins, ..Document::new(layout::KUBE_PROXY_CONFIG, body) }
}

fn is_honoured(edit: &FlagEdit) -> bool {
    HONOURED_FLAGS.iter().any(|flag| edit.is_of(flag))
}

/// The top-level field that the flag stands for, and a merge patch that sets it.
fn as_field(edit: &FlagEdit) -> Result<(&'static str, Value), Diagnostics> {
    let name = &edit.name;
    let ignored = || {
        let message = format!("kube-proxy would ignore this --{name}, because it has a configuration file");
        Diagnostics::from_error(
            &edit.origin,
            message,
            "set the matching KubeProxyConfiguration field in kubeProxy.config",
        )
    };
    let invalid = |text: &str, fix: &str| {
        Diagnostics::from_error(&edit.origin, format!("kube-proxy's --{name} cannot be `{text}`"), fix)
    };
    let (_, path, kind) = FIELDS.into_iter().find(|(flag, ..)| edit.is_of(flag)).ok_or_else(ignored)?;
    let value = match (&edit.change, kind) {
        (FlagChange::Set(text), Kind::Text) => json!(text),
        (FlagChange::Set(text), Kind::Number) => {
            text.parse::<i32>().map_err(|_| invalid(text, "write a whole number"))?.into()
        }
        (FlagChange::Set(text), Kind::Switch) => {
            flags::boolean(text).ok_or_else(|| invalid(text, "write true or false"))?.into()
        }
        (FlagChange::Remove, _) => Value::Null,
        (FlagChange::Append(_), _) => return Err(ignored()),
    };
    let field = path.split_once('.').map_or(path, |(field, _)| field);
    Ok((field, path.rsplit('.').fold(value, |inner, key| json!({key: inner}))))
}
