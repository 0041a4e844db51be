//! The API's names.

use anyhow::Result;
use aws_sdk_route53::types::{AliasTarget, ChangeAction, ResourceRecordSet, RrType};
use futures::future::try_join_all;

use super::describe_balancer;
use super::managed::{Managed, text};
use super::route53::{bare, change, records};
use crate::aws::observe::Observer;
use crate::aws::step::Step;
use crate::plan::names::{BASTION, INTERNAL_API, PUBLIC_API};
use crate::plan::resource::{DnsRecord, LoadBalancer, Variant};
use crate::plan::{Found, Kind, Link, Resource, Tags};

pub fn address_record<'a>(records: &'a [ResourceRecordSet], name: &str) -> Option<&'a ResourceRecordSet> {
    records.iter().find(|record| bare(record.name()) == name && matches!(record.r#type(), RrType::A | RrType::Cname))
}

pub fn found_record(zone: &str, record: &ResourceRecordSet) -> Found {
    let name = bare(record.name());
    let value =
        record.alias_target().map(AliasTarget::dns_name).or(record.resource_records().first().map(|r| r.value()));
    let shape = DnsRecord { zone: Link::id(zone), name: name.clone(), target: Link::Id(bare(&text(value))) };
    Found { id: format!("{zone}/{name}"), key: Kind::DnsRecord.key(name), resource: shape.into(), tags: Tags::new() }
}

/// Route 53 knows a load balancer by its DNS name, and the rest of the inventory by its ARN.
pub fn link_records(found: &mut [Found]) {
    let named =
        |found: &Found| Some((Link::Id(bare(LoadBalancer::of(&found.resource)?.dns_name.as_ref()?)), found.id.clone()));
    let balancers: Vec<(Link, String)> = found.iter().filter_map(named).collect();
    for found in found {
        if let Resource::DnsRecord(record) = &mut found.resource
            && let Some((_, arn)) = balancers.iter().find(|(name, _)| *name == record.target)
        {
            record.target = Link::id(arn);
        }
    }
}

impl Managed for DnsRecord {
    /// A record has no tags. In another's zone it is the cluster's if it names one of the cluster's load balancers.
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let balancers = [INTERNAL_API, PUBLIC_API, BASTION].map(|part| observer.identity.balancer_name(part));
        let read = async |(zone, name): &(String, String)| {
            let records = records(observer.aws, zone, Some(name)).await?;
            let Some(record) = address_record(&records, name) else { return anyhow::Ok(None) };
            let alias = text(record.alias_target().map(AliasTarget::dns_name));
            if balancers.iter().any(|balancer| alias.contains(balancer)) {
                return Ok(Some(found_record(zone, record)));
            }
            observer.name_is_taken(Kind::DnsRecord.key(name));
            Ok(None)
        };
        Ok(try_join_all(observer.public_names.iter().map(read)).await?.into_iter().flatten().collect())
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        self.update(self, "", step).await?;
        Ok((format!("{}/{}", step.id(&self.zone)?, self.name), self.clone()))
    }

    async fn update(&self, old: &Self, id: &str, step: &Step<'_>) -> Result<()> {
        let balancer = describe_balancer(step.aws, &step.id(&self.target)?).await?;
        let alias = (AliasTarget::builder().evaluate_target_health(false))
            .set_dns_name(balancer.dns_name)
            .set_hosted_zone_id(balancer.canonical_hosted_zone_id);
        let record =
            ResourceRecordSet::builder().name(&self.name).r#type(RrType::A).alias_target(alias.build()?).build()?;
        let zone = step.id(&self.zone)?;
        change(step.aws, &zone, ChangeAction::Upsert, &[record]).await?;
        if step.id(&old.zone)? != zone {
            old.delete(id, step).await?;
        }
        Ok(())
    }

    async fn delete(&self, _: &str, step: &Step<'_>) -> Result<()> {
        let zone = step.id(&self.zone)?;
        let records = records(step.aws, &zone, Some(&self.name)).await?;
        change(step.aws, &zone, ChangeAction::Delete, address_record(&records, &self.name).cloned().as_slice()).await
    }
}
