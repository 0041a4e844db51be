//! Flannel.

use serde_json::{Value, json};

use super::Context;
use super::descriptor::{BuiltIn, IN_VALUES, MANAGED_PLUGIN, PodNetwork, Source};
use crate::model::NetworkPlugin;
use crate::schema::prelude::*;

pub const ADDON: BuiltIn = BuiltIn {
    name: "flannel",
    field: field("flannel", Object(&[FIELDS]), "Flannel.").others(IN_VALUES),
    source: Source::Chart {
        repository: "https://flannel-io.github.io/flannel",
        name: "flannel",
        version: |_| "v0.28.9".into(),
    },
    values,
    pod_network: Some(PodNetwork {
        plugin: NetworkPlugin::Flannel,
        marks: &["flannel", "kube-flannel", "kube-flannel-ds"],
        pods_in_vpc: |_| false,
        protocols: |_| &[],
    }),
    ..BuiltIn::PLUGIN
};

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    MANAGED_PLUGIN,
    only("backend", &["vxlan"], "the udp backend needs a privileged pod, which the chart does not make"),
    field("iptablesResyncSeconds", COUNT, "How often it checks its rules. Default: 5."),
    no_effect("disableTxChecksumOffloading", "it was for kernels that no supported image has"),
];

fn values(context: &Context) -> Value {
    let range = |is_v6: bool| {
        let mut ranges = context.cluster.network.pods.iter();
        ranges.find(|range| range.addr().is_ipv6() == is_v6).map(ToString::to_string).unwrap_or_default()
    };
    let resync = format!("--iptables-resync={}", context.text_or("iptablesResyncSeconds", "5"));
    json!({
        "podCidr": range(false),
        "podCidrv6": range(true),
        "flannel": {"args": ["--ip-masq", "--kube-subnet-mgr", resync]},
    })
}
