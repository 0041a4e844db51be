//! The etcd clusters and their members.

use super::values::{report_duplicates, texts_of};
use super::{backups, component, volume};
use crate::diagnostics::{Diagnostics, Origin};
use crate::model::{Etcd, EtcdCluster, EtcdKind, EtcdMember, ExternalEtcd, Group, Role, Version};
use crate::schema::formats;
use crate::spec::fields::cluster::ETCD_CLUSTER;
use crate::spec::fields::components::POD;
use crate::yaml::Node;

const DEFAULT_VOLUME_GIB: u32 = 20;

/// Members are checked against the groups only if `has_all_groups`.
pub fn build(spec: &Node, groups: &[Group], on_aws: bool, has_all_groups: bool, found: &mut Diagnostics) -> Etcd {
    let listed = spec.items_at("etcdClusters");
    if let Some(external) = spec.get("externalEtcd") {
        if !listed.is_empty() {
            found.error(&external.origin, "etcd is both external and local", "keep one of them");
        }
        return Etcd::External(external_etcd(external, found));
    }
    report_duplicates(texts_of(listed, "name"), "etcd cluster", found);
    let masters: Vec<&Group> = groups.iter().filter(|group| group.role == Role::Master).collect();
    let unlisted = Node::map(spec.origin_of("etcdClusters"), []);
    let mut clusters = Vec::new();
    for kind in EtcdKind::ALL {
        let node = listed.iter().find(|node| node.text_at("name") == Some(kind.name()));
        let Some(node) = node.or((kind == EtcdKind::Main).then_some(&unlisted)) else { continue };
        let members = match node.get("etcdMembers") {
            Some(members) => listed_members(members, &masters, has_all_groups, found),
            None if on_aws => masters.iter().filter_map(|group| default_member(group, found)).collect(),
            None => masters.iter().flat_map(|group| host_members(group)).collect(),
        };
        report_duplicates(
            members.iter().filter(|_| on_aws).map(|member| (&member.name, &member.origin)),
            "etcd member",
            found,
        );
        let counted_at = node.get("etcdMembers").map(|members| &members.origin);
        let count = node.get("etcdMembers").map_or(members.len(), |members| members.items().len());
        if let (Some(last), true) = (members.last(), has_all_groups) {
            check_count(count, counted_at.unwrap_or(&last.origin), found);
        }
        clusters.push(cluster(kind, node, members, on_aws, found));
    }
    report_duplicates(clusters.iter().map(|cluster| (&cluster.data_dir, &cluster.origin)), "`dataDir`", found);
    Etcd::Local(clusters)
}

fn check_count(count: usize, origin: &Origin, found: &mut Diagnostics) {
    if count.is_multiple_of(2) {
        let message = format!("etcd has {count} members: an even number tolerates no more failures than {}", count - 1);
        found.error(origin, message, "use an odd number of Masters, such as 1, 3 or 5");
    }
}

fn cluster(
    kind: EtcdKind,
    node: &Node,
    members: Vec<EtcdMember>,
    on_aws: bool,
    found: &mut Diagnostics,
) -> EtcdCluster {
    let mut component = component::build(Some(node), &[POD, ETCD_CLUSTER], found);
    let is_etcds = |variable: &&Node| variable.text_at("name").is_some_and(|name| !name.starts_with(backups::MANAGERS));
    let variables = node.items_at("manager.env").iter().filter(is_etcds);
    component.env.extend(variables.filter_map(|variable| component::env_var(variable, found)));
    for (field, flag) in [("heartbeatInterval", "heartbeat-interval"), ("leaderElectionTimeout", "election-timeout")] {
        if let (Some(given), Some(time)) = (node.get(field), node.text_at(field).and_then(formats::duration)) {
            component.fields.push(component::set(flag, time.as_millis().to_string(), given));
        }
    }
    EtcdCluster {
        kind,
        version: node.parsed_at("version").or_else(|| Version::of_image(node.text_at("image")?)),
        data_dir: node
            .text_at("dataDir")
            .map_or_else(|| kind.default_data_dir(), |path| path.trim_end_matches('/').into()),
        component,
        members,
        backups: backups::build(kind, node, on_aws, found),
        origin: node.origin.clone(),
    }
}

fn external_etcd(node: &Node, found: &mut Diagnostics) -> ExternalEtcd {
    if node.get("endpoints").is_some_and(|endpoints| endpoints.is_list() && endpoints.items().is_empty()) {
        found.error(node.origin_of("endpoints"), "the external etcd has no endpoint", "list its members' client URLs");
    }
    if node.get("certFile").is_some() != node.get("keyFile").is_some() {
        found.error(&node.origin, "`certFile` and `keyFile` go together", "set both or neither");
    }
    ExternalEtcd {
        endpoints: node.strings_at("endpoints"),
        ca_file: node.string_at("caFile"),
        cert_file: node.string_at("certFile"),
        key_file: node.string_at("keyFile"),
    }
}

fn host_members(group: &Group) -> impl Iterator<Item = EtcdMember> {
    group.hosts().iter().map(|host| EtcdMember {
        name: host.node.name.clone(),
        group: group.name.clone(),
        address: Some(host.node.address),
        volume: None,
        origin: host.origin.clone(),
    })
}

fn default_member(group: &Group, found: &mut Diagnostics) -> Option<EtcdMember> {
    let text = |text: &str| Node::string(&group.origin, text);
    let fields = [("name", text(&group.name.replace('.', "-"))), ("instanceGroup", text(&group.name))];
    member(&Node::map(&group.origin, fields), found)
}

fn member(node: &Node, found: &mut Diagnostics) -> Option<EtcdMember> {
    let volume = volume::build(node, &volume::ETCD, DEFAULT_VOLUME_GIB, found);
    Some(EtcdMember {
        name: node.string_at("name")?,
        group: node.string_at("instanceGroup")?,
        address: None,
        volume: Some(volume),
        origin: node.origin.clone(),
    })
}

fn listed_members(list: &Node, masters: &[&Group], has_all_groups: bool, found: &mut Diagnostics) -> Vec<EtcdMember> {
    let members: Vec<EtcdMember> = list.items().iter().filter_map(|node| member(node, found)).collect();
    report_duplicates(texts_of(list.items(), "instanceGroup"), "group of an etcd member", found);
    if !has_all_groups || list.is_null() || members.len() < list.items().len() {
        return members;
    }
    let names: Vec<&str> = masters.iter().map(|group| group.name.as_str()).collect();
    let non_masters: Vec<_> =
        texts_of(list.items(), "instanceGroup").filter(|(name, _)| !names.contains(name)).collect();
    for (name, origin) in &non_masters {
        let fix = if names.is_empty() { "add that group".into() } else { format!("use one of {}", names.join(", ")) };
        found.error(origin, format!("`{name}` is not a Master group"), fix);
    }
    for name in
        names.iter().filter(|name| non_masters.is_empty() && members.iter().all(|member| member.group != **name))
    {
        let fix = format!("add `{{name: …, instanceGroup: {name}}}`");
        found.error(&list.origin, format!("the Master group `{name}` has no member in this etcd cluster"), fix);
    }
    members
}
