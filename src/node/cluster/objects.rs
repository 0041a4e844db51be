//! Applying and deleting objects of any kind.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result, anyhow};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use kube::api::{ApiResource, DeleteParams, DynamicObject, Patch, PatchParams, Preconditions};
use kube::{Api, ResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::kube::{Client, MANAGER, status_of};
use crate::layout::addons::ADDON_LABEL;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    api_version: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    namespace: String,
    name: String,
}

impl Reference {
    pub fn to(object: &Value) -> Self {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        Self {
            api_version: text("/apiVersion"),
            kind: text("/kind"),
            namespace: text("/metadata/namespace"),
            name: text("/metadata/name"),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{slash}{}", self.kind, self.namespace, self.name)
    }
}

/// Asks the API for each group's kinds once, so it is good for one pass.
pub struct Applier {
    client: Client,
    kinds: BTreeMap<String, Vec<APIResource>>,
}

impl Applier {
    pub fn new(client: Client) -> Self {
        Self { client, kinds: BTreeMap::new() }
    }

    /// Returns the object's uid.
    pub async fn apply(&mut self, object: &Value) -> Result<String> {
        let reference = Reference::to(object);
        let what = format!("apply {reference}");
        let api = self.api_for(&reference).await?;
        let api =
            api.with_context(|| format!("cannot {what}: the API has no such kind in {}", reference.api_version))?;
        let (params, patch) = (PatchParams::apply(MANAGER).force(), Patch::Apply(object.clone()));
        match self.client.request(&what, api.patch(&reference.name, &params, &patch)).await {
            Ok(applied) => Ok(applied.uid().unwrap_or_default()),
            // The API's message may quote the value that it did not like.
            Err(error) => match status_of(&error).filter(|status| reference.kind == "Secret" && status.code != 404) {
                Some(status) => Err(anyhow!("cannot {what}: status {} {}", status.code, status.reason)),
                None => Err(error),
            },
        }
    }

    pub async fn get(&mut self, reference: &Reference) -> Result<Option<Value>> {
        let Some(api) = self.api_for(reference).await? else { return Ok(None) };
        let found = self.client.request(&format!("read {reference}"), api.get_opt(&reference.name)).await?;
        Ok(found.map(serde_json::to_value).transpose()?)
    }

    /// With a `uid`, only if it is still that object.
    pub async fn delete(&mut self, reference: &Reference, uid: Option<&str>) -> Result<()> {
        let Some(api) = self.api_for(reference).await? else { return Ok(()) };
        let params = DeleteParams::background()
            .preconditions(Preconditions { uid: uid.map(Into::into), resource_version: None });
        self.client.request(&format!("delete {reference}"), api.delete_opt(&reference.name, &params)).await.map(drop)
    }

    /// Deletes an object unless it is no longer an add-on's, is one of `applied` under another API version, or is one
    /// that its chart wants kept.
    pub async fn prune(
        &mut self,
        reference: &Reference,
        applied: &BTreeSet<String>,
        abandoned: Option<&str>,
    ) -> Result<()> {
        let Some(found) = self.get(reference).await? else { return Ok(()) };
        let (metadata, uid) = (&found["metadata"], found["metadata"]["uid"].as_str());
        let is_own = metadata["labels"][ADDON_LABEL].as_str().is_some_and(|addon| Some(addon) != abandoned);
        let is_kept = metadata["annotations"]["helm.sh/resource-policy"] == "keep";
        if is_own && !is_kept && uid.is_some_and(|uid| !applied.contains(uid)) {
            self.delete(reference, uid).await?;
            tracing::info!("deleted {reference}, which the add-ons no longer have");
        }
        Ok(())
    }

    /// `None` if the API has no such kind.
    async fn api_for(&mut self, reference: &Reference) -> Result<Option<Api<DynamicObject>>> {
        let Reference { api_version, kind, namespace, .. } = reference;
        if !self.kinds.contains_key(api_version) {
            self.kinds.insert(api_version.clone(), self.discover(api_version).await?);
        }
        let found = self.kinds[api_version].iter().find(|found| found.kind == *kind && !found.name.contains('/'));
        let Some(found) = found else { return Ok(None) };
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let resource = ApiResource {
            group: group.into(),
            version: version.into(),
            api_version: api_version.clone(),
            kind: kind.clone(),
            plural: found.name.clone(),
        };
        Ok(Some(match (found.namespaced, namespace.as_str()) {
            (false, _) => Api::all_with(self.client.raw(), &resource),
            (true, "") => Api::namespaced_with(self.client.raw(), "default", &resource),
            (true, namespace) => Api::namespaced_with(self.client.raw(), namespace, &resource),
        }))
    }

    async fn discover(&self, api_version: &str) -> Result<Vec<APIResource>> {
        let what = format!("list the kinds of {api_version}");
        let listed = if api_version.contains('/') {
            self.client.request(&what, self.client.raw().list_api_group_resources(api_version)).await
        } else {
            self.client.request(&what, self.client.raw().list_core_api_resources(api_version)).await
        };
        match listed {
            Err(error) if status_of(&error).is_some_and(|status| status.code == 404) => Ok(Vec::new()),
            listed => Ok(listed?.resources),
        }
    }
}
