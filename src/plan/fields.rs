//! A resource as named values, which is what a preview prints and what a diff compares.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Serialize;

use super::{Inventory, Key, Kind, Link};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    /// Unordered, so that the order of AWS's answer is never drift.
    Set(BTreeSet<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    InPlace,
    /// A difference is refused for this reason.
    Fixed(&'static str),
    /// Sent at creation, and not comparable with what AWS reports later.
    CreationOnly,
}

pub struct Field {
    pub name: String,
    pub value: Value,
    pub mutability: Mutability,
}

impl Field {
    pub fn fixed(&mut self, reason: &'static str) {
        self.mutability = Mutability::Fixed(reason);
    }

    pub fn creation_only(&mut self) {
        self.mutability = Mutability::CreationOnly;
    }
}

/// Collects a resource's fields and the resources that it needs.
pub struct Fields<'a> {
    inventory: &'a Inventory,
    pub list: Vec<Field>,
    pub needs: BTreeSet<Key>,
    /// Linked ids that are not in the inventory.
    pub foreign: Vec<String>,
}

impl<'a> Fields<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        Self { inventory, list: Vec::new(), needs: BTreeSet::new(), foreign: Vec::new() }
    }

    /// Notes a dependency and gives its name, which is the same whether it is linked by key or by id.
    pub fn need(&mut self, link: &Link) -> String {
        self.need_among(link, |kind| kind != Kind::AutoScalingGroup)
    }

    /// An Auto Scaling group may have the name of an instance profile or a key pair, so a link says which it means.
    pub fn link_to_group(&mut self, name: &str, link: &Link) {
        let value = self.need_among(link, |kind| kind == Kind::AutoScalingGroup);
        self.text(name, value);
    }

    fn need_among(&mut self, link: &Link, is_meant: fn(Kind) -> bool) -> String {
        let key = match link {
            Link::Own(key) => key,
            Link::Id(id) => match self.inventory.keys_of(id).find(|key| is_meant(key.kind)) {
                Some(key) => key,
                None => {
                    self.foreign.push(id.clone());
                    return id.clone();
                }
            },
        };
        self.needs.insert(key.clone());
        key.to_string()
    }

    pub fn text(&mut self, name: &str, value: impl Display) -> &mut Field {
        self.push(name, Value::Text(value.to_string()))
    }

    pub fn optional(&mut self, name: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.text(name, value);
        }
    }

    pub fn set(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) -> &mut Field {
        self.push(name, Value::Set(values.into_iter().map(|value| value.to_string()).collect()))
    }

    pub fn link(&mut self, name: &str, link: &Link) -> &mut Field {
        let value = self.need(link);
        self.text(name, value)
    }

    pub fn optional_link(&mut self, name: &str, link: Option<&Link>) {
        if let Some(link) = link {
            self.link(name, link);
        }
    }

    pub fn links(&mut self, name: &str, links: &[Link]) {
        let values: Vec<String> = links.iter().map(|link| self.need(link)).collect();
        self.set(name, values);
    }

    pub fn pairs(&mut self, name: &str, pairs: &super::Tags) {
        self.set(name, pairs.iter().map(|(key, value)| format!("{key}={value}")));
    }

    pub fn get(&self, name: &str) -> Option<&Field> {
        self.list.iter().find(|field| field.name == name)
    }

    fn push(&mut self, name: &str, value: Value) -> &mut Field {
        let index = self.list.len();
        self.list.push(Field { name: name.into(), value, mutability: Mutability::InPlace });
        &mut self.list[index]
    }
}
