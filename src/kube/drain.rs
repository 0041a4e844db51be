//! The calls of a drain. `roll::drain` says which comes next.

use anyhow::Result;
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use serde_json::json;

use super::nodes::is_daemon;
use super::{Client, status_of};
use crate::objects::has_finished;
use crate::roll::world;

const EVICTIONS_AT_ONCE: usize = 8;

impl Client {
    pub async fn pods_to_move(&self, node: &str) -> Result<Vec<world::Pod>> {
        let read = |pod: &Pod| world::Pod {
            namespace: pod.metadata.namespace.clone().unwrap_or_default(),
            name: pod.metadata.name.clone().unwrap_or_default(),
            uid: pod.metadata.uid.clone().unwrap_or_default(),
            terminating: pod.metadata.deletion_timestamp.is_some(),
            tolerates_cordon: tolerates_cordon(pod),
        };
        Ok(self.pods_on(node).await?.iter().filter(|pod| must_move(pod)).map(read).collect())
    }

    /// Each pod with the reason why it stays, if it does. The drain's own deadline bounds a failure, as it does a refusal.
    pub async fn evict_all<'a>(&self, pods: &'a [world::Pod]) -> Vec<(&'a world::Pod, Option<String>)> {
        let evictions = stream::iter(pods).map(async |pod| {
            (
                pod,
                self.evict(&pod.namespace, &pod.name, &pod.uid)
                    .await
                    .unwrap_or_else(|error| Some(format!("{error:#}"))),
            )
        });
        evictions.buffered(EVICTIONS_AT_ONCE).collect().await
    }

    /// Asks the API to evict a pod. The answer is the cause of a refusal, if it refused.
    async fn evict(&self, namespace: &str, name: &str, uid: &str) -> Result<Option<String>> {
        let eviction = json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": name, "namespace": namespace},
            "deleteOptions": {"preconditions": {"uid": uid}},
        });
        let Err(error) = self.create(&format!("/api/v1/namespaces/{namespace}/pods/{name}/eviction"), &eviction).await
        else {
            return Ok(None);
        };
        let Some(status) = status_of(&error) else { return Err(error) };
        // A conflict means that another pod has taken the name.
        if matches!(status.code, 404 | 409) {
            return Ok(None);
        }
        let causes = status.details.iter().flat_map(|details| &details.causes);
        Ok(Some(causes.map(|cause| &cause.message).next().unwrap_or(&status.message).clone()))
    }
}

/// Static pods, DaemonSets' pods and finished pods stay where they are.
fn must_move(pod: &Pod) -> bool {
    let mirror =
        pod.metadata.annotations.as_ref().is_some_and(|notes| notes.contains_key("kubernetes.io/config.mirror"));
    !(mirror || is_daemon(pod) || has_finished(pod))
}

fn tolerates_cordon(pod: &Pod) -> bool {
    pod.spec.iter().flat_map(|spec| spec.tolerations.iter().flatten()).any(|toleration| {
        matches!(toleration.key.as_deref(), None | Some("" | "node.kubernetes.io/unschedulable"))
            && matches!(toleration.effect.as_deref(), None | Some("" | "NoSchedule"))
    })
}
