//! Finding what a cluster has. Every kind is asked for at once.

use anyhow::Result;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, try_join_all};

use super::observe::{Observer, Scope};
use super::resources::{self, Managed};
use crate::plan::{Found, Inventory, for_each_kind, resource};

pub async fn inventory(observer: &Observer<'_>) -> Result<Inventory> {
    let (found, machines) = futures::try_join!(try_join_all(each_kind(observer)), resources::machines(observer))?;
    let mut found: Vec<Found> = found.into_iter().flatten().collect();
    resources::link_records(&mut found);
    if observer.scope == Scope::Teardown {
        found.extend(resources::strays(&machines, &found));
    }
    let mut inventory = Inventory::new(found, machines);
    inventory.taken = observer.taken.take();
    Ok(inventory)
}

macro_rules! dispatch {
    ($($(#[$attribute:meta])* $name:ident = $words:literal,)*) => {
        fn each_kind<'a>(observer: &'a Observer<'a>) -> Vec<LocalBoxFuture<'a, Result<Vec<Found>>>> {
            vec![$(resource::$name::observe(observer).boxed_local()),*]
        }
    };
}

for_each_kind!(dispatch);
