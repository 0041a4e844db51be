//! How a Master takes over an etcd member: its EBS volume, and its name in the private zone.

mod device;
mod mounts;
mod names;
mod rules;

use anyhow::{Context, Result};

pub use self::mounts::mount;
pub use self::names::keep as keep_names;
use self::rules::Claim;
use super::BOOT_TIMEOUT;
use super::cloud::Instance;
use crate::aws::clients::Clients;
use crate::aws::members;
use crate::config::MemberVolume;
use crate::fleet;
use crate::model::EtcdKind;
use crate::sdk::error::Call;
use crate::state::ClusterState;
use crate::wait::{Seen, Wait};

/// A volume that has held a member's data, and cannot be mounted.
#[derive(Debug, thiserror::Error)]
#[error("the volume is damaged; with a quorum, `keelson rolling-update cluster --yes` gives the member a new one")]
pub struct Damaged(pub EtcdKind);

pub struct Takeover<'a> {
    pub clients: &'a Clients,
    pub state: &'a ClusterState,
    pub cluster_id: &'a str,
    pub instance: &'a Instance,
    pub cluster: EtcdKind,
    pub volume: &'a MemberVolume,
}

impl Takeover<'_> {
    /// The name comes after the volume, which only one machine can hold.
    pub async fn run(self) -> Result<()> {
        let (volume, attached_as) = self.claim().await?;
        let mounted = async {
            self.mount(&volume, &attached_as).await.with_context(|| format!("{} on {}", self.title(), volume.id))
        };
        let (host, address) = (&self.volume.host, self.instance.node.address);
        let named = Wait::new(format!("the name {host}"), BOOT_TIMEOUT);
        tokio::try_join!(mounted, named.retry(|| names::publish(self.clients, self.state, host, address))).map(drop)
    }

    fn title(&self) -> String {
        format!("etcd member {}/{}", self.cluster, self.volume.member)
    }

    async fn claim(&self) -> Result<(fleet::MemberVolume, String)> {
        let look = || async {
            let mut candidates = match members::volumes(self.clients, self.cluster_id).await {
                Ok(candidates) => candidates,
                Err(error) => return Ok(Seen::Pending(format!("{error:#}"))),
            };
            candidates.retain(|volume| volume.is_of(self.cluster, &self.volume.member));
            Ok(match rules::claim(&candidates, &self.instance.node.name, &self.instance.zone)? {
                Claim::Held { device } => Seen::Ready((candidates.remove(0), device)),
                Claim::Wait(obstacle) => Seen::Pending(obstacle),
                Claim::Attach => match self.attach(&candidates[0].id).await {
                    Ok(()) => Seen::Ready((candidates.remove(0), self.volume.device.clone())),
                    Err(error) => Seen::Pending(format!("{error:#}")),
                },
            })
        };
        Wait::new(format!("the volume of {}", self.title()), BOOT_TIMEOUT).until(look).await
    }

    async fn attach(&self, id: &str) -> Result<()> {
        let request = self.clients.ec2.attach_volume().volume_id(id).instance_id(&self.instance.node.name);
        Box::pin(request.device(&self.volume.device).send()).await.call(format!("attach {id}")).map(drop)
    }

    async fn mount(&self, volume: &fleet::MemberVolume, attached_as: &str) -> Result<()> {
        let (id, member) = (&volume.id, &self.volume.member);
        let read_mark = async || match self.state.marked_members().await?[&self.cluster].contains(member) {
            // Listed first, because S3 answers a role with so few rights alike for a missing key and a forbidden one.
            true => self.state.member_mark(self.cluster, member).await,
            false => Ok(None),
        };
        let mark = Wait::new("the store's list of members", BOOT_TIMEOUT).retry(read_mark);
        let (mark, device) = tokio::try_join!(mark, device::find(id, attached_as))?;
        let had_data = mark.is_some_and(|mark| mark.has_run_since(volume.created));
        let mount = async {
            if rules::must_format(&device::contents(&device).await?, had_data)? {
                tracing::info!("formatting {id}, which is blank");
                device::format(&device).await?;
            }
            device::mount(id, &device, &self.volume.directory).await
        };
        mount.await.map_err(|error| if had_data { error.context(Damaged(self.cluster)) } else { error })?;
        tracing::info!("mounted {id} on {}", self.volume.directory);
        Ok(())
    }
}
