//! The agent's way to the Kubernetes API.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{Patch, PatchParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};
use serde_json::json;

use crate::layout;

pub const NAMESPACE: &str = "kube-system";
/// The field manager of all that agents write.
pub const MANAGER: &str = "keelson";
/// The pause before a loop tries again.
pub const RETRY: Duration = Duration::from_secs(1);

/// Reads the certificates anew, so that a loop which starts over picks up renewed ones.
pub async fn connect() -> Result<Client> {
    let kubeconfig = Kubeconfig::read_from(layout::AGENT_KUBECONFIG)?;
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    config.connect_timeout = Some(Duration::from_secs(3));
    // A proxy in the machine's environment is for downloads.
    config.proxy_url = None;
    Ok(Client::try_from(config)?)
}

/// Gives one request a deadline. `what` completes the sentence "cannot …".
pub async fn request<T>(what: &str, call: impl Future<Output = kube::Result<T>>) -> Result<T> {
    const LIMIT: Duration = Duration::from_secs(30);
    let answer = tokio::time::timeout(LIMIT, Box::pin(call)).await;
    let answer = answer.ok().with_context(|| format!("cannot {what}: the API gave no answer in {LIMIT:?}"))?;
    answer.with_context(|| format!("cannot {what}"))
}

/// The API's own verdict, if that is what the error is.
pub fn status(error: &anyhow::Error) -> Option<&kube::core::Status> {
    match error.downcast_ref()? {
        kube::Error::Api(status) => Some(status),
        _ => None,
    }
}

/// The error on one line, without the client's dump of the API's whole answer.
pub fn describe(error: &anyhow::Error) -> String {
    let text = status(error).map_or_else(|| format!("{error:#}"), |status| format!("{error}: {}", status.message));
    text.replace('\n', " ")
}

/// Makes a ConfigMap in `NAMESPACE` hold `data`.
pub async fn write_config_map(client: &Client, name: &str, data: BTreeMap<String, String>) -> Result<()> {
    let config_maps: Api<ConfigMap> = Api::namespaced(client.clone(), NAMESPACE);
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data});
    let (params, patch) = (PatchParams::apply(MANAGER).force(), Patch::Apply(object));
    request(&format!("write the ConfigMap {name}"), config_maps.patch(name, &params, &patch)).await.map(drop)
}
