//! Puts one cluster's entries into a kubeconfig and keeps the rest.

use serde_json::{Value, json};

use crate::diagnostics::Diagnostics;
use crate::yaml::{self, Node};

const FIX: &str = "correct the file, or name another with --kubeconfig";

pub fn merged(file: &str, old: &[u8], name: &str, server: Value, credential: Value) -> Result<String, Diagnostics> {
    let mut documents = yaml::documents(file, &yaml::decode(file, old)?)?;
    documents.retain(|document| !document.is_null());
    let mut config = match &documents[..] {
        [] => json!({"apiVersion": "v1", "kind": "Config"}),
        [document] => checked(document)?,
        [_, second, ..] => return Err(Diagnostics::from_error(&second.origin, "a kubeconfig holds one document", FIX)),
    };
    // Other fields of an entry, such as a proxy or a default namespace, are the user's and stay.
    let stale = ["certificate-authority", "insecure-skip-tls-verify", "tls-server-name"];
    update(entry(&mut config["clusters"], name, "cluster"), server, &stale);
    update(entry(&mut config["contexts"], name, "context"), json!({"cluster": name, "user": name}), &[]);
    *entry(&mut config["users"], name, "user") = credential;
    config["current-context"] = name.into();
    Ok(yaml::to_string(&config))
}

fn checked(document: &Node) -> Result<Value, Diagnostics> {
    if !document.is_map() || document.text_at("kind").is_some_and(|kind| kind != "Config") {
        return Err(Diagnostics::from_error(&document.origin, "this is not a kubeconfig", FIX));
    }
    for key in ["clusters", "contexts", "users"] {
        if let Some(list) = document.get(key).filter(|list| !list.is_null() && !list.is_list()) {
            return Err(Diagnostics::from_error(&list.origin, format!("`{key}` is not a list"), FIX));
        }
    }
    Ok(document.to_json())
}

/// The `field` of the list's entry with this name, which is added if there is none.
fn entry<'a>(list: &'a mut Value, name: &str, field: &str) -> &'a mut Value {
    let mut entries = list.as_array().cloned().unwrap_or_default();
    let index = entries.iter().position(|entry| entry["name"] == name).unwrap_or_else(|| {
        entries.push(json!({"name": name}));
        entries.len() - 1
    });
    *list = entries.into();
    &mut list[index][field]
}

fn update(entry: &mut Value, fields: Value, stale: &[&str]) {
    if let Some(old) = entry.as_object_mut() {
        old.retain(|key, _| !stale.contains(&key.as_str()));
    }
    json_patch::merge(entry, &fields);
}
