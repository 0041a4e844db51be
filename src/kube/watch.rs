//! Following a kind of object: a list, then watches from where it ended.

use std::fmt::Debug;
use std::pin::pin;
use std::time::Duration;

use ::kube::api::{ListParams, WatchEvent, WatchParams};
use ::kube::{Api, Resource, ResourceExt};
use anyhow::{Context, Result, bail};
use futures::TryStreamExt;
use serde::de::DeserializeOwned;
use tokio::time::{sleep, timeout};

use super::Client;

/// Short, because an API server that has lost power ends no watch.
const WATCH_SECONDS: u32 = 15;
const IDLE_TIMEOUT: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 10);

pub enum Event<K> {
    /// Comes first, and again whenever changes were missed.
    Listed(Vec<K>),
    Changed(K),
    Deleted(K),
}

/// Reports the objects that match the field selector, until something fails.
pub async fn follow<K>(
    client: &Client,
    api: &Api<K>,
    fields: &str,
    mut report: impl FnMut(Event<K>) -> Result<()>,
) -> Result<()>
where
    K: Resource + Clone + Debug + DeserializeOwned,
{
    let params = WatchParams::default().fields(fields).timeout(WATCH_SECONDS);
    let mut resume_from = None;
    loop {
        let mut version = match resume_from {
            Some(version) => version,
            None => {
                let list = client.request("list", api.list(&ListParams::default().fields(fields))).await?;
                report(Event::Listed(list.items))?;
                list.metadata.resource_version.unwrap_or_default()
            }
        };
        let one_watch = async {
            let mut events = pin!(api.watch(&params, &version).await?);
            while let Some(event) = events.try_next().await? {
                match event {
                    WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                        version = object.resource_version().unwrap_or_default();
                        report(Event::Changed(object))?;
                    }
                    WatchEvent::Deleted(object) => {
                        version = object.resource_version().unwrap_or_default();
                        report(Event::Deleted(object))?;
                    }
                    WatchEvent::Bookmark(mark) => version = mark.metadata.resource_version,
                    WatchEvent::Error(status) if status.code == 410 => return Ok(None),
                    WatchEvent::Error(status) => bail!("{}", status.message),
                }
            }
            Ok(Some(version))
        };
        resume_from = timeout(IDLE_TIMEOUT, one_watch).await.context("the watch timed out")??;
        // A server that is shutting down may end each watch at once.
        sleep(Duration::from_millis(100)).await;
    }
}
