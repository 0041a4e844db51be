//! The API's load balancers and names.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use super::Builder;
use crate::layout;
use crate::model::{Group, Role, SubnetKind};
use crate::plan::names::{INTERNAL_API, ISSUER, PRIVATE_ZONE, PUBLIC_API};
use crate::plan::resource::{DnsRecord, HealthCheck, HostedZone, LoadBalancer, TARGET_ATTRIBUTES, TargetGroup};
use crate::plan::{Kind, Link};

const CHECK_INTERVAL_SECONDS: u8 = 5;
const CHECK_THRESHOLD: u8 = 2;
/// How long a load balancer may take to see that a target is up.
pub const HEALTHY_WITHIN: Duration = Duration::from_secs((CHECK_INTERVAL_SECONDS * (CHECK_THRESHOLD + 1)) as u64);

impl Builder<'_> {
    pub(super) fn api(&mut self) {
        let (cluster, api) = (self.inputs.cluster, &self.inputs.aws.api);
        let https = i32::from(layout::LOAD_BALANCER_PORT);
        let zones: Vec<&str> = self.inputs.aws.subnets.iter().map(|subnet| subnet.zone.as_str()).unique().collect();

        let servers = self.target_group(INTERNAL_API, self.inputs.api_port, Some("/readyz"));
        let issuers = self.target_group(ISSUER, layout::ISSUER_PORT, None);
        let kinds = [SubnetKind::Private, SubnetKind::Public, SubnetKind::Utility];
        let subnets = zones.iter().filter_map(|zone| self.first_subnet(zone, &kinds)).collect();
        let listeners = BTreeMap::from([(https, servers), (layout::ISSUER_PORT.into(), issuers)]);
        let internal = self.load_balancer(INTERNAL_API, subnets, listeners);

        // A new etcd member looks for its peers before they have published their names.
        let zone = HostedZone { name: cluster.private_zone(), vpcs: vec![self.vpc()], negative_ttl_seconds: 5 };
        let zone = self.add(PRIVATE_ZONE, zone);
        let name = cluster.api_endpoint().host;
        self.add(&name, DnsRecord { zone, name: name.clone(), target: internal.clone() });

        let published = if api.public { self.public_api(&zones) } else { internal };
        if let (Some(name), Some(zone)) = (&api.public_name, &self.inputs.shared.public_zone) {
            self.add(name, DnsRecord { zone: Link::id(zone), name: name.clone(), target: published });
        }
    }

    fn public_api(&mut self, zones: &[&str]) -> Link {
        let subnets: Vec<String> = zones.iter().filter_map(|zone| self.public_subnet(zone)).collect();
        // A load balancer sends nothing to a zone in which it has no subnet.
        let inputs = self.inputs;
        let servers = inputs.cluster.groups.iter().filter(|group| self.serves_public_api(group));
        let used = servers.filter_map(Group::machines).flat_map(|machines| &machines.subnets);
        let used = used.filter_map(|name| inputs.aws.subnet(name)).map(|subnet| subnet.zone.as_str());
        let missing_zones = used.unique().filter(|zone| self.public_subnet(zone).is_none()).join(", ");
        if !missing_zones.is_empty() {
            self.wanted.problems.push(format!(
                "the public load balancer has no Utility or Public subnet in {missing_zones}, where API servers run; \
                 add one, or set api.loadBalancer.type to Internal"
            ));
        }
        let servers = self.target_group(PUBLIC_API, inputs.api_port, Some("/readyz"));
        self.load_balancer(PUBLIC_API, subnets, BTreeMap::from([(layout::LOAD_BALANCER_PORT.into(), servers)]))
    }

    /// The cluster's target groups that this group's machines are in.
    pub(super) fn target_groups_of(&self, group: &Group) -> Vec<Link> {
        let membership = [
            (INTERNAL_API, group.role.serves_api()),
            (ISSUER, group.role == Role::Master),
            (PUBLIC_API, self.inputs.aws.api.public && self.serves_public_api(group)),
        ];
        membership.into_iter().filter(|(_, member)| *member).map(|(name, _)| Kind::TargetGroup.link(name)).collect()
    }

    /// A tier that may shrink to nothing cannot take over from the Masters.
    fn serves_public_api(&self, group: &Group) -> bool {
        let mut tier = self.inputs.cluster.groups_of(Role::ApiServer).filter_map(Group::machines);
        match group.role {
            Role::ApiServer => true,
            Role::Master => self.inputs.aws.api.include_masters || tier.all(|machines| machines.min_size == 0),
            Role::Node | Role::Bastion => false,
        }
    }

    fn target_group(&mut self, name: &str, port: u16, path: Option<&str>) -> Link {
        let check = HealthCheck {
            protocol: if path.is_some() { "HTTPS" } else { "TCP" }.into(),
            port: "traffic-port".into(),
            path: path.map(Into::into),
            interval_seconds: CHECK_INTERVAL_SECONDS.into(),
            healthy_after: CHECK_THRESHOLD.into(),
            unhealthy_after: CHECK_THRESHOLD.into(),
        };
        let attributes = TARGET_ATTRIBUTES.map(|(name, value)| (name.into(), value.into())).into();
        let aws_name = self.inputs.identity.balancer_name(name);
        self.add(name, TargetGroup { name: aws_name, vpc: self.vpc(), port: port.into(), check, attributes })
    }

    fn load_balancer(&mut self, name: &str, subnets: Vec<String>, listeners: BTreeMap<i32, Link>) -> Link {
        let api = &self.inputs.aws.api;
        let public = name == PUBLIC_API;
        let given = api.additional_security_groups.iter().chain(api.security_group_override.iter().filter(|_| !public));
        let additional = given.filter(|_| public == api.public).unique().map(Link::id);
        let balancer = LoadBalancer {
            name: self.inputs.identity.balancer_name(name),
            public,
            subnets: subnets.iter().map(|name| self.subnet(name)).collect(),
            security_groups: std::iter::once(self.balancer_group(name)).chain(additional).collect(),
            cross_zone: true,
            listeners,
            dns_name: None,
        };
        self.add(name, balancer)
    }
}
