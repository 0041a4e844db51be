//! Rendering many nodes: all are checked before any one's files are handed out.

use std::net::IpAddr;

use itertools::Itertools;

use super::context::Context;
use super::renderer::{self, Renderer};
use super::report::Report;
use super::review::Review;
use super::template::NodeTemplate;
use super::{addons, agreement, versions};
use crate::diagnostics::Diagnostics;
use crate::files::File;
use crate::layout::names::Identity;
use crate::model::{Cluster, Group, Node, Role};

/// Checked files are kept up to this many bytes in all. Those beyond it are made again whenever they are asked for.
const KEPT_BYTES: usize = 32 << 20;

/// Every error and warning that rendering the whole cluster gives.
pub fn validate(cluster: &Cluster) -> Diagnostics {
    Selection::new(cluster, cluster.nodes().collect()).map_or_else(|errors| errors, |selection| selection.warnings)
}

/// The part of `validate` that stops no stored spec from being rendered.
pub fn review(cluster: &Cluster) -> Diagnostics {
    let mut review = Review::new(cluster);
    for group in &cluster.groups {
        review.add(group, &renderer::documents(&Context { cluster, group }, &mut Diagnostics::new()).0);
    }
    review.finish()
}

/// Nodes whose files have passed the checker.
pub struct Selection {
    groups: Vec<Chosen>,
    addons: Vec<File>,
    pub warnings: Diagnostics,
}

struct Chosen {
    role: Role,
    template: NodeTemplate,
    nodes: Vec<Node>,
    /// The own files of the first nodes.
    kept: Vec<Vec<File>>,
}

impl Selection {
    pub fn new(cluster: &Cluster, chosen: Vec<(&Group, Node)>) -> Result<Self, Diagnostics> {
        let mut found = Diagnostics::new();
        versions::check_etcd(cluster, &mut found);
        let mut chosen = chosen.into_iter().map(|(group, node)| (&group.name, node)).into_group_map();
        let (mut groups, mut report) = (Vec::new(), Report::default());
        let (renderer, mut review) = (Renderer::new(cluster), Review::new(cluster));
        let mut checked_bytes = 0;
        for group in &cluster.groups {
            let nodes = chosen.remove(&group.name).unwrap_or_default();
            let mut own = Diagnostics::new();
            let template = renderer.build(group, &mut own);
            review.add(group, &template);
            let mut kept = Vec::new();
            if !own.has_errors() {
                for node in &nodes {
                    let files = template.checked_files(node, &group.origin, &mut report);
                    checked_bytes += files.iter().map(|file| file.content.capacity()).sum::<usize>();
                    kept.extend((checked_bytes <= KEPT_BYTES).then_some(files));
                }
                if let Some(node) = another_machine(group, &nodes) {
                    template.checked_files(&node, &group.origin, &mut report);
                }
            }
            found.extend(own);
            groups.push(Chosen { role: group.role, template: template.redacted(), nodes, kept });
        }
        found.extend(report.into_diagnostics());
        found.extend(review.finish());
        agreement::check(cluster, &mut found);
        let offline = addons::Inputs::new(Identity::unstored(&cluster.name));
        let addons = addons::manifests(cluster, cluster.version, &offline).unwrap_or_else(|errors| {
            found.extend(errors);
            Vec::new()
        });
        Ok(Self { groups, addons: addons::redacted(&addons), warnings: found.into_result()? })
    }

    /// Each node with its files, secrets hidden. A Master's include the add-ons that it applies.
    pub fn nodes(&self) -> impl Iterator<Item = (&Node, Vec<File>)> {
        self.groups.iter().flat_map(move |Chosen { role, template, nodes, kept }| {
            let addons = if *role == Role::Master { &self.addons[..] } else { &[] };
            nodes.iter().enumerate().map(move |(index, node)| {
                let mut files = kept.get(index).cloned().unwrap_or_else(|| template.own_files(node));
                files.extend_from_slice(addons);
                (node, template.with_fixed(files))
            })
        })
    }
}

/// AWS picks a machine's address, so a literal one must not pass just because a sample happens to have it.
fn another_machine(group: &Group, nodes: &[Node]) -> Option<Node> {
    group.machines()?;
    let node = nodes.last()?;
    let address = match node.address {
        IpAddr::V4(address) => IpAddr::V4((address.to_bits() ^ 1).into()),
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() ^ 1).into()),
    };
    Some(Node { name: node.name.clone(), address })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec;

    #[test]
    fn files_that_are_made_again_equal_the_kept_ones() {
        let loaded = spec::load_text("spec.yaml", include_str!("../../testdata/cases/bare-metal.yaml"), false).unwrap();
        let mut selection = Selection::new(&loaded.cluster, loaded.nodes()).unwrap();
        let files = |selection: &Selection| selection.nodes().map(|(_, files)| files).collect::<Vec<_>>();
        let kept = files(&selection);
        assert_eq!(selection.groups[0].kept.len(), 3);
        selection.groups[0].kept.truncate(1);
        assert_eq!(files(&selection), kept);
    }
}
