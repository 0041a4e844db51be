//! etcd's flags.

use super::go;
use super::rules::Rule::{Is, OneOf, Within};
use super::rules::{POSITIVE, Rules};
use super::settings::Setting;
use crate::facts;

const TLS_VERSION: super::rules::Rule = OneOf(&["TLS1.2", "TLS1.3"]);

const RULES: &Rules = &[
    ("auth-token", Is(|text| ["simple", "jwt"].contains(&text.split(',').next().unwrap_or_default()), "simple or jwt")),
    ("auto-compaction-mode", OneOf(&["periodic", "revision"])),
    (
        "auto-compaction-retention",
        Is(|text| text.parse::<u64>().is_ok() || go::duration(text).is_some(), "hours, or a duration such as 30m"),
    ),
    ("cipher-suites", Is(|text| text.split(',').all(is_cipher), "Go's names of cipher suites, joined by commas")),
    ("discovery-fallback", OneOf(&["exit", "proxy"])),
    ("election-timeout", Within(1.0, 50_000.0)),
    ("experimental-compact-hash-check-time", POSITIVE),
    ("heartbeat-interval", POSITIVE),
    ("initial-cluster-state", OneOf(&["new", "existing"])),
    ("log-level", Is(is_log_level, "one of debug, info, warn, error, panic and fatal")),
    ("logger", OneOf(&["zap", "capnslog"])),
    ("proxy", OneOf(&["off", "on", "readonly"])),
    ("tls-max-version", TLS_VERSION),
    ("tls-min-version", TLS_VERSION),
    ("v2-deprecation", OneOf(&["not-yet", "write-only", "write-only-drop-data", "write-only-skip-check", "gone"])),
];

fn is_cipher(name: &str) -> bool {
    facts::KUBERNETES.lifetime("cipher suites", name).is_some()
}

fn is_log_level(text: &str) -> bool {
    ["debug", "info", "warn", "warning", "error", "dpanic", "panic", "fatal"].contains(&&*text.to_lowercase())
}

pub fn check(flags: &Setting) {
    flags.hold_to(RULES);
    let (election, heartbeat) = (flags.get("election-timeout"), flags.get("heartbeat-interval"));
    let (timeout, interval) = (election.amount().unwrap_or(1000.0), heartbeat.amount().unwrap_or(100.0));
    if timeout < 5.0 * interval && timeout > 0.0 {
        let cause = format_args!("gives an election timeout of {timeout} ms and a heartbeat of {interval} ms");
        election.or(&heartbeat).refuse(cause, "make the timeout at least five heartbeats");
    }
    let members = flags.get("initial-cluster");
    ["discovery", "discovery-srv"].iter().for_each(|name| flags.get(name).excludes(&members));
    flags.get("experimental-enable-lease-checkpoint-persist").needs(&flags.get("experimental-enable-lease-checkpoint"));
    if flags.get("tls-min-version").text() == "TLS1.3" {
        flags.get("cipher-suites").excludes(&flags.get("tls-min-version"));
    }
    let alone = flags.get("force-new-cluster");
    if alone.is_true() && members.text().contains(',') {
        alone.refuse("makes each member drop the others at every start", "remove it; `restore cluster` rebuilds etcd");
    }
    let file = flags.get("config-file");
    if file.is_set() {
        file.refuse("makes etcd skip every other flag, keelson's too", "give the file's settings in `extraArgs`");
    }
}
