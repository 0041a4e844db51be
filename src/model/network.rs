use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::Role;

#[derive(Clone, Debug)]
pub struct Network {
    /// One range, or one of each address family. Never empty.
    pub pods: Vec<IpNet>,
    /// As `pods`; the first has room for the API's and the DNS server's addresses.
    pub services: Vec<IpNet>,
    /// Traffic from pods to this range keeps its source address, as does traffic to other pods.
    pub non_masquerade: Option<IpNet>,
    pub dns_domain: String,
    /// In place of the tenth address of the Service range.
    pub dns_address: Option<IpAddr>,
    pub plugin: NetworkPlugin,
    /// Pods have addresses of the VPC, on their machine's interfaces.
    pub pods_in_vpc: bool,
    pub pod_access: PodNetworkAccess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NetworkPlugin {
    Kubenet,
    /// `cni: {}`: a plugin that keelson knows nothing of.
    Other,
    AmazonVpc,
    Calico,
    Cilium,
    Flannel,
    Kindnet,
    Kopeio,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PodNetworkAccess {
    #[default]
    Direct,
    Gateway,
}

impl PodNetworkAccess {
    /// Whether the pod network takes in the machines of a role.
    pub fn reaches(self, role: Role) -> bool {
        role == Role::Node || (role.serves_api() && self == Self::Direct)
    }
}

/// The way out of a closed network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proxy {
    pub url: String,
    /// Names, domains, addresses and ranges that are dialled directly.
    pub excludes: Vec<String>,
}

impl Proxy {
    /// In both cases, since curl and apt read only the lower and some programs only the upper.
    pub fn environment(&self) -> Vec<(String, String)> {
        let variables = [
            ("http_proxy", self.url.clone()),
            ("https_proxy", self.url.clone()),
            ("no_proxy", self.excludes.join(",")),
        ];
        variables
            .into_iter()
            .flat_map(|(name, value)| [(name.to_uppercase(), value.clone()), (name.into(), value)])
            .collect()
    }
}

impl Network {
    pub fn reaches(&self, role: Role) -> bool {
        self.pod_access.reaches(role)
    }

    /// The address of the `kubernetes` Service.
    pub fn api_service_address(&self) -> IpAddr {
        self.service_address(1)
    }

    pub fn dns_service_address(&self) -> IpAddr {
        self.dns_address.unwrap_or(self.default_dns_address())
    }

    pub fn default_dns_address(&self) -> IpAddr {
        self.service_address(10)
    }

    fn service_address(&self, offset: u32) -> IpAddr {
        match self.services[0].network() {
            IpAddr::V4(first) => IpAddr::V4(first.to_bits().wrapping_add(offset).into()),
            IpAddr::V6(first) => IpAddr::V6(first.to_bits().wrapping_add(offset.into()).into()),
        }
    }
}
