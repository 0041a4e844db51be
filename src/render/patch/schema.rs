//! Holds a patched document to its Kubernetes type, so that a misspelt field is not lost in silence.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::PatchTarget;

/// Rewrites the document as its type serialises it, or says why it is not of that type.
pub fn conform(target: PatchTarget, document: &mut Value) -> Result<(), String> {
    match target {
        // No crate has this type. The review checks it.
        PatchTarget::KubeletConfiguration => Ok(()),
        PatchTarget::CoreDnsDeployment => conform_to::<Deployment>(document),
        PatchTarget::Etcd | PatchTarget::ApiServer | PatchTarget::ControllerManager | PatchTarget::Scheduler => {
            conform_to::<Pod>(document)
        }
    }
}

fn conform_to<T: Serialize + DeserializeOwned>(document: &mut Value) -> Result<(), String> {
    let typed: T = serde_json::from_value(document.clone()).map_err(|error| error.to_string())?;
    let kept = serde_json::to_value(typed).map_err(|error| error.to_string())?;
    match first_lost(document, &kept) {
        Some(path) => Err(format!("Kubernetes has no field {path}")),
        None => {
            *document = kept;
            Ok(())
        }
    }
}

fn first_lost(written: &Value, kept: &Value) -> Option<String> {
    match written {
        Value::Object(map) => map.iter().filter(|(_, value)| !value.is_null()).find_map(|(key, value)| {
            let below = kept.get(key).map_or(Some(String::new()), |kept| first_lost(value, kept));
            below.map(|below| format!("/{key}{below}"))
        }),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| first_lost(item, &kept[index]).map(|below| format!("/{index}{below}"))),
        _ => None,
    }
}
