//! ExternalDNS.

use serde_json::{Value, json};

use super::descriptor::{BuiltIn, Source};
use super::{Context, Policy};
use crate::diagnostics::Diagnostics;
use crate::model::Cluster;
use crate::schema::prelude::*;
use crate::yaml::Node;

pub const ADDON: BuiltIn = BuiltIn {
    name: "external-dns",
    field: field("externalDns", Object(&[FIELDS]), "Route 53 records for Services and Ingresses.").aws().optional(),
    is_on: |settings| settings.is_some_and(|it| !it.is_true("disable") && it.text_at("provider") != Some("none")),
    source: Source::Chart {
        repository: "https://kubernetes-sigs.github.io/external-dns",
        name: "external-dns",
        version: |_| "1.21.1".into(),
    },
    values,
    prepare,
    account: "external-dns",
    rights,
    ..BuiltIn::PLAIN
};

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    field("provider", Choice(&["external-dns", "dns-controller", "none"]), "ExternalDNS also reads dns-controller's annotations, and so takes its place."),
    field("disable", Bool, "Means `provider: none`."),
    field("watchIngress", Bool, "Default: true."),
    value("watchNamespace", Formatted(&DNS_LABEL), "extraArgs.namespace"),
    value("priorityClassName", Formatted(&DNS_NAME), "priorityClassName"),
];

/// The id or the domain of `dnsZone`. Without one, only names under the cluster's own.
fn scope<'a>(context: &Context<'a>) -> &'a str {
    let zone = context.cluster.aws().and_then(|aws| aws.api.dns_zone.as_deref());
    zone.unwrap_or(&context.cluster.name).trim_start_matches("/hostedzone/").trim_end_matches('.')
}

fn is_zone_id(scope: &str) -> bool {
    scope.starts_with('Z') && !scope.contains('.')
}

fn values(context: &Context) -> Value {
    let mut sources = vec!["service", "pod"];
    sources.extend((context.settings.bool_at("watchIngress") != Some(false)).then_some("ingress"));
    let mut values = json!({
        "sources": sources,
        "policy": "sync",
        "triggerLoopOnEvent": true,
        "txtOwnerId": context.identity.id,
        "env": [{"name": "AWS_REGION", "value": context.region()}],
        "extraArgs": {"compatibility": "kops-dns-controller"},
    });
    match scope(context) {
        id if is_zone_id(id) => values["extraArgs"]["zone-id-filter"] = id.into(),
        domain => {
            values["domainFilters"] = json!([domain]);
            values["extraArgs"]["aws-zone-match-parent"] = true.into();
        }
    }
    values
}

fn prepare(spec: &Node, _: &mut Cluster, found: &mut Diagnostics) {
    if spec.text_at("externalDns.provider") != Some("external-dns") {
        found.note(spec.origin_of("externalDns.provider"), "ExternalDNS takes the place of kops's dns-controller");
    }
}

fn rights(context: &Context, policy: &mut Policy) {
    let scope = scope(context);
    let zones = [policy.route53(&format!("hostedzone/{}", if is_zone_id(scope) { scope } else { "*" }))];
    let names = [scope.to_lowercase(), format!("*.{}", scope.to_lowercase())];
    let within = json!({"ForAllValues:StringLike": {"route53:ChangeResourceRecordSetsNormalizedRecordNames": names}});
    policy.allow("route53", "ChangeResourceRecordSets", &zones, Some(within).filter(|_| !is_zone_id(scope)));
    policy.allow("route53", "ListResourceRecordSets ListTagsForResources", &zones, None);
    policy.allow_everywhere("route53", "ListHostedZones");
}
