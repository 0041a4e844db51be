//! The API server's flags.

use itertools::Itertools;

use super::rules::Rule::{Gated, Is, Named, OneOf, Within, ZeroOrWithin};
use super::rules::{HTTPS, NOT_NEGATIVE, POSITIVE, Rules};
use super::settings::Setting;
use super::{election, gates, go, ranges, serving};
use crate::model::Cluster;
use crate::render::flags::boolean;

const PLUGIN: super::rules::Rule = Named("admission plugin", "admission plugins");
const PEER: super::rules::Rule = Gated("UnknownVersionInteroperabilityProxy");

const RULES: &Rules = &[
    ("authorization-mode", OneOf(&["AlwaysAllow", "AlwaysDeny", "ABAC", "Webhook", "RBAC", "Node"])),
    ("disable-admission-plugins", PLUGIN),
    ("enable-admission-plugins", PLUGIN),
    ("etcd-servers-overrides", Is(is_override, "GROUP/RESOURCE#URL;URL")),
    ("kubernetes-service-node-port", Within(0.0, 65535.0)),
    ("oidc-issuer-url", HTTPS),
    ("peer-advertise-ip", PEER),
    ("peer-advertise-port", PEER),
    ("peer-ca-file", PEER),
    ("service-account-jwks-uri", HTTPS),
    ("service-account-max-token-expiration", ZeroOrWithin(3600.0, 4_294_967_296.0)),
    ("storage-backend", OneOf(&["etcd3"])),
    ("storage-initialization-timeout", NOT_NEGATIVE),
    ("storage-media-type", OneOf(&["application/json", "application/yaml", "application/vnd.kubernetes.protobuf"])),
    (
        "watch-cache-sizes",
        Is(|text| text.split_once('#').is_some_and(|(_, size)| size.parse::<u32>().is_ok()), "RESOURCE#SIZE"),
    ),
];

/// 1.30 has these rules too, and does not apply them.
const SINCE_1_31: &Rules = &[
    (
        "cors-allowed-origins",
        Is(is_origin_pattern, "a regular expression pinned to a host, such as //example\\.com(:|$)"),
    ),
    ("goaway-chance", Within(0.0, 0.02)),
    ("livez-grace-period", NOT_NEGATIVE),
    ("max-mutating-requests-inflight", NOT_NEGATIVE),
    ("max-requests-inflight", NOT_NEGATIVE),
    ("min-request-timeout", NOT_NEGATIVE),
    ("request-timeout", NOT_NEGATIVE),
    ("shutdown-delay-duration", NOT_NEGATIVE),
    ("shutdown-watch-termination-grace-period", NOT_NEGATIVE),
    ("strict-transport-security-directives", Is(is_hsts_directive, "max-age=SECONDS, includeSubDomains or preload")),
];

const AUDIT_LOG: &Rules = &[
    ("audit-log-format", OneOf(&["json", "legacy"])),
    ("audit-log-maxage", NOT_NEGATIVE),
    ("audit-log-maxbackup", NOT_NEGATIVE),
    ("audit-log-maxsize", NOT_NEGATIVE),
];

const SIGNING_ALGORITHMS: &[&str] = &["RS256", "RS384", "RS512", "ES256", "ES384", "ES512", "PS256", "PS384", "PS512"];

fn is_origin_pattern(text: &str) -> bool {
    ["^", "//"].iter().any(|start| text.contains(start)) && text.contains(['$', ':'])
}

fn is_override(text: &str) -> bool {
    text.split_once('#').is_some_and(|(resource, servers)| resource.matches('/').count() == 1 && !servers.contains('#'))
}

fn is_hsts_directive(text: &str) -> bool {
    ["includeSubDomains", "preload"].contains(&text) || text.starts_with("max-age=")
}

pub fn check(cluster: &Cluster, flags: &Setting) {
    serving::check_flags(flags);
    flags.hold_to(RULES);
    if flags.all.release.minor >= 31 {
        flags.hold_to(SINCE_1_31);
    }
    ranges::check_flag(&flags.get("service-cluster-ip-range"), &cluster.network.services, "serviceClusterIPRange");
    check_admission(flags);
    check_authorization(flags);
    check_audit(flags);
    check_api_versions(&flags.get("runtime-config"));
    for (flag, needed) in [
        ("oidc-issuer-url", "oidc-client-id"),
        ("oidc-client-id", "oidc-issuer-url"),
        ("encryption-provider-config-automatic-reload", "encryption-provider-config"),
        ("emulation-forward-compatible", "emulated-version"),
        ("runtime-config-emulation-forward-compatible", "emulated-version"),
    ] {
        flags.get(flag).needs(&flags.get(needed));
    }
    flags.get("service-account-signing-endpoint").excludes(&flags.get("service-account-signing-key-file"));
    let oidc = flags.members().into_iter().find(|flag| flag.key.starts_with("oidc-")).map(|flag| flags.get(flag.key));
    if let Some(flag) = oidc {
        if flags.get("authentication-config").is_set() {
            let fix = "describe the issuer under `jwt` in that file";
            flag.refuse("and --authentication-config exclude each other", fix);
        } else if flags.get("oidc-issuer-url").is_set() {
            flags.hold_to(&[("oidc-signing-algs", OneOf(SIGNING_ALGORITHMS))]);
        } else if !flags.get("oidc-client-id").is_set() {
            flag.refuse("is not enough alone", "set --oidc-issuer-url and --oidc-client-id too");
        }
    }
    if flags.get("authentication-token-webhook-config-file").is_set() {
        flags.hold_to(&[("authentication-token-webhook-version", OneOf(&["v1", "v1beta1"]))]);
    }
    let limits = ["max-requests-inflight", "max-mutating-requests-inflight"].map(|name| flags.get(name));
    if limits.iter().all(|limit| limit.amount() == Some(0.0))
        && *flags.get("enable-priority-and-fairness").value != false
    {
        limits[0].refuse("and --max-mutating-requests-inflight leave room for no request", "raise one of them");
    }
    let (first, last) = go::ports(flags.get("service-node-port-range").text()).unwrap_or((30000, 32767));
    flags.hold_to(&[("kubernetes-service-node-port", ZeroOrWithin(first.into(), last.into()))]);
    if flags.get("etcd-servers").value.is_null() {
        flags.get("etcd-servers").refuse("is missing", "leave it as keelson sets it");
    }
    for needed in ["service-account-issuer", "service-account-key-file"].map(|name| flags.get(name)) {
        if !needed.is_set() && !flags.get("service-account-signing-endpoint").is_set() {
            needed.refuse("is missing", "leave it as keelson sets it");
        }
    }
    if gates::is_on(flags, "CoordinatedLeaderElection") {
        let periods = ["lease-duration", "renew-deadline", "retry-period"];
        election::check_periods(periods.map(|period| flags.get(&format!("coordinated-leadership-{period}"))));
    }
}

