//! A security group's rules. They are listed along with their group.

use anyhow::Result;
use aws_sdk_ec2::types::{IpPermission, IpRange, Ipv6Range, PrefixListId, UserIdGroupPair};

use super::managed::{Managed, text};
use crate::aws::step::Step;
use crate::plan::Link;
use crate::plan::resource::{IngressRules, Peer, Rule, Traffic};
use crate::sdk::error::AwsError;

/// Each rule with its description.
pub fn rules(permissions: &[IpPermission]) -> impl Iterator<Item = (Rule, String)> {
    permissions.iter().flat_map(|permission| {
        let (from, to) = (permission.from_port().unwrap_or(-1), permission.to_port().unwrap_or(-1));
        let port = |number: i32| u16::try_from(number).unwrap_or_default();
        let traffic = match permission.ip_protocol().unwrap_or_default() {
            "tcp" | "6" => Traffic::Tcp(port(from), port(to)),
            "udp" | "17" => Traffic::Udp(port(from), port(to)),
            "icmp" | "1" => Traffic::Icmp(from, to),
            "icmpv6" | "58" => Traffic::Icmpv6(from, to),
            other => other.parse().map_or(Traffic::All, Traffic::Protocol),
        };
        let ipv4 = permission.ip_ranges().iter().map(|r| (Peer::Cidr(text(r.cidr_ip())), r.description()));
        let ipv6 = permission.ipv6_ranges().iter().map(|r| (Peer::Cidr(text(r.cidr_ipv6())), r.description()));
        let lists = permission.prefix_list_ids().iter();
        let lists = lists.map(|list| (Peer::PrefixList(text(list.prefix_list_id())), list.description()));
        let groups = permission.user_id_group_pairs().iter();
        let groups = groups.map(|pair| (Peer::Group(Link::Id(text(pair.group_id()))), pair.description()));
        let peers = ipv4.chain(ipv6).chain(lists).chain(groups);
        peers.map(move |(peer, description)| (Rule { traffic, peer }, text(description)))
    })
}

pub fn permission(rule: &Rule, step: &Step<'_>) -> Result<IpPermission> {
    let (protocol, range) = match rule.traffic {
        Traffic::All => ("-1".into(), None),
        Traffic::Tcp(from, to) => ("tcp".into(), Some((from.into(), to.into()))),
        Traffic::Udp(from, to) => ("udp".into(), Some((from.into(), to.into()))),
        Traffic::Icmp(kind, code) => ("icmp".into(), Some((kind, code))),
        Traffic::Icmpv6(kind, code) => ("icmpv6".into(), Some((kind, code))),
        Traffic::Protocol(number) => (number.to_string(), None),
    };
    let (from, to) = range.unzip();
    let builder = IpPermission::builder().ip_protocol(protocol).set_from_port(from).set_to_port(to);
    let builder = match &rule.peer {
        Peer::Cidr(range) if range.contains(':') => builder.ipv6_ranges(Ipv6Range::builder().cidr_ipv6(range).build()),
        Peer::Cidr(range) => builder.ip_ranges(IpRange::builder().cidr_ip(range).build()),
        Peer::PrefixList(id) => builder.prefix_list_ids(PrefixListId::builder().prefix_list_id(id).build()),
        Peer::Group(group) => builder.user_id_group_pairs(UserIdGroupPair::builder().group_id(step.id(group)?).build()),
    };
    Ok(builder.build())
}

impl Managed for IngressRules {
    async fn create(&self, step: &Step<'_>) -> Result<(String, Self)> {
        Ok((format!("of {}", step.id(&self.group)?), Self { rules: Vec::new(), ..self.clone() }))
    }

    async fn update(&self, old: &Self, _: &str, step: &Step<'_>) -> Result<()> {
        let request = step.aws.ec2.authorize_security_group_ingress().group_id(step.id(&self.group)?);
        let authorize = async |rules| send!(request.clone().set_ip_permissions(Some(rules)), Repeat).map(drop);
        in_one_or_each(self.beyond(&old.rules, step)?, "InvalidPermission.Duplicate", authorize).await
    }

    async fn prune(&self, old: &Self, _: &str, step: &Step<'_>) -> Result<()> {
        old.revoke(&self.rules, step).await
    }

    async fn delete(&self, _: &str, step: &Step<'_>) -> Result<()> {
        self.revoke(&[], step).await
    }
}

impl IngressRules {
    fn beyond(&self, others: &[Rule], step: &Step<'_>) -> Result<Vec<IpPermission>> {
        let resolve = |rules: &[Rule]| rules.iter().map(|rule| permission(rule, step)).collect::<Result<Vec<_>>>();
        let others = resolve(others)?;
        Ok(resolve(&self.rules)?.into_iter().filter(|rule| !others.contains(rule)).collect())
    }

    async fn revoke(&self, keep: &[Rule], step: &Step<'_>) -> Result<()> {
        let request = step.aws.ec2.revoke_security_group_ingress().group_id(step.id(&self.group)?);
        let revoke = async |rules| send!(request.clone().set_ip_permissions(Some(rules)), Remove).map(drop);
        in_one_or_each(self.beyond(keep, step)?, "InvalidPermission.NotFound", revoke).await
    }
}

/// AWS refuses a whole request if one of its rules needs no work, which it says with the code `done`.
async fn in_one_or_each(
    rules: Vec<IpPermission>,
    done: &str,
    send: impl AsyncFn(Vec<IpPermission>) -> Result<()>,
) -> Result<()> {
    let is_done = |result: &Result<()>| result.as_ref().err().and_then(AwsError::of).is_some_and(|e| e.code == done);
    if rules.is_empty() {
        return Ok(());
    }
    let together = send(rules.clone()).await;
    if !is_done(&together) {
        return together;
    }
    for rule in rules {
        let alone = send(vec![rule]).await;
        if !is_done(&alone) {
            alone?;
        }
    }
    Ok(())
}
