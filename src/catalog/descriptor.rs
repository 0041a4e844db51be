//! What there is to say of a built-in add-on.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Context, Policy};
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, Group, NetworkPlugin};
use crate::schema::{Field, Shape, field};
use crate::yaml::Node;

pub struct BuiltIn {
    pub name: &'static str,
    /// Add-ons are applied in this order.
    pub order: u8,
    /// The mapping of the spec that holds `field`; empty for the spec itself.
    pub parent: &'static str,
    pub field: Field,
    /// Given its field, if the spec has it. `managed: false` leaves an add-on that is on to the user.
    pub is_on: fn(Option<&Node>) -> bool,
    /// The names of the built-in add-ons that must be on too.
    pub needs: &'static [&'static str],
    pub source: Source,
    pub namespace: &'static str,
    /// For its chart, over those of the `Effect::Value` fields; or for its template.
    pub values: fn(&Context) -> Value,
    /// Checks the Cluster's spec, and gives the machines what the add-on needs.
    pub prepare: fn(&Node, &mut Cluster, &mut Diagnostics),
    /// The service account of the pods that call AWS.
    pub account: &'static str,
    /// What those pods may do, with a role of their own or with the Masters'.
    pub rights: fn(&Context, &mut Policy),
    /// What its pods on every node may do, with that node's role.
    pub node_rights: fn(&Context, &mut Policy),
    /// Tags for a group's Auto Scaling group.
    pub group_tags: fn(&Context, &Group) -> BTreeMap<String, String>,
    /// The patterns of the AWS events that it reads from the cluster's queue, by name.
    pub events: fn(&Context) -> Vec<(&'static str, Value)>,
    /// What its operator makes, and what must be available as its own workloads must: kind, namespace and name.
    pub workloads: &'static [[&'static str; 3]],
    pub pod_network: Option<PodNetwork>,
}

pub enum Source {
    Chart {
        repository: &'static str,
        name: &'static str,
        version: fn(&Context) -> String,
    },
    /// keelson's own manifests, where the makers publish no chart.
    Template(&'static str),
}

pub struct PodNetwork {
    pub plugin: NetworkPlugin,
    /// An add-on, chart, workload or image of one of these names is the user's own copy.
    pub marks: &'static [&'static str],
    /// Whether pods have addresses of the VPC, given the add-on's field.
    pub pods_in_vpc: fn(&Node) -> bool,
    /// The IP protocols that it needs between machines. TCP, UDP and ICMP are open anyway.
    pub protocols: fn(&Context) -> &'static [u8],
}

pub const ENABLED: Field = field("enabled", Shape::Bool, "Default: false.");
pub const ON_BY_DEFAULT: Field = field("enabled", Shape::Bool, "Default: true.");
pub const IN_VALUES: &str = "set it in the chart's `values`, with an entry of the add-on's name in `addons`";
pub const MANAGED_PLUGIN: Field =
    field("managed", Shape::Bool, "Whether keelson installs it. Default: true, unless `addons` bring it.");

impl BuiltIn {
    /// A descriptor gives what differs from this.
    pub(super) const PLAIN: Self = Self {
        name: "",
        order: 70,
        parent: "",
        field: ENABLED,
        is_on: |settings| settings.is_some_and(|settings| settings.is_true("enabled")),
        needs: &[],
        source: Source::Template(""),
        namespace: "kube-system",
        values: |_| json!({}),
        prepare: |_, _, _| {},
        account: "",
        rights: |_, _| {},
        node_rights: |_, _| {},
        group_tags: |_, _| BTreeMap::new(),
        events: |_| Vec::new(),
        workloads: &[],
        pod_network: None,
    };

    pub(super) const PLUGIN: Self =
        Self { order: 25, parent: "networking", is_on: |settings| settings.is_some(), ..Self::PLAIN };

    /// Of its field, in the spec.
    pub fn path(&self) -> String {
        [self.parent, self.field.name].join(".").trim_start_matches('.').into()
    }

    /// Whether the spec asks for it, whoever installs it.
    pub fn is_on_in(&self, spec: &Node) -> bool {
        self.field.provider.is_none_or(|only| spec.text_at("cloudProvider") == Some(only))
            && (self.is_on)(spec.get(&self.path()))
    }
}

pub(super) fn unless_disabled(settings: Option<&Node>) -> bool {
    settings.and_then(|settings| settings.bool_at("enabled")) != Some(false)
}