fn check_admission(flags: &Setting) {
    let (enabled, disabled) = (flags.get("enable-admission-plugins"), flags.get("disable-admission-plugins"));
    let ordered = flags.get("admission-control");
    if ordered.is_set() && (enabled.is_set() || disabled.is_set()) {
        let fix = "use --enable-admission-plugins and --disable-admission-plugins alone";
        ordered.refuse("and the flags that replace it exclude each other", fix);
    }
    for plugin in disabled.members().iter().filter(|plugin| enabled.lists(plugin.text())) {
        plugin.refuse(format_args!("has {}, and so does {}", plugin.shown(), enabled.label()), "remove it from one");
    }
    for plugin in enabled.members().iter().filter(|it| ["EventRateLimit", "ImagePolicyWebhook"].contains(&it.text())) {
        if !flags.get("admission-control-config-file").is_set() {
            let cause = format_args!("has {}, which needs a configuration", plugin.shown());
            plugin.refuse(cause, "give it one in --admission-control-config-file");
        }
    }
}

fn check_authorization(flags: &Setting) {
    let modes = flags.get("authorization-mode");
    for name in ["authorization-mode", "authorization-webhook-config-file", "authorization-webhook-version"] {
        flags.get(name).excludes(&flags.get("authorization-config"));
    }
    for (mode, file) in [("Webhook", "authorization-webhook-config-file"), ("ABAC", "authorization-policy-file")] {
        match (modes.lists(mode), flags.get(file).is_set()) {
            (true, false) => modes.refuse(format_args!("has {mode}, which needs a file"), &format!("set --{file} too")),
            (false, true) if !flags.get("authorization-config").is_set() => {
                flags.get(file).refuse(format_args!("needs the mode {mode}"), "append it to --authorization-mode");
            }
            _ => {}
        }
    }
    for mode in modes.members().iter().duplicates_by(|mode| mode.text()) {
        mode.refuse(format_args!("has {} twice", mode.shown()), "list it once");
    }
    if modes.lists("Webhook") {
        flags.hold_to(&[("authorization-webhook-version", OneOf(&["v1", "v1beta1"]))]);
    }
}

/// A backend's settings count only once it is switched on.
fn check_audit(flags: &Setting) {
    if flags.get("audit-log-path").is_set() {
        flags.hold_to(AUDIT_LOG);
    }
    for (backend, switch, usual_mode) in [("log", "path", "blocking"), ("webhook", "config-file", "batch")] {
        let flag = |name: &str| flags.get(&format!("audit-{backend}-{name}"));
        if !flag(switch).is_set() {
            continue;
        }
        flag("mode").hold_to(&[("", OneOf(&["batch", "blocking", "blocking-strict"]))]);
        flag("version").hold_to(&[("", OneOf(&["audit.k8s.io/v1"]))]);
        flag("truncate-max-event-size").hold_to(&[("", POSITIVE)]);
        if flag("mode").value.as_str().unwrap_or(usual_mode) == "batch" {
            ["batch-buffer-size", "batch-max-size"].iter().for_each(|name| flag(name).hold_to(&[("", POSITIVE)]));
        }
    }
}

fn check_api_versions(config: &Setting) {
    for entry in config.members() {
        let is_class = ["api/all", "api/ga", "api/beta", "api/alpha"].contains(&entry.key);
        let is_switch =
            if is_class { ["true", "false"].contains(&entry.text()) } else { boolean(entry.text()).is_some() };
        if !is_switch && (is_class || entry.is_set()) {
            entry.refuse(format_args!("cannot set `{}` to {}", entry.key, entry.shown()), "write true or false");
        }
        let is_core =
            ["v1", "api/v1", "/v1"].iter().any(|core| entry.key.starts_with(core)) || entry.key == "api/legacy";
        if !is_class && !is_core {
            entry.check_name("API version", &entry.key.split('/').take(2).join("/"), &["API versions"]);
        }
    }
}
