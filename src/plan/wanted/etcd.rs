//! A volume for each etcd member.

use super::Builder;
use crate::layout::tags;
use crate::model::{EtcdKind, EtcdMember};
use crate::plan::Tags;
use crate::plan::resource::Volume;

pub fn volume_name(kind: EtcdKind, member: &EtcdMember) -> String {
    format!("{}.etcd-{kind}", member.name)
}

impl Builder<'_> {
    pub(super) fn etcd(&mut self) {
        let (cluster, aws) = (self.inputs.cluster, self.inputs.aws);
        for etcd in cluster.etcd.clusters() {
            for member in &etcd.members {
                let machines = cluster.group(&member.group).and_then(|group| group.machines());
                let subnet = machines.and_then(|machines| aws.subnet(machines.subnets.first()?));
                let (Some(subnet), Some(volume)) = (subnet, &member.volume) else { continue };
                let kind = etcd.kind.name();
                let tags = Tags::from([
                    (tags::ETCD_CLUSTER.into(), kind.into()),
                    (tags::ETCD_MEMBER.into(), member.name.clone()),
                ]);
                let volume = Volume { zone: subnet.zone.clone(), disk: volume.into(), attached: false };
                self.add_tagged(&volume_name(etcd.kind, member), volume.into(), tags);
            }
        }
    }
}
