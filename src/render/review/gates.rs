//! Feature gates.

use super::settings::{Setting, Source};

fn given<'a>(beside: &Setting<'a>) -> Setting<'a> {
    beside.all.root().get(if matches!(beside.all.source, Source::Flags) { "feature-gates" } else { "featureGates" })
}

/// Such as `stable on locked`.
fn fact(beside: &Setting, name: &str) -> Option<&'static str> {
    let release = beside.all.release;
    release.fact(&format!("{} gates", release.program), name).or_else(|| release.fact("gates", name))
}

pub fn check(settings: &Setting) {
    let release = settings.all.release;
    for gate in given(settings).members() {
        gate.check_name("feature gate", gate.key, &["gates", &format!("{} gates", release.program)]);
        let locked = fact(settings, gate.key).filter(|fact| fact.ends_with("locked")).map(|fact| fact.contains(" on"));
        if let Some(locked) = locked.filter(|locked| *gate.value == !locked) {
            let message =
                format!("the feature gate `{}` is locked to {locked} in {release}{}", gate.key, release.doubt());
            gate.all.verdicts.add(release.severity_of_names(), gate.key, gate.origin(), message, "remove it");
        }
    }
}

/// A gate that the version no longer has is on for good.
pub fn is_on(beside: &Setting, name: &str) -> bool {
    let Some(fact) = fact(beside, name) else { return true };
    let gates = given(beside).value;
    let all = match fact.split(' ').next() {
        Some("alpha") => gates["AllAlpha"].as_bool(),
        Some("beta") => gates["AllBeta"].as_bool(),
        _ => None,
    };
    gates[name].as_bool().or(all).unwrap_or(fact.contains(" on"))
}

pub fn require(setting: &Setting, name: &str) {
    if !is_on(setting, name) {
        setting.refuse(format_args!("needs the feature gate {name}"), "switch the gate on, or remove the setting");
    }
}
