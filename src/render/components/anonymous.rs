//! `--anonymous-auth=false` without failing the probes and the load balancer's checks, which bring no credentials.

use serde_json::{Value, json};

use crate::diagnostics::Diagnostics;
use crate::render::context::Context;
use crate::render::document::Document;
use crate::render::pod::{Mount, StaticPod};
use crate::render::{flags, versions};
use crate::yaml;

const FLAG: &str = "anonymous-auth";
const CONFIG_FLAG: &str = "authentication-config";
const CONFIG: &str = "/etc/kubernetes/authentication.yaml";
const PROBED_PATHS: [&str; 2] = ["/livez", "/readyz"];
const HEALTH_PATHS: [&str; 3] = ["/healthz", "/livez", "/readyz"];

/// Trades the flag for a configuration that lets anonymous requests reach the health paths alone.
pub fn keep_health_paths_open(context: &Context, pod: &mut StaticPod, found: &mut Diagnostics) -> Option<Document> {
    check_users_configuration(context, pod, found);
    if flags::boolean(&pod.flag(FLAG)?) != Some(false) {
        return None;
    }
    match configuration(context, pod) {
        Ok(body) => {
            // The server takes neither these flags nor the anonymous one beside the file.
            for (flag, _) in pod.flags().iter().filter(|(flag, _)| flag == FLAG || flag.starts_with("oidc-")) {
                pod.remove_flag(flag);
            }
            pod.set_flag(CONFIG_FLAG, CONFIG);
            pod.mount(&Mount::file(CONFIG_FLAG, CONFIG));
            Some(Document::new(CONFIG, body))
        }
        Err((obstacle, fix)) => {
            let message = format!("--{FLAG}=false would fail kube-apiserver's probes, which are anonymous: {obstacle}");
            found.error(&pod.origin_of(FLAG), message, fix);
            None
        }
    }
}

/// The user's own file can shut the health paths too. It can be read here if it is a file asset.
fn check_users_configuration(context: &Context, pod: &StaticPod, found: &mut Diagnostics) {
    let Some(path) = pod.flag(CONFIG_FLAG) else { return };
    let Some(asset) = context.group.file_assets.iter().find(|asset| asset.path == path) else { return };
    let documents = yaml::documents(&path, &String::from_utf8_lossy(&asset.content)).unwrap_or_default();
    let Some(anonymous) = documents.first().and_then(|document| document.get("anonymous")) else { return };
    let conditions = anonymous.items_at("conditions");
    let is_open =
        |health: &&str| conditions.is_empty() || conditions.iter().any(|open| open.text_at("path") == Some(health));
    if anonymous.get("enabled").and_then(yaml::Node::boolean) != Some(true) || !PROBED_PATHS.iter().all(is_open) {
        let paths = PROBED_PATHS.join(" and ");
        let message = format!("{path} would fail kube-apiserver's probes, which ask for {paths} anonymously");
        found.error(
            &asset.origin,
            message,
            "set anonymous.enabled to true, and list those paths under anonymous.conditions",
        );
    }
}

/// Fails with the obstacle and its fix.
fn configuration(context: &Context, pod: &StaticPod) -> Result<Value, (String, String)> {
    let version = context.cluster.version;
    let api = versions::release(version).anonymous_paths_api.ok_or_else(|| {
        let first = versions::first_with(|release| release.anonymous_paths_api.is_some());
        let obstacle = format!("Kubernetes {version} cannot allow the health paths alone");
        (obstacle, format!("use Kubernetes {first} or later, or leave anonymous access on"))
    })?;
    if let Some(path) = pod.flag(CONFIG_FLAG) {
        let fix =
            format!("remove the flag, and list {} under anonymous.conditions in that file", HEALTH_PATHS.join(", "));
        return Err((format!("keelson cannot add the health paths to {path}"), fix));
    }
    if pod.flag("oidc-issuer-url").is_some() != pod.flag("oidc-client-id").is_some() {
        let obstacle = "the configuration that allows the health paths must describe the issuer in full".into();
        return Err((obstacle, "set both --oidc-issuer-url and --oidc-client-id".into()));
    }
    let mut body = json!({
        "apiVersion": format!("apiserver.config.k8s.io/{api}"),
        "kind": "AuthenticationConfiguration",
        "anonymous": {"enabled": true, "conditions": HEALTH_PATHS.map(|path| json!({"path": path}))},
    });
    if let Some(issuer) = pod.flag("oidc-issuer-url") {
        body["jwt"] = json!([authenticator(context, pod, &issuer)?]);
    }
    Ok(body)
}

/// What the `--oidc-*` flags mean, in the file's terms.
fn authenticator(context: &Context, pod: &StaticPod, issuer: &str) -> Result<Value, (String, String)> {
    let claim = pod.flag("oidc-username-claim").unwrap_or_else(|| "sub".into());
    let prefix = match pod.flag("oidc-username-prefix").filter(|prefix| !prefix.is_empty()) {
        None if claim != "email" => format!("{issuer}#"),
        prefix => prefix.filter(|prefix| prefix != "-").unwrap_or_default(),
    };
    let mut jwt = json!({
        "issuer": {"url": issuer, "audiences": Vec::from_iter(pod.flag("oidc-client-id"))},
        "claimMappings": {"username": {"claim": claim, "prefix": prefix}},
    });
    if let Some(claim) = pod.flag("oidc-groups-claim") {
        let prefix = pod.flag("oidc-groups-prefix").unwrap_or_default();
        jwt["claimMappings"]["groups"] = json!({"claim": claim, "prefix": prefix});
    }
    let flags = pod.flags();
    let required =
        flags.iter().filter(|(flag, _)| flag == "oidc-required-claim").filter_map(|(_, pair)| pair.split_once('='));
    let rules: Vec<Value> = required.map(|(claim, value)| json!({"claim": claim, "requiredValue": value})).collect();
    if !rules.is_empty() {
        jwt["claimValidationRules"] = rules.into();
    }
    if let Some(path) = pod.flag("oidc-ca-file") {
        let asset = context.group.file_assets.iter().find(|asset| asset.path == path).ok_or_else(|| {
            let obstacle = format!("the configuration that allows the health paths must hold the text of {path}");
            (obstacle, "bring that file in fileAssets".to_owned())
        })?;
        jwt["issuer"]["certificateAuthority"] = String::from_utf8_lossy(&asset.content).into();
    }
    Ok(jwt)
}
