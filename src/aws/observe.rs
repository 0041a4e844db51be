//! Which of an account's resources are a cluster's.

use std::cell::RefCell;

use super::clients::Clients;
use crate::model::Role;
use crate::plan::names::{Identity, RESOURCE_TAG};
use crate::plan::resource::Variant;
use crate::plan::{Built, Found, Key, Services, Tags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What keelson made.
    Update,
    /// Also what Kubernetes and the cluster's machines made.
    Teardown,
}

pub struct Observer<'a> {
    pub aws: &'a Clients,
    pub identity: &'a Identity,
    pub built: &'a Built,
    pub scope: Scope,
    /// Zone ids and names at which the API may have been published.
    pub public_names: Vec<(String, String)>,
    /// The roles that are expected to have an additional policy, which spares a round trip.
    pub additional_policies: Vec<Role>,
    pub services: Services,
    pub(super) taken: RefCell<Vec<Key>>,
}

impl<'a> Observer<'a> {
    pub fn new(aws: &'a Clients, identity: &'a Identity, built: &'a Built, scope: Scope) -> Self {
        Self {
            aws,
            identity,
            built,
            scope,
            public_names: Vec::new(),
            additional_policies: Vec::new(),
            services: built.aws.as_ref().map(|aws| aws.services.clone()).unwrap_or_default(),
            taken: RefCell::default(),
        }
    }

    /// Whether it is in scope, by its tags alone: AWS's filters are only a way to fetch less.
    pub fn concerns(&self, tags: &Tags) -> bool {
        match self.scope {
            Scope::Update => self.identity.owns(tags) && tags.contains_key(RESOURCE_TAG),
            Scope::Teardown => self.identity.owns(tags) || self.identity.owns_through_kubernetes(tags),
        }
    }

    pub fn claim<T: Variant>(&self, id: Option<&str>, mut tags: Tags, shape: T) -> Option<Found> {
        let id = id.filter(|_| self.concerns(&tags))?;
        let name = tags.get(RESOURCE_TAG).filter(|_| self.identity.owns(&tags)).map_or(id, String::as_str);
        let key = T::KIND.key(name);
        tags.retain(|name, _| !name.starts_with("aws:"));
        Some(Found { key, id: id.into(), resource: shape.into(), tags })
    }

    pub fn name_is_taken(&self, key: Key) {
        self.taken.borrow_mut().push(key);
    }
}
