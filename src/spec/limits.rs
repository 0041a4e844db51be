//! Sizes far above any real spec's, past which keelson refuses at once, so that none takes minutes or gigabytes.

use super::fields::machine::SHARED;
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::Role;
use crate::yaml::{self, MAX_BYTES, Node};

/// Of one list or mapping, of one program's flags, and of all patches.
const MOST_ENTRIES: usize = 1000;
const MOST_PATCH_VALUES: usize = 20_000;
const MOST_OBJECT_VALUES: usize = 100_000;
const MOST_GROUPS: usize = 10_000;
const MOST_MASTERS: usize = 99;
/// Nothing that reads these takes more than linear time.
const UNBOUNDED: [&str; 2] = ["hosts", "values"];

/// Memory goes with this: the bytes of text, and more for each value and each mapping.
#[derive(Default)]
pub struct Size(usize);

impl Size {
    const VALUE: usize = 32;
    const MAPPING: usize = 320;

    fn of(node: &Node) -> usize {
        let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
        let own = Self::VALUE + if node.is_map() { Self::MAPPING + keys } else { node.text().map_or(0, str::len) };
        own + node.children().map(Self::of).sum::<usize>()
    }

    pub fn add(&mut self, node: &Node, copies: usize) -> Result<(), Diagnostics> {
        self.0 += Self::of(node) * copies;
        let (cause, fix) = match copies {
            _ if self.0 <= MAX_BYTES => return Ok(()),
            1 => ("this".into(), "leave some out; a large add-on can be a chart from a repository"),
            _ => (format!("a copy of this for each of {copies} groups"), "give it only to the groups that need it"),
        };
        let message = format!("{cause} takes the spec past the limit of {} MiB", MAX_BYTES >> 20);
        Err(Diagnostics::from_error(&node.origin, message, fix))
    }
}

fn values_in(node: &Node) -> usize {
    1 + node.children().map(values_in).sum::<usize>()
}

fn at_most(most: usize, count: usize, what: &str, origin: &Origin) -> Result<(), Diagnostics> {
    let excess =
        || Diagnostics::from_error(origin, format!("{count} {what} are past the limit of {most}"), "use fewer");
    if count > most { Err(excess()) } else { Ok(()) }
}

pub fn check_lists(node: &Node) -> Result<(), Diagnostics> {
    at_most(MOST_ENTRIES, node.items().len() + node.entries().len(), "entries in one list or mapping", &node.origin)?;
    for entry in node.entries() {
        match &*entry.key {
            "extraArgs" | "kubeletExtraArgs" => {
                let flags = entry.node.children().map(|flag| flag.items().len().max(1)).sum();
                at_most(MOST_ENTRIES, flags, "flags", &entry.node.origin)?;
            }
            key if UNBOUNDED.contains(&key) => {}
            _ => check_lists(&entry.node)?,
        }
    }
    node.items().iter().try_for_each(check_lists)
}

/// Once add-ons' files and the folder's patches are in the Cluster.
pub fn check_totals(cluster: &Node, groups: &[Node]) -> Result<(), Diagnostics> {
    at_most(MOST_GROUPS, groups.len(), "groups", &cluster.origin)?;
    let role = |group: &Node| group.parsed_at::<Role>("spec.role");
    let masters = groups.iter().filter(|group| role(group) == Some(Role::Master));
    let masters = masters.map(|group| group.items_at("spec.hosts").len().max(1)).sum();
    at_most(MOST_MASTERS, masters, "Masters", &cluster.origin)?;

    let (mut size, documents) = (Size::default(), || std::iter::once(cluster).chain(groups));
    documents().try_for_each(|document| size.add(document, 1))?;
    let is_shared = |key: &str| key == "masterKubelet" || SHARED.iter().any(|field| field.name == key);
    for shared in cluster.entries_at("spec").iter().filter(|entry| is_shared(&entry.key)) {
        // The first copy has been counted.
        size.0 -= Size::of(&shared.node);
        size.add(&shared.node, groups.len().max(1))?;
    }
    let addons = cluster.items_at("spec.addons");
    for values in addons.iter().filter_map(|addon| addon.get("values")) {
        at_most(MOST_OBJECT_VALUES, values_in(values), "values for one chart", &values.origin)?;
    }
    let policies = cluster.entries_at("spec.additionalPolicies").iter().map(|entry| &entry.node);
    for text in addons.iter().filter_map(|addon| addon.get("manifest")).chain(policies) {
        size.0 -= text.text().map_or(0, str::len);
        for document in yaml::embedded(text).unwrap_or_default() {
            size.add(&document, 1)?;
            let objects = document.get("items").map_or(std::slice::from_ref(&document), Node::items);
            let check = |it: &Node| at_most(MOST_OBJECT_VALUES, values_in(it), "values in one object", &it.origin);
            objects.iter().try_for_each(check)?;
        }
    }

    let (mut patches, mut values) = (0, 0);
    for body in documents().flat_map(|it| it.items_at("spec.patches")).filter_map(|entry| entry.get("patch")) {
        let embedded = yaml::embedded(body).unwrap_or_default();
        for patch in embedded.iter().chain(body.text().is_none().then_some(body)) {
            (patches, values) = (patches + 1, values + values_in(patch));
            at_most(MOST_ENTRIES, patches, "patches", &patch.origin)?;
            at_most(MOST_PATCH_VALUES, values, "values in patches", &patch.origin)?;
            check_lists(patch)?;
        }
    }
    Ok(())
}
