//! The changes that a running cluster would not survive.

use std::collections::HashMap;
use std::fmt::Display;

use itertools::Itertools;

use super::{Aws, Cluster, Etcd, EtcdCluster, EtcdMember, Version};
use crate::diagnostics::{Diagnostics, Origin};

const REBUILD: &str = "change it back, or build a new cluster and move the workloads there";

/// An error for each way in which going from `running` to `wanted` would destroy data or the cluster, and a
/// warning for each that would disturb it.
pub fn refusals(running: &Cluster, wanted: &Cluster) -> Diagnostics {
    let mut changes = Changes { running, wanted, found: Diagnostics::new() };
    changes.kubernetes();
    changes.network();
    match (running.aws(), wanted.aws()) {
        (Some(old), Some(new)) => changes.vpc(old, new),
        (None, None) => {}
        _ => {
            let message = "`cloudProvider` cannot change: the machines and their data would be left behind";
            return Diagnostics::from_error(wanted.origin_of("cloudProvider"), message, REBUILD);
        }
    }
    changes.etcd();
    changes.groups();
    if running.encrypt_secrets && !wanted.encrypt_secrets {
        let message = "encryption at rest cannot be switched off: the API servers could no longer read the Secrets";
        changes.found.error(wanted.origin_of("encryptionConfig"), message, "keep `encryptionConfig: true`");
    }
    if wanted.encrypt_secrets && !running.encrypt_secrets {
        let message = "until every API server is replaced, the old ones cannot read the Secrets that new ones write";
        let fix = "replace them in one go, and then rewrite the existing Secrets to encrypt them";
        changes.found.warning(wanted.origin_of("encryptionConfig"), message, fix);
    }
    changes.found
}

struct Changes<'a> {
    running: &'a Cluster,
    wanted: &'a Cluster,
    found: Diagnostics,
}

