//! The AWS calls for each kind of resource.

/// A list of any service's tags, as a map.
macro_rules! tag_map {
    ($tags:expr) => {
        $tags
            .iter()
            .filter_map(|tag| {
                let (key, value): (Option<&str>, Option<&str>) = (tag.key().into(), tag.value().into());
                Some((key?.to_owned(), value.unwrap_or_default().to_owned()))
            })
            .collect::<$crate::plan::Tags>()
    };
}

mod classic_balancer;
mod dns_record;
mod ec2;
mod elb;
mod hosted_zone;
mod ingress_rules;
mod instance;
mod key_pair;
mod launch_template;
mod load_balancer;
mod nat;
mod profile;
mod role;
mod route53;
mod route_table;
mod scaling_group;
mod scaling_policy;
mod security_group;
mod subnet;
mod target_group;
mod volume;
mod vpc;

use anyhow::{Result, bail};
use futures::FutureExt;
use futures::future::LocalBoxFuture;

pub use dns_record::link_records;
pub use ec2::filter;
pub use hosted_zone::zones_named;
pub use instance::{machines, strays};
pub use load_balancer::describe as describe_balancer;
pub use profile::name_in;
pub use role::if_exists;
pub use vpc::dns_attributes;

use super::apply::{Applier, Pass, Step};
use super::observe::Observer;
use crate::plan::resource::*;
use crate::plan::{Change, Found, Tags, for_each_kind};

/// `self` is what is wanted, but in `delete` what was found.
pub trait Managed: Variant + Clone {
    /// A kind that is listed along with another has nothing to do here.
    async fn observe(_: &Observer<'_>) -> Result<Vec<Found>> {
        Ok(Vec::new())
    }

    /// Makes the resource, with its tags, and gives its id and what it is like now. `update` does the rest, so that
    /// an interrupted creation is finished like any other change.
    async fn create(&self, _: &Step<'_>) -> Result<(String, Self)> {
        bail!("keelson makes no {}", Self::KIND)
    }

    async fn update(&self, _old: &Self, _id: &str, _: &Step<'_>) -> Result<()> {
        Ok(())
    }

    /// The part of an update that `Change::takes_away` announces.
    async fn prune(&self, _old: &Self, _id: &str, _: &Step<'_>) -> Result<()> {
        Ok(())
    }

    async fn delete(&self, id: &str, step: &Step<'_>) -> Result<()>;

    async fn tag(&self, id: &str, tags: &Tags, step: &Step<'_>) -> Result<()> {
        ec2::tag(id, tags, step).await
    }

    async fn untag(&self, id: &str, names: Vec<String>, step: &Step<'_>) -> Result<()> {
        ec2::untag(id, names, step).await
    }
}

macro_rules! dispatch {
    ($($(#[$attribute:meta])* $name:ident = $words:literal,)*) => {
        pub fn observe_all<'a>(observer: &'a Observer<'a>) -> Vec<LocalBoxFuture<'a, Result<Vec<Found>>>> {
            vec![$($name::observe(observer).boxed_local()),*]
        }

        pub fn perform<'a>(applier: &'a Applier<'a>, pass: Pass, change: &'a Change) -> LocalBoxFuture<'a, Result<()>> {
            match change.resource() {
                $(Resource::$name(_) => applier.perform_as::<$name>(pass, change).boxed_local()),*
            }
        }
    };
}

for_each_kind!(dispatch);

/// AWS's own spelling of an optional text, where the SDK's types allow it to be missing.
fn text(value: Option<impl AsRef<str>>) -> String {
    value.map(|value| value.as_ref().to_owned()).unwrap_or_default()
}

/// The id in the answer to a creation.
fn new_id(id: Option<&str>) -> Result<String> {
    anyhow::Context::context(id.map(Into::into), "AWS's answer names no id")
}
