//! The load balancers and names of the API and of the Bastions.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use super::Builder;
use super::firewall::SSH_PORT;
use crate::layout;
use crate::model::{Group, Role, SubnetKind};
use crate::plan::names::{BASTION, INTERNAL_API, ISSUER, PRIVATE_ZONE, PUBLIC_API};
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
        let subnets = match api.subnets.is_empty() || api.public {
            true => zones.iter().filter_map(|zone| self.first_subnet(zone, &kinds)).collect(),
            false => self.chosen_subnets(|group| group.role.serves_api()),
        };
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
        self.bastion_balancer(&zones);
    }

    /// Those of `api.loadBalancer.subnets`. A load balancer sends nothing to a zone in which it has no subnet.
    fn chosen_subnets(&mut self, is_target: impl Fn(&Group) -> bool) -> Vec<String> {
        let (cluster, aws) = (self.inputs.cluster, self.inputs.aws);
        let zone = |name: &String| Some(aws.subnet(name)?.zone.as_str());
        let chosen = aws.api.subnets.iter().map(|subnet| subnet.name.clone()).collect_vec();
        let targets = cluster.groups.iter().filter(|group| is_target(group)).filter_map(Group::machines);
        let used = targets.flat_map(|machines| &machines.subnets).filter_map(zone).unique();
        let missing = used.filter(|used| chosen.iter().all(|name| zone(name) != Some(used))).join(", ");
        if !missing.is_empty() {
            self.wanted
                .problems
                .push(format!("api.loadBalancer.subnets has none in {missing}, where API servers run; add one"));
        }
        chosen
    }

    fn bastion_balancer(&mut self, zones: &[&str]) {
        let inputs = self.inputs;
        let Some(bastion) = inputs.aws.bastion.as_ref().filter(|_| inputs.cluster.has_role(Role::Bastion)) else {
            return;
        };
        let kinds = [SubnetKind::Utility, SubnetKind::Public, SubnetKind::Private];
        let kinds = if bastion.public { &kinds[..2] } else { &kinds[..] };
        let subnets =
            zones.iter().filter_map(|zone| self.first_subnet(zone, kinds)).map(|name| self.subnet(&name)).collect();
        let additional = bastion.additional_security_groups.iter().unique().map(Link::id);
        let balancer = LoadBalancer {
            name: inputs.identity.balancer_name(BASTION),
            public: bastion.public,
            subnets,
            addresses: Vec::new(),
            security_groups: std::iter::once(Kind::SecurityGroup.link(BASTION)).chain(additional).collect(),
            cross_zone: true,
            access_log: None,
            listeners: BTreeMap::from([(SSH_PORT.into(), self.target_group(BASTION, SSH_PORT, None))]),
            dns_name: None,
        };
        if inputs.inventory.shape::<LoadBalancer>(BASTION).is_some_and(|found| found.public != bastion.public) {
            let problem =
                "the Bastions' load balancer cannot change its type; first remove bastionPublicName and update";
            self.wanted.problems.push(problem.into());
        }
        let target = self.add(BASTION, balancer);
        if let Some(zone) = &inputs.shared.public_zone {
            self.add(&bastion.name, DnsRecord { zone: Link::id(zone), name: bastion.name.clone(), target });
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
        let targets =
            inputs.cluster.groups.iter().filter(|group| self.serves_public_api(group)).map(|it| &it.name).collect_vec();
        let subnets = match inputs.aws.api.subnets.is_empty() {
            true => subnets,
            false => self.chosen_subnets(|group| targets.contains(&&group.name)),
        };
        let servers = self.target_group(PUBLIC_API, inputs.api_port, Some("/readyz"));
        self.load_balancer(PUBLIC_API, subnets, BTreeMap::from([(layout::LOAD_BALANCER_PORT.into(), servers)]))
    }

    /// The cluster's target groups that this group's machines are in.
    pub(super) fn target_groups_of(&self, group: &Group) -> Vec<Link> {
        let membership = [
            (INTERNAL_API, group.role.serves_api()),
            (ISSUER, group.role == Role::Master),
            (BASTION, group.role == Role::Bastion && self.inputs.aws.bastion.is_some()),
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
        let addresses = api.subnets.iter().filter_map(|it| Some((self.subnet(&it.name), it.address.clone()?)));
        let balancer = LoadBalancer {
            name: self.inputs.identity.balancer_name(name),
            public,
            subnets: subnets.iter().map(|name| self.subnet(name)).collect(),
            security_groups: std::iter::once(self.balancer_group(name)).chain(additional).collect(),
            addresses: addresses.filter(|_| public == api.public).collect(),
            cross_zone: true,
            access_log: api.access_log.clone().filter(|_| public == api.public),
            listeners,
            dns_name: None,
        };
        self.add(name, balancer)
    }
}