impl Changes<'_> {
    fn fixed<T: PartialEq + Display>(&mut self, origin: &Origin, what: &str, (old, new): (T, T), why: &str) {
        if old != new {
            self.found.error(origin, format!("{what} cannot change from {old} to {new}: {why}"), REBUILD);
        }
    }

    fn kubernetes(&mut self) {
        let (old, new) = (self.running.version, self.wanted.version);
        let origin = self.wanted.origin_of("kubernetesVersion");
        // On AWS this may take back an upgrade that was applied but never rolled, which only the machines can tell.
        if self.wanted.aws().is_some() && new < old && !old.at_least(new.major, new.minor.saturating_add(2)) {
            let message = format!("Kubernetes goes back from {old} to {new}");
            self.found.warning(origin, message, format!("`update cluster` refuses this if any machine runs {old}"));
        } else {
            self.version(origin, "Kubernetes", old, new);
        }
    }

    fn version(&mut self, origin: &Origin, program: &str, old: Version, new: Version) {
        if new < old {
            let message =
                format!("{program} cannot go back from {old} to {new}: it may not read what {old} has stored");
            self.found.error(origin, message, format!("use {old} or a later version"));
        } else if new.at_least(old.major, old.minor.saturating_add(2)) {
            let message = format!("{program} cannot go from {old} to {new}: it upgrades one minor version at a time");
            self.found.error(
                origin,
                message,
                format!("upgrade every machine to {}.{} first", old.major, old.minor.saturating_add(1)),
            );
        }
    }

    fn network(&mut self) {
        let (wanted, old, new) = (self.wanted, &self.running.network, &self.wanted.network);
        let [pods, services] = [(&old.pods, &new.pods), (&old.services, &new.services)]
            .map(|(a, b)| (a.iter().join(","), b.iter().join(",")));
        self.fixed(wanted.origin_of("podCIDR"), "the pod range", pods, "every node holds a part of it");
        self.fixed(
            wanted.origin_of("serviceClusterIPRange"),
            "the Service range",
            services,
            "Services hold its addresses",
        );
        if old.plugin != new.plugin {
            let message = "the network plugin changes, so pods on old and new machines may not reach each other";
            self.found.warning(
                wanted.origin_of("networking"),
                message,
                "plan for that until every machine is replaced",
            );
        }
        let domains = (&old.dns_domain, &new.dns_domain);
        self.fixed(wanted.origin_of("clusterDNSDomain"), "the DNS domain", domains, "pods and their tokens hold it");
    }

    fn vpc(&mut self, old: &Aws, new: &Aws) {
        const RUNS: &str = "the cluster's machines run in it";
        let wanted = self.wanted;
        let id = |id: &Option<String>| id.clone().unwrap_or_else(|| "keelson's own".into());
        self.fixed(wanted.origin_of("subnets"), "the region", (&old.region, &new.region), RUNS);
        self.fixed(wanted.origin_of("networkID"), "the VPC", (id(&old.vpc_id), id(&new.vpc_id)), RUNS);
        self.fixed(wanted.origin_of("networkCIDR"), "the VPC's range", (old.cidr, new.cidr), RUNS);
        for (old, new) in new.subnets.iter().filter_map(|new| Some((old.subnet(&new.name)?, new))) {
            let part = |part: &str| format!("the {part} of subnet `{}`", new.name);
            self.fixed(&new.origin, &part("range"), (old.cidr, new.cidr), RUNS);
            self.fixed(&new.origin, &part("zone"), (&old.zone, &new.zone), RUNS);
            self.fixed(&new.origin, &part("id"), (id(&old.id), id(&new.id)), RUNS);
        }
    }

    fn etcd(&mut self) {
        let (old, new) = (&self.running.etcd, &self.wanted.etcd);
        let names = |etcd: &Etcd| match etcd {
            Etcd::External(_) => "external".to_owned(),
            Etcd::Local(clusters) => clusters.iter().map(|cluster| cluster.kind.name()).join(" and "),
        };
        let origin = self.wanted.origin_of("etcdClusters");
        self.fixed(origin, "the etcd clusters", (names(old), names(new)), "their data would be left behind");
        for (old, new) in old.clusters().iter().zip(new.clusters()) {
            self.etcd_cluster(old, new);
        }
    }

    fn etcd_cluster(&mut self, old: &EtcdCluster, new: &EtcdCluster) {
        let name = new.kind.pod_name();
        let members = |cluster: &EtcdCluster| cluster.members.iter().map(|member| &member.name).sorted().join(", ");
        let why = "keelson replaces members but never adds or removes one";
        self.fixed(&new.origin, &format!("the members of {name}"), (members(old), members(new)), why);
        let folders = (&old.data_dir, &new.data_dir);
        self.fixed(&new.origin, &format!("the `dataDir` of {name}"), folders, "its data would be left behind");
        if let (Some(from), Some(to)) = (old.version, new.version) {
            self.version(&new.origin, name, from, to);
        }
        let running: HashMap<_, _> = old.members.iter().map(|member| (&member.name, member)).collect();
        for (old, new) in new.members.iter().filter_map(|new| Some((*running.get(&new.name)?, new))) {
            self.etcd_member(&format!("{name} member `{}`", new.name), old, new);
        }
    }

    fn etcd_member(&mut self, member: &str, old: &EtcdMember, new: &EtcdMember) {
        let origin = &new.origin;
        if let Some(addresses) = old.address.zip(new.address) {
            self.fixed(origin, &format!("the address of {member}"), addresses, "the other members know it by that");
        }
        let Some((from, to)) = old.volume.as_ref().zip(new.volume.as_ref()) else { return };
        let why = "its machine would be removed outside a roll";
        self.fixed(origin, &format!("the group of {member}"), (&old.group, &new.group), why);
        if let Some(zones) = zone(self.running, old).zip(zone(self.wanted, new)) {
            self.fixed(origin, &format!("the zone of {member}"), zones, "its volume stays in its zone");
        }
        let [old_key, new_key] = [from, to].map(|volume| volume.kms_key.as_deref().unwrap_or("the default key"));
        self.fixed(origin, &format!("the KMS key of {member}"), (old_key, new_key), "a volume keeps its key");
        if to.size_gib < from.size_gib {
            let message = format!("the volume of {member} cannot shrink from {} to {} GiB", from.size_gib, to.size_gib);
            self.found.error(origin, message, format!("set `volumeSize` to {} or more", from.size_gib));
        }
    }

    fn groups(&mut self) {
        for new in &self.wanted.groups {
            if let Some(old) = self.running.group(&new.name).filter(|old| old.role != new.role) {
                let message =
                    format!("the role of group `{}` cannot change from {} to {}", new.name, old.role, new.role);
                self.found.error(&new.origin, message, "add a group of the new role, and then delete this one");
            }
        }
    }
}

fn zone<'a>(cluster: &'a Cluster, member: &EtcdMember) -> Option<&'a str> {
    let subnet = cluster.group(&member.group)?.machines()?.subnets.first()?;
    Some(&cluster.aws()?.subnet(subnet)?.zone)
}
