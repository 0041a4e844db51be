//! The nodes of `--node`, and the groups that they belong to.

use std::collections::HashMap;
use std::str::FromStr;

use itertools::Itertools;

use super::document::{bare_group, name_of};
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{self, Role};
use crate::schema::formats::{self, HOST_ADDRESS, NODE_NAME};
use crate::yaml::Node;

/// `[GROUP:]NAME=IP`.
#[derive(Clone, Debug)]
pub struct NodeArg {
    group: Option<String>,
    node: model::Node,
}

impl FromStr for NodeArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (names, address) = text.split_once('=').ok_or("write [GROUP:]NAME=IP, such as cp-1=192.0.2.11")?;
        let (group, name) = names.split_once(':').map_or((None, names), |(group, name)| (Some(group.into()), name));
        if !(NODE_NAME.accepts)(name) {
            return Err(format!("`{name}` is not {}; write {}", NODE_NAME.name, NODE_NAME.example));
        }
        let address = formats::host_address(address.trim_start_matches('[').trim_end_matches(']'))
            .ok_or_else(|| format!("`{address}` is not {}; write {}", HOST_ADDRESS.name, HOST_ADDRESS.example))?;
        Ok(Self { group, node: model::Node { name: name.into(), address } })
    }
}

impl NodeArg {
    fn origin(&self) -> Origin {
        Origin::new(format!("--node {}={}", self.node.name, self.node.address), 0)
    }
}

/// Finds each node's group. Without a cloud the node also joins the group's hosts, or replaces the one of its name.
pub fn place(
    args: &[NodeArg],
    on_hosts: bool,
    groups: &mut Vec<Node>,
    found: &mut Diagnostics,
) -> Vec<(String, model::Node)> {
    // kubeadm's files name no group.
    if on_hosts && groups.iter().all(|group| group.text_at("spec.role").is_some() && !is_master(group)) {
        groups.insert(0, bare_group(&Origin::default(), "masters", Role::Master));
    }
    for arg in args.iter().duplicates_by(|arg| &arg.node.name) {
        found.error(&arg.origin(), format!("duplicate node name `{}`", arg.node.name), "name each node once");
    }
    for arg in args.iter().duplicates_by(|arg| arg.node.address).filter(|_| !on_hosts) {
        found.error(&arg.origin(), format!("duplicate address {}", arg.node.address), "give each node its own");
    }
    if args.is_empty() {
        return Vec::new();
    }
    let index = Index::of(groups, on_hosts);
    let mut placed = Vec::new();
    for arg in args {
        let listed = index.hosts.get(&arg.node.name);
        match index.group_of(arg, on_hosts) {
            Ok(position) => {
                let group = &mut groups[position];
                if on_hosts {
                    put_host(group, arg, listed.filter(|(group, _)| *group == position).map(|(_, host)| *host));
                }
                placed.push((name_of(group).to_owned(), arg.node.clone()));
            }
            Err(problem) => {
                let names = groups.iter().map(name_of).join(", ");
                found.error(&arg.origin(), problem, format!("write GROUP:NAME=IP with one of the groups {names}"));
            }
        }
    }
    placed
}

/// Positions in the list of groups.
#[derive(Default)]
struct Index {
    groups: HashMap<String, usize>,
    /// By each host's name: the position of its group, and its own in that group.
    hosts: HashMap<String, (usize, usize)>,
    /// The group of a node that names none and is not listed.
    master: Option<usize>,
}

impl Index {
    fn of(groups: &[Node], on_hosts: bool) -> Self {
        let masters: Vec<usize> = groups.iter().positions(is_master).collect();
        // On AWS each Master group is another etcd member, so one cannot stand for the rest.
        let master = masters.first().copied().filter(|_| on_hosts || masters.len() == 1);
        let mut index = Self { master, ..Self::default() };
        for (group, document) in groups.iter().enumerate() {
            index.groups.entry(name_of(document).to_owned()).or_insert(group);
            for (position, host) in document.items_at("spec.hosts").iter().enumerate() {
                index.hosts.extend(host.text_at("name").map(|name| (name.to_owned(), (group, position))));
            }
        }
        index
    }

    fn group_of(&self, arg: &NodeArg, on_hosts: bool) -> Result<usize, String> {
        if let Some(name) = &arg.group {
            return self.groups.get(name).copied().ok_or_else(|| format!("there is no group `{name}`"));
        }
        let name = &arg.node.name;
        let known = if on_hosts { self.hosts.get(name).map(|(group, _)| group) } else { self.groups.get(name) };
        known.copied().or(self.master).ok_or_else(|| "the node's group is ambiguous".to_owned())
    }
}

fn is_master(group: &Node) -> bool {
    group.text_at("spec.role").is_some_and(|role| role.parse() == Ok(Role::Master))
}

fn put_host(group: &mut Node, arg: &NodeArg, in_place_of: Option<usize>) {
    let origin = arg.origin();
    let name = Node::string(&origin, &arg.node.name);
    let host = Node::map(&origin, [("name", name), ("address", Node::string(&origin, arg.node.address.to_string()))]);
    match in_place_of.and_then(|position| group.get_mut("spec.hosts")?.items_mut().get_mut(position)) {
        Some(listed) => *listed = host,
        None => group.push("spec.hosts", host),
    }
}
