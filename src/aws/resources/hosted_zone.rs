//! The private zone.

use anyhow::{Context, Result};
use aws_sdk_route53::types::{self, ChangeAction, HostedZoneConfig, ResourceRecordSet, RrType, Tag, TagResourceType};

use super::dns_record::{address_record, found_record};
use super::managed::{Managed, new_id, text};
use super::route53::{bare, change, records};
use crate::aws::clients::Clients;
use crate::aws::observe::Observer;
use crate::aws::send::unless_done;
use crate::aws::step::Step;
use crate::plan::names::PRIVATE_ZONE;
use crate::plan::resource::HostedZone;
use crate::plan::{Found, Kind, Link, Tags};
use crate::sdk::error::Call;

const TAGS_PER_REQUEST: usize = 10;

fn zone_id(zone: &types::HostedZone) -> String {
    zone.id().trim_start_matches("/hostedzone/").into()
}

/// The zones of this name, with their ids.
pub async fn zones_named(aws: &Clients, name: &str) -> Result<Vec<(String, types::HostedZone)>> {
    let (name, mut zones, mut next) = (bare(name), Vec::new(), None);
    loop {
        let request = aws.route53.list_hosted_zones_by_name().dns_name(&name).set_hosted_zone_id(next);
        let page = request.send().await.call("list hosted zones")?;
        // The listing starts at the name and goes on to others.
        next = page.next_hosted_zone_id.clone().filter(|_| page.next_dns_name().is_some_and(|next| bare(next) == name));
        zones.extend(page.hosted_zones.into_iter().filter(|zone| bare(zone.name()) == name));
        if next.is_none() {
            return Ok(zones.into_iter().map(|zone| (zone_id(&zone), zone)).collect());
        }
    }
}

impl Managed for HostedZone {
    /// A zone cannot be tagged as it is made, so its caller reference carries the cluster's id.
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        let Some(built) = &observer.built.aws else { return Ok(Vec::new()) };
        let (aws, name, mut found) = (observer.aws, &built.private_zone, Vec::new());
        for (id, zone) in zones_named(aws, name).await? {
            if !zone.caller_reference().starts_with(&observer.identity.id) {
                continue;
            }
            let tags = aws.route53.list_tags_for_resource().resource_type(TagResourceType::Hostedzone).resource_id(&id);
            let details = async { repeat!(aws.route53.get_hosted_zone().id(&id)) };
            let (details, tags, records) =
                futures::try_join!(details, async { repeat!(tags) }, records(aws, &id, None))?;
            let soa = records.iter().find(|record| *record.r#type() == RrType::Soa);
            let shape = Self {
                name: name.clone(),
                vpcs: details.vpcs().iter().filter_map(types::Vpc::vpc_id).map(Link::id).collect(),
                negative_ttl_seconds: soa.and_then(ResourceRecordSet::ttl).unwrap_or_default(),
            };
            let mut tags = tags.resource_tag_set().map(|set| tag_map!(set.tags())).unwrap_or_default();
            tags.retain(|name, _| !name.starts_with("aws:"));
            let api = address_record(&records, &observer.built.endpoint_host);
            found.extend(api.map(|record| found_record(&id, record)));
            found.push(Found { key: Kind::HostedZone.key(PRIVATE_ZONE), id, resource: shape.into(), tags });
        }
        Ok(found)
    }

    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        let vpc = step.optional_id(self.vpcs.first())?.context("a private zone needs a VPC")?;
        let request = (step.aws.route53.create_hosted_zone())
            .name(&self.name)
            .caller_reference(format!("{}-{}", step.cluster_id, step.token()))
            .vpc(in_region(vpc, step))
            .hosted_zone_config(HostedZoneConfig::builder().private_zone(true).comment("made by keelson").build());
        let id = new_id(once!(request)?.hosted_zone().map(zone_id).as_deref())?;
        self.tag(&id, step.tags, step).await?;
        Ok((id, Self { negative_ttl_seconds: 0, ..self.clone() }))
    }

    async fn update(&self, old: &Self, id: &str, step: &Step<'_>) -> Result<()> {
        let (route53, new_vpcs, old_vpcs) = (&step.aws.route53, step.ids(&self.vpcs)?, step.ids(&old.vpcs)?);
        for vpc in new_vpcs.difference(&old_vpcs) {
            let request = route53.associate_vpc_with_hosted_zone().hosted_zone_id(id).vpc(in_region(vpc.clone(), step));
            let look = async || {
                let current = repeat!(route53.get_hosted_zone().id(id))?;
                Ok(current.vpcs().iter().any(|other| other.vpc_id() == Some(vpc)).then_some(()))
            };
            unless_done(async || once!(request.clone()).map(drop), look).await?;
        }
        if !old_vpcs.is_subset(&new_vpcs) {
            let current = repeat!(route53.get_hosted_zone().id(id))?;
            for vpc in current.vpcs().iter().filter(|vpc| !new_vpcs.contains(&text(vpc.vpc_id()))) {
                remove!(route53.disassociate_vpc_from_hosted_zone().hosted_zone_id(id).vpc(vpc.clone()))?;
            }
        }
        if self.negative_ttl_seconds != old.negative_ttl_seconds {
            let mut soa = records(step.aws, id, Some(&self.name)).await?;
            soa.retain(|record| *record.r#type() == RrType::Soa);
            soa.iter_mut().for_each(|record| record.ttl = Some(self.negative_ttl_seconds));
            change(step.aws, id, ChangeAction::Upsert, &soa).await?;
        }
        Ok(())
    }

    async fn delete(&self, id: &str, step: &Step<'_>) -> Result<()> {
        let mut records = records(step.aws, id, None).await?;
        records
            .retain(|record| bare(record.name()) != self.name || !matches!(record.r#type(), RrType::Soa | RrType::Ns));
        change(step.aws, id, ChangeAction::Delete, &records).await?;
        remove!(step.aws.route53.delete_hosted_zone().id(id))
    }

    async fn tag(&self, id: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        let tags: Vec<Tag> = tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect();
        let request = step.aws.route53.change_tags_for_resource().resource_type(TagResourceType::Hostedzone);
        for batch in tags.chunks(TAGS_PER_REQUEST) {
            repeat!(request.clone().resource_id(id).set_add_tags(Some(batch.to_vec())))?;
        }
        Ok(())
    }

    async fn untag(&self, id: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        let request = step.aws.route53.change_tags_for_resource().resource_type(TagResourceType::Hostedzone);
        for batch in names.chunks(TAGS_PER_REQUEST) {
            repeat!(request.clone().resource_id(id).set_remove_tag_keys(Some(batch.to_vec())))?;
        }
        Ok(())
    }
}

fn in_region(vpc: String, step: &Step<'_>) -> types::Vpc {
    types::Vpc::builder().vpc_id(vpc).vpc_region(step.aws.region.as_str().into()).build()
}
