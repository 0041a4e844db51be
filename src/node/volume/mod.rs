//! How a Master takes over an etcd member: its EBS volume, and its name in the private zone.

mod device;
mod rules;

use anyhow::{Context, Result};
use aws_sdk_ec2::types::{Volume, VolumeAttachmentState};
use aws_sdk_route53::types::{Change, ChangeAction, ChangeBatch, ResourceRecord, ResourceRecordSet, RrType};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::rules::{Attachment, Candidate, Claim};
use super::BOOT_TIMEOUT;
use super::cloud::Instance;
use super::etcd::Flags;
use crate::aws::clients::Clients;
use crate::aws::filter;
use crate::config::MemberVolume;
use crate::layout::{keys, tags};
use crate::model::EtcdKind;
use crate::record::Record;
use crate::sdk::error::Call;
use crate::state::ClusterState;
use crate::wait::{Seen, Wait};

/// Seconds. API servers and peers follow a replaced Master within this time.
const NAME_TTL: i64 = 5;

/// Says that a member has written data, so that a volume without any is known to have lost it.
#[derive(Serialize, Deserialize)]
pub struct HasRun {
    instance: String,
    time: Timestamp,
}

impl Record for HasRun {
    const FORMAT_VERSION: u32 = 1;
}

impl HasRun {
    pub async fn mark(state: &ClusterState, cluster: EtcdKind, member: &str, instance: &str) -> Result<()> {
        state
            .write(
                &keys::etcd_member(cluster.name(), member),
                &Self { instance: instance.into(), time: Timestamp::now() },
            )
            .await
    }
}

pub struct Takeover<'a> {
    pub clients: &'a Clients,
    pub state: &'a ClusterState,
    pub cluster_id: &'a str,
    pub instance: &'a Instance,
    pub cluster: EtcdKind,
    pub volume: &'a MemberVolume,
    pub flags: Flags,
}

impl Takeover<'_> {
    /// The name comes after the volume, which only one machine can hold.
    pub async fn run(self) -> Result<()> {
        let (id, attached_as) = self.claim().await?;
        let mounted =
            async { self.mount(&id, &attached_as).await.with_context(|| format!("{} on {id}", self.title())) };
        tokio::try_join!(mounted, self.publish_name()).map(drop)
    }

    fn title(&self) -> String {
        format!("etcd member {}/{}", self.cluster.name(), self.volume.member)
    }

    async fn claim(&self) -> Result<(String, String)> {
        let look = || async {
            let candidates = match self.candidates().await {
                Ok(candidates) => candidates,
                Err(error) => return Ok(Seen::Pending(format!("{error:#}"))),
            };
            Ok(match rules::claim(&candidates, &self.instance.node.name, &self.instance.zone)? {
                Claim::Held { id, device } => Seen::Ready((id, device)),
                Claim::Wait(obstacle) => Seen::Pending(obstacle),
                Claim::Attach { id } => match self.attach(&id).await {
                    Ok(()) => Seen::Ready((id, self.volume.device.clone())),
                    Err(error) => Seen::Pending(format!("{error:#}")),
                },
            })
        };
        Wait::new(format!("the volume of {}", self.title()), BOOT_TIMEOUT).until(look).await
    }

    async fn candidates(&self) -> Result<Vec<Candidate>> {
        let wanted = [
            (tags::CLUSTER_ID, self.cluster_id),
            (tags::ETCD_CLUSTER, self.cluster.name()),
            (tags::ETCD_MEMBER, self.volume.member.as_str()),
        ];
        let filters = wanted.map(|(key, value)| filter(&format!("tag:{key}"), [value]));
        let request = self.clients.ec2.describe_volumes().set_filters(Some(filters.into()));
        let volumes = Box::pin(request.into_paginator().items().send().try_collect()).await.call("list volumes")?;
        Ok(volumes.iter().map(candidate).filter(|volume| !volume.state.starts_with("delet")).collect())
    }

    async fn attach(&self, id: &str) -> Result<()> {
        let request = self.clients.ec2.attach_volume().volume_id(id).instance_id(&self.instance.node.name);
        Box::pin(request.device(&self.volume.device).send()).await.call(format!("attach {id}")).map(drop)
    }

    async fn mount(&self, id: &str, attached_as: &str) -> Result<()> {
        let key = keys::etcd_member(self.cluster.name(), &self.volume.member);
        // Listed, because S3 answers a role with so few rights alike for a missing key and a forbidden one.
        let markers = Wait::new("the store's list of members", BOOT_TIMEOUT)
            .retry(|| self.state.store().list(keys::ETCD_MEMBERS));
        let (markers, device) = tokio::try_join!(markers, device::find(id, attached_as))?;
        let has_run = markers.contains(&key);
        if rules::must_format(&device::contents(&device).await?, has_run)? {
            tracing::info!("formatting {id}, which is blank");
            device::format(&device).await?;
        }
        device::mount(id, &device, &self.volume.directory).await?;
        rules::check_data(self.flags.has_data()?, has_run)?;
        tracing::info!("mounted {id} on {}", self.volume.directory);
        Ok(())
    }

    async fn publish_name(&self) -> Result<()> {
        let (host, address) = (&self.volume.host, self.instance.node.address);
        let record = ResourceRecord::builder().value(address.to_string()).build()?;
        let set = ResourceRecordSet::builder().name(host).r#type(RrType::A).ttl(NAME_TTL).resource_records(record);
        let change = Change::builder().action(ChangeAction::Upsert).resource_record_set(set.build()?).build()?;
        let batch = ChangeBatch::builder().changes(change).build()?;
        let publish = || async {
            let zone = self.state.live().await?.and_then(|live| live.zone_id).context("the store names no zone yet")?;
            let request = self.clients.route53.change_resource_record_sets().hosted_zone_id(zone);
            Box::pin(request.change_batch(batch.clone()).send()).await.call("change the record")
        };
        Wait::new(format!("the name {host}"), BOOT_TIMEOUT).retry(publish).await?;
        tracing::info!("published {host} as {address}");
        Ok(())
    }
}

fn candidate(volume: &Volume) -> Candidate {
    let attachment = volume.attachments().iter().find(|held| held.state() != Some(&VolumeAttachmentState::Detached));
    Candidate {
        id: volume.volume_id().unwrap_or_default().into(),
        zone: volume.availability_zone().unwrap_or_default().into(),
        state: volume.state().map_or("in no known state", |state| state.as_str()).into(),
        attachment: attachment.map(|held| Attachment {
            instance: held.instance_id().unwrap_or_default().into(),
            device: held.device().unwrap_or_default().into(),
            leaving: held.state() == Some(&VolumeAttachmentState::Detaching),
        }),
    }
}
