//! The settings that all of Kubernetes' programs share: gates, logs, metrics and TLS.

use super::gates;
use super::rules::Rule::{Gated, Has, Is, Named, OneOf, Within};
use super::rules::{NOT_NEGATIVE, POSITIVE, Rule, Rules};
use super::settings::Setting;
use super::{fields, go};

const TLS_VERSION: Rule = OneOf(&["VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"]);
const CIPHER: Rule = Named("cipher suite", "cipher suites");
const LOG_FORMAT: Rule = OneOf(&["text", "json"]);
pub const LOG_OPTION: Rule = Gated("LoggingAlphaOptions");
const CONTENT_TYPES: [&str; 4] = ["json", "vnd.kubernetes.protobuf", "yaml", "cbor"];

const FLAGS: &Rules = &[
    ("log-flush-frequency", POSITIVE),
    ("log-json-split-stream", LOG_OPTION),
    ("log-text-split-stream", LOG_OPTION),
    ("logging-format", LOG_FORMAT),
    ("requestheader-uid-headers", Gated("RemoteRequestHeaderUID")),
    ("tls-cipher-suites", CIPHER),
    ("tls-min-version", TLS_VERSION),
];

const FIELDS: &Rules = &[
    ("clientConnection.burst", NOT_NEGATIVE),
    ("logging.format", LOG_FORMAT),
    ("logging.vmodule", Has(&["filePattern"])),
    ("logging.verbosity", Within(0.0, i32::MAX as f64)),
    ("tlsCipherSuites", CIPHER),
    ("tlsMinVersion", TLS_VERSION),
];

pub fn check_flags(flags: &Setting) {
    flags.hold_to(FLAGS);
    gates::check(flags);
    check_logs(&flags.get("logging-format"), &flags.get("vmodule"));
    check_buffers(["log-json-info-buffer-size", "log-text-info-buffer-size"].map(|name| flags.get(name)));
    check_hidden_metrics(&flags.get("show-hidden-metrics-for-version"));
    check_content_type(&flags.get("kube-api-content-type"));
    let headers = flags.get("requestheader-uid-headers");
    if headers.is_set() && !headers.members().iter().any(|it| it.text().eq_ignore_ascii_case("X-Remote-Uid")) {
        headers.refuse("lacks the header that aggregated APIs use", "add X-Remote-Uid");
    }
    flags.get("tls-cert-file").needs(&flags.get("tls-private-key-file"));
    check_ciphers(
        &flags.get("tls-cipher-suites"),
        &flags.get("tls-min-version"),
        flags.get("disable-http2-serving").is_true(),
    );
}

pub fn check_configuration(config: &Setting) {
    config.hold_to(FIELDS);
    gates::check(config);
    check_logs(&config.get("logging.format"), &config.get("logging.vmodule"));
    check_buffers(["json", "text"].map(|format| config.get(&format!("logging.options.{format}.infoBufferSize"))));
    check_hidden_metrics(&config.get("showHiddenMetricsForVersion"));
    ["contentType", "clientConnection.contentType"].iter().for_each(|path| check_content_type(&config.get(path)));
    check_ciphers(&config.get("tlsCipherSuites"), &config.get("tlsMinVersion"), false);
    if config.value["logging"]["flushFrequency"].is_string() {
        config.hold_to(&[("logging.flushFrequency", Is(|text| go::duration(text).is_some(), fields::DURATION))]);
    }
}

fn check_content_type(setting: &Setting) {
    let is_known = setting.text().strip_prefix("application/").is_some_and(|it| CONTENT_TYPES.contains(&it));
    if setting.is_set() && !is_known {
        setting.warn("is no format that the API reads", "write application/json, or remove it");
    }
}

fn check_logs(format: &Setting, modules: &Setting) {
    if format.text() == "json" {
        gates::require(format, "LoggingBetaOptions");
        if modules.is_set() {
            modules.refuse("needs the text format", "remove it, or log as text");
        }
    }
}

fn check_buffers(sizes: [Setting; 2]) {
    for size in sizes.iter().filter(|size| size.text() != "0") {
        size.hold_to(&[("", LOG_OPTION)]);
    }
}

fn check_hidden_metrics(version: &Setting) {
    let previous = format!("1.{}", version.all.release.version.minor.saturating_sub(1));
    if version.is_set() && version.text() != previous {
        version.refuse_value(format_args!("the version before, \"{previous}\""));
    }
}

/// Go's HTTP/2 server insists on a suite that every client has.
fn check_ciphers(suites: &Setting, least_version: &Setting, without_http2: bool) {
    let needed = ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"];
    let are_known =
        suites.members().iter().all(|suite| suite.all.release.fact("cipher suites", suite.text()).is_some());
    let is_judged = suites.is_set() && are_known && least_version.text() != "VersionTLS13" && !without_http2;
    if is_judged && !needed.iter().any(|suite| suites.lists(suite)) {
        suites.refuse("lacks the suite that HTTP/2 needs", &format!("add {}", needed[0]));
    }
}
