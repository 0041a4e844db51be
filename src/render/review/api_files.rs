//! The files that the spec brings for the API server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;

use super::fields::{self, Unknown};
use super::files::asset_at;
use super::gates;
use super::rules::Rule::{Has, Is, OneOf, Within};
use super::rules::{HTTPS, Rule, Rules};
use super::settings::{Setting, Settings, Source};
use crate::diagnostics::Origins;
use crate::model::{FileAsset, Group};
use crate::render::check::Program;

const CONFIG_GROUP: &str = "apiserver.config.k8s.io";
const OLD_GROUP: &str = "apiserver.k8s.io";
const NEVER: u32 = u32::MAX;

struct Kind {
    flag: &'static str,
    name: &'static str,
    group: &'static str,
    /// The minor version from which an unknown field stops the server.
    strict_since: u32,
    rules: &'static Rules,
    /// Is given the file and the flags.
    more: fn(&Setting, &Setting),
}

const fn kind(flag: &'static str, name: &'static str, strict_since: u32, rules: &'static Rules) -> Kind {
    Kind { flag, name, group: CONFIG_GROUP, strict_since, rules, more: |_, _| {} }
}

const KINDS: [Kind; 7] = [
    Kind { group: "audit.k8s.io", more: check_audit, ..kind("audit-policy-file", "Policy", NEVER, AUDIT) },
    Kind {
        more: check_authentication,
        ..kind("authentication-config", "AuthenticationConfiguration", 0, AUTHENTICATION)
    },
    Kind { more: check_authorization, ..kind("authorization-config", "AuthorizationConfiguration", 0, AUTHORIZATION) },
    Kind { more: check_admission, ..kind("admission-control-config-file", "AdmissionConfiguration", 32, &[]) },
    Kind { more: check_encryption, ..kind("encryption-provider-config", "EncryptionConfiguration", 31, ENCRYPTION) },
    Kind { group: OLD_GROUP, ..kind("egress-selector-config-file", "EgressSelectorConfiguration", 32, &[]) },
    kind("tracing-config-file", "TracingConfiguration", 32, &[("samplingRatePerMillion", Within(0.0, 1e6))]),
];

const STAGE: Rule = OneOf(&["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"]);
const AUDIT: &Rules = &[
    ("", Has(&["rules"])),
    ("omitStages", STAGE),
    ("rules", Has(&["level"])),
    ("rules.level", OneOf(&["None", "Metadata", "Request", "RequestResponse"])),
    ("rules.nonResourceURLs", Is(is_url_pattern, "a path that starts with `/`, with `*` only at its end")),
    ("rules.omitStages", STAGE),
    (
        "rules.resources.group",
        Is(|text| !text.contains('/') && text == text.to_lowercase(), "a group without its version"),
    ),
];

const AUTHENTICATION: &Rules = &[
    ("jwt", Has(&["issuer", "claimMappings"])),
    ("jwt.claimMappings", Has(&["username"])),
    ("jwt.issuer", Has(&["url", "audiences"])),
    ("jwt.issuer.audienceMatchPolicy", OneOf(&["MatchAny"])),
    (
        "jwt.issuer.certificateAuthority",
        Is(|text| text.contains("-----BEGIN CERTIFICATE"), "the certificate's PEM text"),
    ),
    ("jwt.issuer.discoveryURL", HTTPS),
    ("jwt.issuer.url", HTTPS),
];

const AUTHORIZATION: &Rules = &[
    ("", Has(&["authorizers"])),
    ("authorizers", Has(&["type", "name"])),
    ("authorizers.type", OneOf(&["AlwaysAllow", "AlwaysDeny", "ABAC", "Webhook", "RBAC", "Node"])),
    ("authorizers.webhook", Has(&["timeout", "subjectAccessReviewVersion", "failurePolicy", "connectionInfo"])),
    ("authorizers.webhook.connectionInfo.type", OneOf(&["KubeConfigFile", "InClusterConfig"])),
    ("authorizers.webhook.failurePolicy", OneOf(&["NoOpinion", "Deny"])),
    ("authorizers.webhook.subjectAccessReviewVersion", OneOf(&["v1", "v1beta1"])),
    ("authorizers.webhook.timeout", Within(1e-9, 30.0)),
];

