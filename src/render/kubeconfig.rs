//! Kubeconfigs. They name their credentials' files, so they hold no secret.

use serde_json::{Value, json};

use super::document::Document;
use crate::layout::pki;

const SERVICE_ACCOUNT_DIR: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub fn with_certificate(path: &str, server: &str, client: pki::Pair) -> Document {
    document(path, server, pki::CA.cert, &json!({"client-certificate": client.cert, "client-key": client.key}))
}

/// For a pod that cannot use the `kubernetes` Service.
pub fn with_service_account(path: &str, server: &str) -> Document {
    let user = json!({"tokenFile": format!("{SERVICE_ACCOUNT_DIR}/token")});
    document(path, server, &format!("{SERVICE_ACCOUNT_DIR}/ca.crt"), &user)
}

fn document(path: &str, server: &str, authority: &str, user: &Value) -> Document {
    let body = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "default", "cluster": {"server": server, "certificate-authority": authority}}],
        "users": [{"name": "default", "user": user}],
        "contexts": [{"name": "default", "context": {"cluster": "default", "user": "default"}}],
        "current-context": "default",
    });
    Document::new(path, body)
}
