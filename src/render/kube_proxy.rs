//! kube-proxy's configuration for each node, and its command line.

use itertools::Itertools;
use serde_json::{Value, json};

use super::components::metrics_host;
use super::flags::{self, Flags};
use super::template::Document;
use crate::diagnostics::Diagnostics;
use crate::layout;
use crate::model::{Cluster, FlagChange, FlagEdit, NetworkPlugin};
use crate::placeholder::NODE_ADDRESS;

/// With a configuration file, kube-proxy ignores every flag but these.
const HEEDED_FLAGS: [&str; 4] = ["log-flush-frequency", "logging-format", "v", "vmodule"];

#[derive(Clone, Copy)]
enum Kind {
    Text,
    /// A number or a boolean.
    Scalar,
}

/// Flags that become a field of the configuration.
const FIELDS: [(&str, &str, Kind); 13] = [
    ("bind-address", "bindAddress", Kind::Text),
    ("cluster-cidr", "clusterCIDR", Kind::Text),
    ("conntrack-max-per-core", "conntrack.maxPerCore", Kind::Scalar),
    ("conntrack-min", "conntrack.min", Kind::Scalar),
    ("healthz-bind-address", "healthzBindAddress", Kind::Text),
    ("iptables-min-sync-period", "iptables.minSyncPeriod", Kind::Text),
    ("iptables-sync-period", "iptables.syncPeriod", Kind::Text),
    ("ipvs-scheduler", "ipvs.scheduler", Kind::Text),
    ("ipvs-strict-arp", "ipvs.strictARP", Kind::Scalar),
    ("metrics-bind-address", "metricsBindAddress", Kind::Text),
    ("oom-score-adj", "oomScoreAdj", Kind::Scalar),
    ("profiling", "enableProfiling", Kind::Scalar),
    ("proxy-mode", "mode", Kind::Text),
];

/// For the DaemonSet.
pub fn command(cluster: &Cluster) -> Vec<String> {
    let mut flags = Flags::new([("config", layout::KUBE_PROXY_CONFIG)]);
    flags.edit(cluster.kube_proxy.extra_args.iter().filter(|edit| is_heeded(edit)));
    std::iter::once("kube-proxy".into()).chain(flags.arguments()).collect()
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
    if cluster.network.plugin != NetworkPlugin::AmazonVpc {
        body["clusterCIDR"] = cluster.network.pods.iter().join(",").into();
    }
    // A configuration copied from a running cluster spells each default as an empty string.
    let mut overlay = cluster.kube_proxy.config.clone();
    overlay.values.retain(|_, value| value != "");
    json_patch::merge(&mut body, &overlay.values.into());

    let mut origins = overlay.origins;
    for edit in cluster.kube_proxy.extra_args.iter().filter(|edit| !is_heeded(edit)) {
        match as_field(edit) {
            Some((field, change)) => {
                json_patch::merge(&mut body, &change);
                origins.insert(field.into(), edit.origin.clone());
            }
            None => found.error(
                &edit.origin,
                format!("kube-proxy would ignore this --{}, because it has a configuration file", edit.name),
                "set the matching KubeProxyConfiguration field in kubeProxy.config",
            ),
        }
    }
    let name_slot = (body["hostnameOverride"] == "").then(|| "/hostnameOverride".into());
    Document { name_slot, origins, ..Document::new(layout::KUBE_PROXY_CONFIG, body) }
}

fn is_heeded(edit: &FlagEdit) -> bool {
    HEEDED_FLAGS.contains(&&*flags::canonical(&edit.name))
}

/// The top-level field that the flag stands for, and a merge patch that sets it.
fn as_field(edit: &FlagEdit) -> Option<(&'static str, Value)> {
    let (_, path, kind) = FIELDS.into_iter().find(|(flag, ..)| *flag == flags::canonical(&edit.name))?;
    let value = match (&edit.change, kind) {
        (FlagChange::Set(text), Kind::Text) => json!(text),
        (FlagChange::Set(text), Kind::Scalar) => serde_json::from_str(text).ok()?,
        (FlagChange::Remove, _) => Value::Null,
        (FlagChange::Append(_), _) => return None,
    };
    Some((path.split('.').next()?, path.rsplit('.').fold(value, |inner, key| json!({key: inner}))))
}
