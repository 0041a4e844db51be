//! kube-proxy's configuration.

use super::rules::Rule::{Is, OneOf, Within};
use super::rules::{NOT_NEGATIVE, Rule, Rules};
use super::settings::{Setting, Settings};
use super::{gates, go, serving};
use crate::facts;
use crate::render::check::Program;
use crate::render::template::NodeTemplate;

const MARK_BIT: Rule = Within(0.0, 31.0);

const RULES: &Rules = &[
    ("clusterCIDR", Is(|text| text.split(',').all(|it| go::range(it).is_some()), "a CIDR, or one of each family")),
    ("configSyncPeriod", NOT_NEGATIVE),
    ("conntrack.maxPerCore", NOT_NEGATIVE),
    ("conntrack.min", NOT_NEGATIVE),
    ("conntrack.tcpCloseWaitTimeout", NOT_NEGATIVE),
    ("conntrack.tcpEstablishedTimeout", NOT_NEGATIVE),
    ("conntrack.udpStreamTimeout", NOT_NEGATIVE),
    ("conntrack.udpTimeout", NOT_NEGATIVE),
    ("detectLocalMode", OneOf(&["ClusterCIDR", "NodeCIDR", "BridgeInterface", "InterfaceNamePrefix"])),
    ("iptables.masqueradeBit", MARK_BIT),
    ("mode", OneOf(&["iptables", "ipvs", "nftables"])),
    ("nodePortAddresses", Is(|text| text == "primary" || go::range(text).is_some(), "CIDRs, or only `primary`")),
    ("oomScoreAdj", Within(-1000.0, 1000.0)),
];

/// For the settings under the name of the mode that runs.
const MODE_RULES: &Rules = &[
    ("excludeCIDRs", Is(|text| go::range(text).is_some(), "a CIDR")),
    ("masqueradeBit", MARK_BIT),
    ("minSyncPeriod", NOT_NEGATIVE),
    ("syncPeriod", NOT_NEGATIVE),
    ("tcpFinTimeout", NOT_NEGATIVE),
    ("tcpTimeout", NOT_NEGATIVE),
    ("udpTimeout", NOT_NEGATIVE),
];

pub fn check(program: &Program, template: &NodeTemplate, flags: &Setting) {
    serving::check_flags(flags);
    let config = Settings::configuration(program, template, flags, facts::KUBE_PROXY);
    let config = &config.root();
    serving::check_configuration(config);
    config.hold_to(RULES);
    if flags.all.release.minor < 31 {
        config.hold_to(&[("portRange", Is(|text| go::ports(text).is_some(), "ports such as 30000-32767"))]);
    }

    let mode = config.get("mode");
    if mode.text() == "nftables" {
        gates::require(&mode, "NFTablesProxyMode");
    }
    let own = config.get(if mode.is_set() { mode.text() } else { "iptables" });
    own.hold_to(MODE_RULES);
    let (least, period) = (own.get("minSyncPeriod"), own.get("syncPeriod"));
    let seconds = |it: &Setting, default| it.amount().filter(|seconds| *seconds != 0.0).unwrap_or(default);
    if seconds(&period, 30.0) > 0.0
        && seconds(&least, if mode.text() == "ipvs" { 0.0 } else { 1.0 }) > seconds(&period, 30.0)
    {
        least.or(&period).refuse("puts `minSyncPeriod` above `syncPeriod`", "lower the first, or raise the second");
    }
    let detection = config.get("detectLocalMode");
    match detection.text() {
        "BridgeInterface" => detection.needs(&config.get("detectLocal.bridgeInterface")),
        "InterfaceNamePrefix" => detection.needs(&config.get("detectLocal.interfaceNamePrefix")),
        _ => {}
    }
    let addresses = config.get("nodePortAddresses");
    if addresses.lists("primary") && (addresses.members().len() > 1 || flags.all.release.minor < 31) {
        addresses.refuse("cannot have `primary` beside CIDRs, nor before 1.31", "list only CIDRs");
    }
}
