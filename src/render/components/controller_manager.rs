use ipnet::IpNet;
use itertools::Itertools;

use super::client_flags::client_flags;
use crate::layout::{self, pki};
use crate::model::{Cluster, Component, PatchTarget};
use crate::render::context::has_cloud_controller;
use crate::render::listener::Listener;
use crate::render::pod::{Blueprint, Health, Mount, Program, StaticPod};
use crate::render::versions::kubernetes_image;

const NAME: &str = "kube-controller-manager";
pub const MASK_FLAG: &str = "node-cidr-mask-size";
/// The allocator cuts an IPv6 range into at most 2^16 node ranges.
pub const MOST_IPV6_NODE_BITS: u8 = 16;

pub struct ControllerManager<'a>(pub &'a Cluster);

impl Program for ControllerManager<'_> {
    fn blueprint(&self) -> Blueprint {
        let cluster = self.0;
        let mut flags = client_flags(cluster, layout::CONTROLLER_MANAGER_KUBECONFIG, pki::CONTROLLER_MANAGER_SERVER);
        for (name, value) in [
            ("client-ca-file", pki::CA.cert),
            ("cluster-name", &cluster.name),
            ("cluster-signing-cert-file", pki::CA.cert),
            ("cluster-signing-key-file", pki::CA.key),
            ("controllers", "*"),
            ("requestheader-client-ca-file", pki::FRONT_PROXY_CA_CERT),
            ("root-ca-file", pki::CA.cert),
            ("service-account-private-key-file", pki::SERVICE_ACCOUNT_KEY),
            ("service-cluster-ip-range", &cluster.network.services.iter().join(",")),
            ("use-service-account-credentials", "true"),
        ] {
            flags.set(name, value);
        }
        if !cluster.network.pods_in_vpc {
            flags.set("allocate-node-cidrs", true);
            flags.set("cluster-cidr", cluster.network.pods.iter().join(","));
        }
        if has_cloud_controller(cluster) {
            flags.set("cloud-provider", "external");
        }
        let own =
            [Mount::directory("k8s-certs", pki::DIR), Mount::file("kubeconfig", layout::CONTROLLER_MANAGER_KUBECONFIG)];
        Blueprint {
            name: NAME,
            program: NAME,
            image: kubernetes_image(cluster, NAME),
            flags,
            consumed_field: None,
            mounts: Mount::system_certificates().chain(own).collect(),
            requests: &[("cpu", "200m")],
            health: Health { liveness: "/healthz", readiness: None, startup: "/healthz" },
            grace_period: None,
        }
    }

    fn settings(&self) -> &Component {
        &self.0.controller_manager
    }

    fn patch_target(&self) -> Option<PatchTarget> {
        Some(PatchTarget::ControllerManager)
    }

    fn health_listener(&self, pod: &StaticPod) -> Option<Listener> {
        pod.secure_listener(layout::CONTROLLER_MANAGER_PORT)
    }

    /// Sizes IPv6 node ranges where the program's /64 would stop it from starting.
    fn derive_flags(&self, pod: &mut StaticPod) {
        let Some(range) = self.0.network.pods.iter().find(|range| range.addr().is_ipv6()) else { return };
        let flag = family_mask_flag(range);
        if pod.is_users(MASK_FLAG) && !pod.is_users(&flag) {
            pod.remove_flag(&flag);
        } else if !(64 - MOST_IPV6_NODE_BITS..64).contains(&range.prefix_len()) {
            let prefix = range.prefix_len();
            let node_bits = ((128 - prefix) / 2).min(MOST_IPV6_NODE_BITS);
            pod.derive(&flag, &(prefix + node_bits).to_string());
        }
    }
}

pub fn family_mask_flag(range: &IpNet) -> String {
    format!("{MASK_FLAG}-{}", if range.addr().is_ipv4() { "ipv4" } else { "ipv6" })
}
