//! What AWS has of etcd's members: their volumes, and their names in the private zone.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::Result;
use aws_sdk_ec2::types::{Tag, Volume, VolumeAttachmentState};
use aws_sdk_route53::types::{ChangeAction, ResourceRecord, ResourceRecordSet, RrType};
use jiff::Timestamp;

use super::clients::Clients;
use super::resources::{filter, route53};
use crate::fleet::{Attachment, MemberVolume};
use crate::layout::tags;
use crate::plan::names::RESOURCE_TAG;
use crate::sdk::error::AwsError;

/// Seconds. API servers and peers follow a replaced Master within this time.
const NAME_TTL: i64 = 5;

pub async fn volumes(aws: &Clients, cluster_id: &str) -> Result<Vec<MemberVolume>> {
    let owned = filter(&format!("tag:{}", tags::CLUSTER_ID), [cluster_id]);
    let found =
        all!(aws.ec2.describe_volumes().filters(owned).filters(filter("tag-key", [tags::ETCD_MEMBER])), "volumes")?;
    Ok(found.iter().filter_map(read).filter(|volume| !volume.state.starts_with("delet")).collect())
}

fn read(volume: &Volume) -> Option<MemberVolume> {
    let tag = |key| volume.tags().iter().find(|tag| tag.key() == Some(key))?.value.clone();
    let attachment = volume.attachments().iter().find(|held| held.state() != Some(&VolumeAttachmentState::Detached));
    Some(MemberVolume {
        id: volume.volume_id()?.into(),
        cluster: tag(tags::ETCD_CLUSTER)?,
        member: tag(tags::ETCD_MEMBER)?,
        zone: volume.availability_zone().unwrap_or_default().into(),
        state: volume.state().map_or("in no known state", |state| state.as_str()).into(),
        created: volume.create_time().and_then(|time| Timestamp::from_second(time.secs()).ok()).unwrap_or_default(),
        attachment: attachment.map(|held| Attachment {
            instance: held.instance_id().unwrap_or_default().into(),
            device: held.device().unwrap_or_default().into(),
            leaving: held.state() == Some(&VolumeAttachmentState::Detaching),
        }),
    })
}

/// The volume keeps its data and the cluster's id, and is no member's any more.
pub async fn set_aside(aws: &Clients, volume: &MemberVolume) -> Result<()> {
    let former = Tag::builder().key(tags::SET_ASIDE).value(format!("{}/{}", volume.cluster, volume.member)).build();
    repeat!(aws.ec2.create_tags().resources(&volume.id).tags(former))?;
    let own = [RESOURCE_TAG, tags::ETCD_CLUSTER, tags::ETCD_MEMBER].map(|key| Tag::builder().key(key).build());
    repeat!(aws.ec2.delete_tags().resources(&volume.id).set_tags(Some(own.into()))).map(drop)
}

/// The zone's address records. A zone that has gone has none.
pub async fn names(aws: &Clients, zone: &str) -> Result<BTreeMap<String, IpAddr>> {
    const GONE: &str = "NoSuchHostedZone";
    let records = match route53::records_or_answer(aws, zone, None, &[GONE]).await {
        Err(error) if AwsError::of(&error).is_some_and(|error| error.code == GONE) => Vec::new(),
        records => records?,
    };
    let address = |record: &ResourceRecordSet| record.resource_records().first()?.value().parse().ok();
    Ok(records.iter().filter_map(|record| Some((route53::bare(record.name()), address(record)?))).collect())
}

pub async fn publish_name(aws: &Clients, zone: &str, host: &str, address: IpAddr) -> Result<()> {
    let record = ResourceRecord::builder().value(address.to_string()).build()?;
    let set = ResourceRecordSet::builder().name(host).r#type(RrType::A).ttl(NAME_TTL).resource_records(record);
    route53::change(aws, zone, ChangeAction::Upsert, &[set.build()?]).await
}
