//! What the calls for one resource have at hand.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;

use super::clients::Clients;
use crate::plan::{Inventory, Key, Link, Tags};

/// One resource's view of the work.
pub struct Step<'a> {
    /// Sends each request once, for `once!`, `repeat!` and `remove!`.
    pub aws: &'a Clients,
    /// Retries by itself, for listings with pages.
    pub reader: &'a Clients,
    pub key: &'a Key,
    pub tags: &'a Tags,
    pub cluster_id: &'a str,
    /// Grows as resources are made.
    pub inventory: &'a RefCell<Inventory>,
    /// Names this run of `update`.
    pub run: &'a str,
}

impl Step<'_> {
    pub fn id(&self, link: &Link) -> Result<String> {
        match link {
            Link::Id(id) => Ok(id.clone()),
            Link::Own(key) => self.inventory.borrow().require_id(key),
        }
    }

    pub fn ids(&self, links: &[Link]) -> Result<BTreeSet<String>> {
        links.iter().map(|link| self.id(link)).collect()
    }

    pub fn optional_id(&self, link: Option<&Link>) -> Result<Option<String>> {
        link.map(|link| self.id(link)).transpose()
    }

    /// The same for every attempt of this run, and new in the next, which may have to make the resource again.
    pub fn token(&self) -> String {
        format!("{}-{}", self.run, crate::plan::names::digest(&self.key.to_string()))
    }
}
