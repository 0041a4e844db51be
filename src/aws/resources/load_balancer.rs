use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use aws_sdk_elasticloadbalancingv2::types::{
    self, Action, ActionTypeEnum, Listener, LoadBalancerAttribute, LoadBalancerSchemeEnum, LoadBalancerTypeEnum,
    ProtocolEnum, SubnetMapping,
};

use super::elb::{self, Listed};
use super::managed::{Managed, new_id, text};
use crate::aws::clients::Clients;
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::model::AccessLog;
use crate::plan::resource::{CROSS_ZONE, LoadBalancer};
use crate::plan::{Found, Link, Tags};

const LOGGING: [&str; 3] = ["access_logs.s3.enabled", "access_logs.s3.bucket", "access_logs.s3.prefix"];

pub async fn describe(aws: &Clients, arn: &str) -> Result<types::LoadBalancer> {
    let listed = repeat!(aws.elb.describe_load_balancers().load_balancer_arns(arn))?;
    listed.load_balancers.into_iter().flatten().next().context("the load balancer is gone")
}

async fn listeners(aws: &Clients, arn: &str) -> Result<Vec<Listener>> {
    let (mut listeners, mut marker) = (Vec::new(), None);
    loop {
        let page = repeat!(aws.elb.describe_listeners().load_balancer_arn(arn).set_marker(marker))?;
        listeners.extend(page.listeners.into_iter().flatten());
        marker = page.next_marker.filter(|marker| !marker.is_empty());
        if marker.is_none() {
            return Ok(listeners);
        }
    }
}

fn target(listener: &Listener) -> String {
    text(listener.default_actions().iter().find_map(Action::target_group_arn))
}

async fn read(observer: &Observer<'_>, balancer: &types::LoadBalancer) -> Result<LoadBalancer> {
    let arn = &text(balancer.load_balancer_arn());
    let attributes = async { repeat!(observer.aws.elb.describe_load_balancer_attributes().load_balancer_arn(arn)) };
    let (attributes, listeners) = futures::try_join!(attributes, listeners(observer.aws, arn))?;
    let attribute =
        |key| text(attributes.attributes().iter().find(|it| it.key() == Some(key)).and_then(|it| it.value()));
    let [is_logging, bucket, prefix] = LOGGING.map(attribute);
    Ok(LoadBalancer {
        name: text(balancer.load_balancer_name()),
        public: balancer.scheme() == Some(&LoadBalancerSchemeEnum::InternetFacing),
        subnets: balancer.availability_zones().iter().filter_map(|zone| zone.subnet_id()).map(Link::id).collect(),
        security_groups: balancer.security_groups().iter().map(Link::id).collect(),
        addresses: Vec::new(),
        cross_zone: attribute(CROSS_ZONE) == "true",
        access_log: (is_logging == "true").then_some(AccessLog { bucket, prefix }),
        listeners: listeners.iter().filter_map(|one| Some((one.port()?, Link::Id(target(one))))).collect(),
        dns_name: balancer.dns_name.clone(),
    })
}