const AES_KEY: Rule = Is(|text| [16, 24, 32].contains(&key_length(text)), "16, 24 or 32 bytes in base64");
const ENCRYPTION: &Rules = &[
    ("", Has(&["resources"])),
    ("resources", Has(&["resources", "providers"])),
    ("resources.providers.*.keys", Has(&["name", "secret"])),
    ("resources.providers.aescbc", Has(&["keys"])),
    ("resources.providers.aescbc.keys.secret", AES_KEY),
    ("resources.providers.aesgcm", Has(&["keys"])),
    ("resources.providers.aesgcm.keys.secret", AES_KEY),
    ("resources.providers.kms", Has(&["name", "endpoint"])),
    ("resources.providers.kms.apiVersion", OneOf(&["v1", "v2"])),
    ("resources.providers.kms.endpoint", Is(|text| text.starts_with("unix:"), "a unix:// socket")),
    ("resources.providers.secretbox", Has(&["keys"])),
    ("resources.providers.secretbox.keys.secret", Is(|text| key_length(text) == 32, "32 bytes in base64")),
    (
        "resources.resources",
        Is(|text| text != "*" && text == text.to_lowercase(), "a lower-case plural, `*.` or `*.*`"),
    ),
];

const LEVEL: Rule = OneOf(&["privileged", "baseline", "restricted"]);
const POD_SECURITY: &Rules = &[("defaults.audit", LEVEL), ("defaults.enforce", LEVEL), ("defaults.warn", LEVEL)];

fn is_url_pattern(text: &str) -> bool {
    text == "*" || (text.starts_with('/') && !text.strip_suffix('*').unwrap_or(text).contains('*'))
}

fn key_length(secret: &str) -> usize {
    STANDARD.decode(secret.trim_end()).map_or(0, |key| key.len())
}

pub fn check(group: &Group, program: &Program, flags: &Setting) {
    for kind in &KINDS {
        let Some(asset) = asset_at(group, program, flags.get(kind.flag).text()) else { continue };
        let unknown = if flags.all.release.minor >= kind.strict_since { Unknown::Stops } else { Unknown::IsSkipped };
        if let Some(file) = read(asset, flags, (kind.name, kind.group), unknown) {
            file.root().hold_to(kind.rules);
            (kind.more)(&file.root(), flags);
        }
    }
}

/// `None` if it is not of that kind and group, or has an old form that nothing describes.
pub fn read<'a>(asset: &FileAsset, flags: &Setting<'a>, kind: (&str, &str), unknown: Unknown) -> Option<Settings<'a>> {
    let origins = Origins::from([(String::new(), asset.origin.clone())]);
    let source = Source::File(asset.path.clone());
    let mut file = Settings { values: serde_json::Value::Null, origins, source, ..*flags.all };
    match asset.document() {
        Ok((values, origins)) => {
            file.values = values;
            file.origins.extend(origins);
        }
        Err(errors) => {
            errors.iter().for_each(|it| {
                file.root().refuse(format_args!("is unreadable at line {}: {}", it.origin.line, it.message), &it.fix)
            });
            return None;
        }
    }
    let root = file.root();
    let is_old_admission = ["imagePolicy", "podNodeSelectorPluginConfig"].iter().any(|key| root.get(key).is_set());
    let section = match (kind.0, root.get("kind").text(), root.get("apiVersion").text()) {
        ("AdmissionConfiguration", "", _) if is_old_admission => return None,
        ("AdmissionConfiguration", "AdmissionConfiguration", "apiserver.k8s.io/v1alpha1") => {
            format!("{} v1alpha1", kind.0)
        }
        ("EncryptionConfiguration", "EncryptionConfig", "v1") => format!("{} v1", kind.0),
        _ => section_of(&root, kind)?,
    };
    Some(file.conformed(&section, unknown))
}

