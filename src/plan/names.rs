//! The names and tags that AWS sees.

use super::{Key, Tags};
pub use crate::layout::names::{Identity, digest, partition};
use crate::layout::tags;
use crate::model::{Role, SubnetKind};

/// The tag that holds a resource's `Key::name`.
pub const RESOURCE_TAG: &str = "keelson.io/resource";

pub const NETWORK: &str = "main";
pub const PRIVATE_ZONE: &str = "private";
pub const INTERNAL_API: &str = "api-internal";
pub const PUBLIC_API: &str = "api-public";
pub const ISSUER: &str = "issuer";
pub const BASTION: &str = "bastion-ssh";
/// The queue in which AWS announces that it will take a machine.
pub const INTERRUPTIONS: &str = "interruptions";

const TAG_VALUE_LIMIT: usize = 256;

/// The name of a role's IAM role and of its instance profile.
pub fn role_name(cluster_name: &str, cluster_id: &str, role: Role) -> String {
    Identity { name: cluster_name.into(), id: cluster_id.into() }.aws_name(&role.slug(), 64)
}

/// The tag by which Kubernetes finds the subnets for a Service's load balancer.
pub fn subnet_role_tag(kind: SubnetKind) -> String {
    format!("kubernetes.io/role/{}", if kind == SubnetKind::Private { "internal-elb" } else { "elb" })
}

impl Identity {
    /// For load balancers and target groups: 32 letters, digits and inner hyphens.
    pub fn balancer_name(&self, part: &str) -> String {
        self.aws_name(part, 32).replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    }

    pub fn policy_name(scaling_group: &str) -> String {
        format!("cpu.{scaling_group}")
    }

    pub fn tags(&self, key: &Key) -> Tags {
        let mut all = self.cluster_tags(&key.name);
        all.insert(RESOURCE_TAG.into(), key.name.clone());
        all
    }

    pub fn cluster_tags(&self, part: &str) -> Tags {
        Tags::from([
            ("Name".into(), format!("{part}.{}", self.name).chars().take(TAG_VALUE_LIMIT).collect()),
            (tags::CLUSTER_ID.into(), self.id.clone()),
            (tags::CLUSTER_NAME.into(), self.name.clone()),
            (tags::kubernetes_cluster(&self.id), "owned".into()),
        ])
    }

    pub fn owns(&self, found: &Tags) -> bool {
        found.get(tags::CLUSTER_ID) == Some(&self.id)
    }

    /// Whether Kubernetes made it for this cluster. The value `shared` marks what is only lent to it.
    pub fn owns_through_kubernetes(&self, found: &Tags) -> bool {
        found.get(&tags::kubernetes_cluster(&self.id)).is_some_and(|value| value == "owned")
    }
}
