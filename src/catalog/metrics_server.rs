//! metrics-server.

use serde_json::{Value, json};

use super::descriptor::{BuiltIn, ENABLED, Source};
use super::{Context, cert_manager};
use crate::objects::put;
use crate::schema::prelude::*;

pub const ADDON: BuiltIn = BuiltIn {
    name: "metrics-server",
    field: field("metricsServer", Object(&[FIELDS]), "The metrics that `kubectl top` and autoscalers read.").optional(),
    source: Source::Chart {
        repository: "https://kubernetes-sigs.github.io/metrics-server",
        name: "metrics-server",
        version: |_| "3.13.1".into(),
    },
    values,
    ..BuiltIn::PLAIN
};

const FIELDS: &[Field] = &[
    ENABLED,
    field("image", Formatted(&IMAGE), "In place of the chart's image."),
    field("insecure", Bool, "Skips the check of the kubelets' certificates. Default: false."),
];

/// It checks the kubelets against the authority of its service account, which is the one that signs them.
fn values(context: &Context) -> Value {
    let mut values = json!({"replicas": 2, "podDisruptionBudget": {"enabled": true, "maxUnavailable": 1}});
    context.put_image(&mut values);
    if context.settings.is_true("insecure") {
        values["args"] = json!(["--kubelet-insecure-tls"]);
    } else if cert_manager::is_available(context) {
        values["tls"] = json!({"type": "cert-manager", "clusterDomain": context.cluster.network.dns_domain});
        put(&mut values, "apiService.insecureSkipTLSVerify", false);
    }
    values
}