fn section_of(object: &Setting, (kind, group): (&str, &str)) -> Option<String> {
    let release = object.all.release;
    let sections =
        release.table.titles().filter(|title| title.starts_with(kind) && release.names(title).next().is_some());
    let versions = sections.filter_map(|title| title.strip_prefix(kind)?.strip_prefix(' '));
    // This one is in the old group alone.
    let versions = versions.filter(|version| (kind, *version) != ("AdmissionConfiguration", "v1alpha1"));
    let known = versions.map(|version| format!("{group}/{version}")).collect_vec();
    let (given_kind, given_version) = (object.get("kind"), object.get("apiVersion"));
    let is_implied = ["Policy", "TracingConfiguration"].contains(&kind) && !given_kind.is_set();
    let (wrong, wanted) = match given_version.text().rsplit_once('/') {
        _ if given_kind.text() != kind && !is_implied => (given_kind, kind.to_owned()),
        Some((_, version)) if known.iter().any(|it| it == given_version.text()) => {
            return Some(format!("{kind} {version}"));
        }
        _ => (given_version, known.join(" or ")),
    };
    let cause = if wrong.is_set() { format!("cannot be {} in {release}", wrong.shown()) } else { "is missing".into() };
    wrong.refuse(cause, &format!("write {wanted}"));
    None
}

fn check_audit(policy: &Setting, _: &Setting) {
    for rule in policy.each("rules") {
        ["resources", "namespaces"].iter().for_each(|field| rule.get("nonResourceURLs").excludes(&rule.get(field)));
        rule.each("resources").iter().for_each(|it| it.get("resourceNames").needs(&it.get("resources")));
    }
}

fn check_authentication(file: &Setting, flags: &Setting) {
    let flag = flags.get("anonymous-auth");
    if !file.get("anonymous").value.is_null() {
        if flag.is_set() {
            let cause = format_args!("and {} exclude each other", file.get("anonymous").title());
            flag.refuse(cause, "remove the flag, or the field `anonymousAuth`");
        }
        gates::require(&flags.get("authentication-config"), "AnonymousAuthConfigurableEndpoints");
    }
    for jwt in file.each("jwt") {
        if jwt.get("issuer.audiences").members().len() > 1 {
            jwt.get("issuer.audiences").needs(&jwt.get("issuer.audienceMatchPolicy"));
        }
        for mapping in ["username", "groups"].map(|name| jwt.get("claimMappings").get(name)) {
            mapping.get("claim").excludes(&mapping.get("expression"));
            if mapping.get("claim").is_set() && mapping.get("prefix").value.is_null() {
                mapping.get("claim").refuse("needs a `prefix`", "add one; for none, write `prefix: \"\"`");
            }
        }
    }
    file.refuse_repeats("jwt.issuer.url", "describe each issuer once");
}

fn check_authorization(file: &Setting, _: &Setting) {
    for authorizer in file.each("authorizers").iter().filter(|it| it.get("type").text() == "Webhook") {
        authorizer.hold_to(&[("", Has(&["webhook"]))]);
    }
    file.refuse_repeats("authorizers.name", "give each authorizer its own");
}

fn check_admission(file: &Setting, _: &Setting) {
    for plugin in file.each("plugins") {
        let name = plugin.get("name");
        let known = file.all.release.names("admission plugins").collect_vec();
        if name.is_set() && !known.contains(&name.text()) {
            let near = crate::spelling::nearest(name.text(), known);
            let fix = near.map_or("remove it".into(), |near| format!("did you mean `{near}`?"));
            name.warn(format_args!("is {}, which is no plugin and would be skipped", name.shown()), &fix);
        }
        let config = plugin.get("configuration");
        let kind = ("PodSecurityConfiguration", "pod-security.admission.config.k8s.io");
        if name.text() == "PodSecurity"
            && config.is_set()
            && let Some(section) = section_of(&config, kind)
        {
            let values = fields::conform(&config, &section, Unknown::Stops);
            Setting { value: &values, ..config }.hold_to(POD_SECURITY);
        }
    }
}

fn check_encryption(file: &Setting, flags: &Setting) {
    for provider in file.each("resources.providers").iter().filter(|it| it.value.is_object()) {
        if provider.members().iter().filter(|it| !it.value.is_null()).count() != 1 {
            provider.refuse("has an item that is not one provider", "give each provider an item; write `identity: {}`");
        }
        if provider.get("kms").is_set()
            && provider.get("kms.apiVersion").text() != "v2"
            && !gates::is_on(flags, "KMSv1")
        {
            provider.get("kms").refuse("is of version 1, which needs the feature gate KMSv1", "set `apiVersion: v2`");
        }
    }
}
