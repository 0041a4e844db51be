//! The scheduler's flags and its configuration.

use super::fields::{self, Unknown};
use super::files::asset_at;
use super::rules::Rule::{Has, Named, OneOf, Within};
use super::rules::{NOT_NEGATIVE, POSITIVE, Rule, Rules};
use super::settings::Setting;
use super::{api_files, election, serving};
use crate::render::check::Program;
use crate::render::context::Context;

const PERCENT: Rule = Within(0.0, 100.0);

const RULES: &Rules = &[
    ("clientConnection.burst", NOT_NEGATIVE),
    ("parallelism", POSITIVE),
    ("percentageOfNodesToScore", PERCENT),
    ("podInitialBackoffSeconds", POSITIVE),
    ("profiles.percentageOfNodesToScore", PERCENT),
    ("profiles.plugins.*.enabled", Has(&["name"])),
    ("profiles.plugins.*.enabled.name", Named("plugin", "scheduler plugins")),
    ("profiles.pluginConfig", Has(&["name"])),
];

/// For the arguments of any plugin that has the field.
const ARGUMENTS: &Rules = &[
    ("bindTimeoutSeconds", NOT_NEGATIVE),
    ("defaultConstraints", Has(&["maxSkew", "topologyKey", "whenUnsatisfiable"])),
    ("defaultConstraints.maxSkew", POSITIVE),
    ("defaultConstraints.whenUnsatisfiable", OneOf(&["DoNotSchedule", "ScheduleAnyway"])),
    ("defaultingType", OneOf(&["System", "List"])),
    ("hardPodAffinityWeight", PERCENT),
    ("minCandidateNodesAbsolute", NOT_NEGATIVE),
    ("minCandidateNodesPercentage", PERCENT),
    ("scoringStrategy", Has(&["type"])),
    ("scoringStrategy.requestedToCapacityRatio.shape.score", Within(0.0, 10.0)),
    ("scoringStrategy.requestedToCapacityRatio.shape.utilization", PERCENT),
    ("scoringStrategy.resources.weight", PERCENT),
    ("scoringStrategy.type", OneOf(&["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"])),
];

pub fn check(context: &Context, program: &Program, flags: &Setting) {
    serving::check_flags(flags);
    let Some(asset) = asset_at(context.group, program, flags.get("config").text()) else {
        flags.hold_to(&[("kube-api-burst", NOT_NEGATIVE)]);
        return election::check(election::FLAGS.map(|name| flags.get(name)));
    };
    let kind = ("KubeSchedulerConfiguration", "kubescheduler.config.k8s.io");
    let Some(config) = api_files::read(asset, flags, kind, Unknown::Stops) else { return };
    let config = &config.root();
    config.hold_to(RULES);
    // A flag wins over its field.
    let either = |(flag, field)| {
        Some(flags.get(flag)).filter(Setting::is_set).unwrap_or(config.get("leaderElection").get(field))
    };
    election::check(std::array::from_fn(|index| either((election::FLAGS[index], election::FIELDS[index]))));

    let (first, most) = (config.get("podInitialBackoffSeconds"), config.get("podMaxBackoffSeconds"));
    if most.amount().unwrap_or(10.0) < first.amount().unwrap_or(1.0) {
        most.or(&first).refuse("puts the first back-off above the longest", "raise `podMaxBackoffSeconds`");
    }
    let profiles = config.each("profiles");
    if profiles.len() > 1 {
        config.hold_to(&[("profiles", Has(&["schedulerName"]))]);
    }
    config.refuse_repeats("profiles.schedulerName", "give each profile its own");
    for profile in &profiles {
        profile.refuse_repeats("pluginConfig.name", "give a plugin its arguments once");
        profile.each("pluginConfig").iter().for_each(check_arguments);
    }
    for extender in config.each("extenders").iter().filter(|it| it.get("prioritizeVerb").is_set()) {
        extender.hold_to(&[("", Has(&["weight"])), ("weight", POSITIVE)]);
    }
}

fn check_arguments(plugin: &Setting) {
    let (arguments, section) = (plugin.get("args"), format!("{}Args v1", plugin.get("name").text()));
    if plugin.all.release.names(&section).next().is_none() {
        return;
    }
    let values = fields::conform(&arguments, &section, Unknown::Stops);
    let arguments = Setting { value: &values, ..arguments };
    arguments.hold_to(ARGUMENTS);
    if arguments.get("defaultConstraints").is_set() && arguments.get("defaultingType").text() != "List" {
        arguments.get("defaultConstraints").refuse("needs `defaultingType: List`", "set it");
    }
    if arguments.get("scoringStrategy.type").text() == "RequestedToCapacityRatio" {
        arguments.get("scoringStrategy.type").needs(&arguments.get("scoringStrategy.requestedToCapacityRatio"));
    }
}