impl Managed for LoadBalancer {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let balancers = all!(observer.aws.elb.describe_load_balancers(), "load balancers")?;
        let listed = balancers.iter().map(|item| Listed {
            name: text(item.load_balancer_name()),
            arn: text(item.load_balancer_arn()),
            item,
        });
        elb::in_scope(observer, listed.collect(), async |balancer| read(observer, balancer).await).await
    }

    /// A network load balancer that is made without a security group can never get one.
    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let scheme =
            if self.public { LoadBalancerSchemeEnum::InternetFacing } else { LoadBalancerSchemeEnum::Internal };
        let request = (step.aws.elb.create_load_balancer())
            .name(&self.name)
            .r#type(LoadBalancerTypeEnum::Network)
            .scheme(scheme)
            .set_subnet_mappings(self.mappings(&step.ids(&self.subnets)?, step)?)
            .set_security_groups(Some(Vec::from_iter(step.ids(&self.security_groups)?)))
            .set_tags(elb::tag_list(step.tags));
        let arn = new_id(once!(request)?.load_balancers().iter().find_map(types::LoadBalancer::load_balancer_arn))?;
        Ok((arn, Self { cross_zone: false, access_log: None, listeners: BTreeMap::new(), ..self.clone() }))
    }

    async fn update(&self, old: &Self, arn: &str, step: &Step<'_>) -> Result<()> {
        let elb = &step.aws.elb;
        let (subnets, groups) = (step.ids(&self.subnets)?, step.ids(&self.security_groups)?);
        let old_subnets = step.ids(&old.subnets)?;
        let kept = &subnets & &old_subnets;
        // AWS does not swap a zone's subnet in one request.
        if !kept.is_empty() && kept != subnets && kept != old_subnets {
            repeat!(elb.set_subnets().load_balancer_arn(arn).set_subnet_mappings(self.mappings(&kept, step)?))?;
        }
        if subnets != old_subnets {
            repeat!(elb.set_subnets().load_balancer_arn(arn).set_subnet_mappings(self.mappings(&subnets, step)?))?;
        }
        if groups != step.ids(&old.security_groups)? {
            repeat!(
                elb.set_security_groups().load_balancer_arn(arn).set_security_groups(Some(Vec::from_iter(groups)))
            )?;
        }
        if self.cross_zone != old.cross_zone {
            let attribute = LoadBalancerAttribute::builder().key(CROSS_ZONE).value(self.cross_zone.to_string()).build();
            repeat!(elb.modify_load_balancer_attributes().load_balancer_arn(arn).attributes(attribute))?;
        }
        if self.access_log != old.access_log {
            let values = match &self.access_log {
                Some(AccessLog { bucket, prefix }) => vec!["true", bucket, prefix],
                None => vec!["false"],
            };
            let attributes = LOGGING
                .iter()
                .zip(values)
                .map(|(key, it)| LoadBalancerAttribute::builder().key(*key).value(it).build());
            repeat!(
                elb.modify_load_balancer_attributes().load_balancer_arn(arn).set_attributes(Some(attributes.collect()))
            )?;
        }
        self.update_listeners(old, arn, step).await
    }

    async fn delete(&self, arn: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.elb.delete_load_balancer().load_balancer_arn(arn))
    }

    async fn tag(&self, arn: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        elb::tag(arn, tags, step).await
    }

    async fn untag(&self, arn: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        elb::untag(arn, names, step).await
    }
}

impl LoadBalancer {
    fn mappings(&self, subnets: &BTreeSet<String>, step: &Step<'_>) -> Result<Option<Vec<SubnetMapping>>> {
        let fixed = self.addresses.iter().map(|(subnet, address)| Ok((step.id(subnet)?, address.clone())));
        let fixed: BTreeMap<String, String> = fixed.collect::<Result<_>>()?;
        let mapping = |id: &String| {
            let (mapping, address) = (SubnetMapping::builder().subnet_id(id), fixed.get(id).cloned());
            if self.public { mapping.set_allocation_id(address) } else { mapping.set_private_ipv4_address(address) }
                .build()
        };
        Ok(Some(subnets.iter().map(mapping).collect()))
    }

    async fn update_listeners(&self, old: &Self, arn: &str, step: &Step<'_>) -> Result<()> {
        let elb = &step.aws.elb;
        let current = if old.listeners.is_empty() { Vec::new() } else { listeners(step.aws, arn).await? };
        for (&port, group) in &self.listeners {
            let group = step.id(group)?;
            let forward = Action::builder().r#type(ActionTypeEnum::Forward).target_group_arn(&group).build();
            match current.iter().find(|listener| listener.port() == Some(port)) {
                Some(listener) if target(listener) == group => {}
                Some(listener) => {
                    repeat!(
                        elb.modify_listener().listener_arn(text(listener.listener_arn())).default_actions(forward)
                    )?;
                }
                None => {
                    let request = elb.create_listener().load_balancer_arn(arn).protocol(ProtocolEnum::Tcp).port(port);
                    let request = request.default_actions(forward).set_tags(elb::tag_list(step.tags));
                    repeat!(request, "DuplicateListener")?;
                }
            }
        }
        for listener in current.iter().filter(|one| one.port().is_some_and(|port| !self.listeners.contains_key(&port)))
        {
            remove!(elb.delete_listener().listener_arn(text(listener.listener_arn())))?;
        }
        Ok(())
    }
}
