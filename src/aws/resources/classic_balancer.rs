//! What the cloud controller manager makes for a Service that asks for no other kind.

use anyhow::Result;
use aws_sdk_elasticloadbalancing::types::LoadBalancerDescription;

use super::elb::tags_of_existing;
use super::managed::{Managed, text};
use crate::aws::observe::{Observer, Scope};
use crate::aws::step::Step;
use crate::plan::resource::ClassicLoadBalancer;
use crate::plan::{Found, Link};
use crate::sdk::error::Call;

impl Managed for ClassicLoadBalancer {
    async fn observe(observer: &Observer<'_>) -> Result<Vec<Found>> {
        if observer.scope == Scope::Update {
            return Ok(Vec::new());
        }
        let elb = &observer.aws.classic_elb;
        let balancers = all!(elb.describe_load_balancers(), "classic load balancers")?;
        let ask = async |names| {
            let answer = elb.describe_tags().set_load_balancer_names(Some(names)).send().await;
            let answer = answer.call("read the tags of classic load balancers")?;
            Ok(answer
                .tag_descriptions()
                .iter()
                .map(|one| (text(one.load_balancer_name()), tag_map!(one.tags())))
                .collect())
        };
        let mut tags =
            tags_of_existing(balancers.iter().map(|one| text(one.load_balancer_name())).collect(), ask).await?;
        let claim = |balancer: &LoadBalancerDescription| {
            let (name, links) = (balancer.load_balancer_name(), |ids: &[String]| ids.iter().map(Link::id).collect());
            let shape = Self { subnets: links(balancer.subnets()), security_groups: links(balancer.security_groups()) };
            observer.claim(name, tags.remove(name?)?, shape)
        };
        Ok(balancers.iter().filter_map(claim).collect())
    }

    async fn delete(&self, name: &str, step: &Step<'_>) -> Result<()> {
        remove!(step.aws.classic_elb.delete_load_balancer().load_balancer_name(name))
    }
}
