//! Which machines a roll updates, and how. It is fixed at the start, so a roll never chases its own replacements.

use std::collections::{BTreeMap, BTreeSet};

use super::survey::InPlace;
use super::world::Method;
use crate::config::Order;
use crate::fleet::{Fleet, Instance};

#[derive(Clone, Default)]
pub struct Scope {
    pub ids: BTreeSet<String>,
    /// Those of them that are not replaced.
    pub in_place: BTreeMap<String, InPlace>,
    /// The selected groups, which matter for their members, and when the workers' release outdates more machines.
    pub groups: BTreeSet<String>,
    /// Whether Master groups that have left the spec are to go.
    pub removes_masters: bool,
    pub workers_held: bool,
    /// Masters are configured for a step on the way to the spec's etcd, and a second roll follows this one.
    pub etcd_held: bool,
    /// The configurations that the workers' release replaced.
    pub superseded: BTreeSet<String>,
    /// The orders that the roll has seen carried out.
    done: BTreeMap<String, Order>,
}

impl Scope {
    pub fn covers(&self, instance: &Instance) -> bool {
        self.ids.contains(&instance.id)
            || instance.config_hash.as_ref().is_some_and(|hash| self.superseded.contains(hash))
    }

    pub fn method(&self, instance: &Instance) -> Method {
        self.in_place.get(&instance.id).map_or(Method::Replace, |change| Method::InPlace { drains: change.drains })
    }

    /// An earlier roll's order may have left work to do.
    pub fn finish(&mut self, id: &str, order: &Order) {
        if self.in_place.get(id).is_some_and(|wanted| order.includes(&wanted.order)) {
            self.ids.remove(id);
            self.in_place.remove(id);
        }
        self.done.insert(id.to_owned(), order.clone());
    }

    /// EC2 may list an instance's old tags for a while.
    pub fn correct(&self, fleet: &mut Fleet) {
        for instance in &mut fleet.instances {
            if let Some(order) = self.done.get(&instance.id) {
                (instance.config_hash, instance.version) = (Some(order.config.clone()), order.version);
            }
        }
    }
}
