//! cert-manager.

use itertools::Itertools;
use serde_json::{Value, json};

use super::descriptor::{BuiltIn, ENABLED, Source};
use super::{Context, Policy};
use crate::schema::prelude::*;

pub const ADDON: BuiltIn = BuiltIn {
    name: "cert-manager",
    order: 60,
    field: field("certManager", Object(&[FIELDS]), "Issues certificates in the cluster.").optional(),
    source: Source::Chart {
        repository: "https://charts.jetstack.io",
        name: "cert-manager",
        version: |context| if context.version.at_least(1, 33) { "v1.21.1" } else { "v1.19.6" }.into(),
    },
    values,
    account: "cert-manager",
    rights,
    ..BuiltIn::PLAIN
};

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    ENABLED,
    field("managed", Bool, "`false` says that you install it, for the add-ons that need it."),
    field("image", Formatted(&IMAGE), "In place of the controller's image."),
    field("defaultIssuer", Formatted(&DNS_NAME), "The ClusterIssuer for Ingresses that name none."),
    field("nameservers", List(&Formatted(&ADDRESS)), "The controller's name servers."),
    field("hostedZoneIDs", List(&Formatted(&HOSTED_ZONE)), "The zones in which it may answer DNS-01 challenges.").aws(),
    field("featureGates", GATES, "The controller's."),
];

pub fn is_available(context: &Context) -> bool {
    ADDON.is_on_in(&context.cluster.addons.settings)
}

fn values(context: &Context) -> Value {
    let settings = context.settings;
    let gates = settings.string_map_at("featureGates");
    let mut values = json!({
        "crds": {"enabled": true},
        // `validate` waits for its Deployments.
        "startupapicheck": {"enabled": false},
        "featureGates": gates.iter().map(|(gate, is_on)| format!("{gate}={is_on}")).join(","),
    });
    context.put_image(&mut values);
    if let Some(issuer) = settings.text_at("defaultIssuer") {
        values["ingressShim"] = json!({"defaultIssuerName": issuer, "defaultIssuerKind": "ClusterIssuer"});
    }
    if !settings.items_at("nameservers").is_empty() {
        values["podDnsPolicy"] = "None".into();
        values["podDnsConfig"] = json!({"nameservers": context.json_at("nameservers")});
    }
    values
}

fn rights(context: &Context, policy: &mut Policy) {
    let zones = context.settings.texts_at("hostedZoneIDs");
    let zones = zones.map(|id| policy.route53(&format!("hostedzone/{id}"))).collect_vec();
    if !zones.is_empty() {
        policy.allow("route53", "ChangeResourceRecordSets ListResourceRecordSets", &zones, None);
        policy.allow("route53", "GetChange", &[policy.route53("change/*")], None);
        policy.allow_everywhere("route53", "ListHostedZonesByName");
    }
}
