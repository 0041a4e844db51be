//! Which nodes the pod network reaches.

use crate::model::{PodNetworkAccess, Role};

pub fn has_pod_network(access: PodNetworkAccess, role: Role) -> bool {
    role == Role::Node || (role.serves_api() && access == PodNetworkAccess::Direct)
}
