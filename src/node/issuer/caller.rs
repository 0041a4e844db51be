//! From an AWS identity to a machine of one of the cluster's groups.

use super::Refusal;
use crate::aws::instances::Listed;
use crate::config::{Live, LiveGroup};
use crate::layout::tags;
use crate::model::{Node, Role};

#[derive(Debug)]
pub struct Caller {
    pub iam_role: String,
    pub instance_id: String,
}

impl Caller {
    /// EC2 names a role's session after the instance.
    pub fn from_arn(arn: &str, own_account: &str) -> Result<Self, Refusal> {
        match arn.split([':', '/']).collect::<Vec<_>>()[..] {
            ["arn", _, _, _, account, ..] if account != own_account => {
                Err(Refusal(format!("{arn} is in another account")))
            }
            ["arn", _, "sts", "", _, "assumed-role", role, session] if session.starts_with("i-") => {
                Ok(Self { iam_role: role.to_owned(), instance_id: session.to_owned() })
            }
            _ => Err(Refusal(format!("{arn} is not an instance"))),
        }
    }

    /// The caller's group and facts, from what EC2 says of its instance and never from what it claims.
    pub fn place<'a>(&self, instance: Option<&Listed>, live: &'a Live) -> Result<(&'a LiveGroup, Node), Refusal> {
        let refusal = |cause: &str| Refusal(format!("{} {cause}", self.instance_id));
        let instance = instance.filter(|instance| instance.is_up()).ok_or_else(|| refusal("is not running"))?;
        if instance.tag(tags::CLUSTER_ID) != Some(&live.cluster_id) {
            return Err(refusal("is not of this cluster"));
        }
        let group = instance
            .tag(tags::SCALING_GROUP)
            .and_then(|name| live.groups.iter().find(|group| group.auto_scaling_group.as_deref() == Some(name)))
            .ok_or_else(|| refusal("is in none of the cluster's groups"))?;
        if group.iam_role.as_ref() != Some(&self.iam_role) {
            return Err(refusal(&format!(
                "signed as {}, which is not the role of group {}",
                self.iam_role, group.name
            )));
        }
        if !matches!(group.role, Role::Node | Role::ApiServer) {
            return Err(refusal(&format!("is a {}, which gets nothing from the issuer", group.role)));
        }
        let address = instance.address().ok_or_else(|| refusal("has no address yet"))?;
        Ok((group, Node { name: self.instance_id.clone(), address }))
    }
}
