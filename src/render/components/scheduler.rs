use super::client_flags::client_flags;
use crate::layout::{self, pki};
use crate::model::{Cluster, Component, PatchTarget};
use crate::render::listener::Listener;
use crate::render::pod::{Blueprint, Health, Mount, Program, StaticPod};
use crate::render::versions::{self, kubernetes_image};

const NAME: &str = "kube-scheduler";

pub struct Scheduler<'a>(pub &'a Cluster);

impl Program for Scheduler<'_> {
    fn blueprint(&self) -> Blueprint {
        let cluster = self.0;
        let health = if versions::release(cluster.version).scheduler_has_readyz {
            Health { liveness: "/livez", readiness: Some("/readyz"), startup: "/livez" }
        } else {
            Health { liveness: "/healthz", readiness: None, startup: "/healthz" }
        };
        Blueprint {
            name: NAME,
            program: NAME,
            image: kubernetes_image(cluster, NAME),
            flags: client_flags(cluster, layout::SCHEDULER_KUBECONFIG, pki::SCHEDULER_SERVER),
            consumed_field: None,
            // File by file: the folder also holds the authority's key, which the scheduler has no use for.
            mounts: vec![
                Mount::file("kubeconfig", layout::SCHEDULER_KUBECONFIG),
                Mount::file("cluster-ca", pki::CA.cert),
                Mount::file("client-cert", pki::SCHEDULER_CLIENT.cert),
                Mount::file("client-key", pki::SCHEDULER_CLIENT.key),
                Mount::file("server-cert", pki::SCHEDULER_SERVER.cert),
                Mount::file("server-key", pki::SCHEDULER_SERVER.key),
            ],
            requests: &[("cpu", "100m")],
            health,
            grace_period: None,
        }
    }

    fn settings(&self) -> &Component {
        &self.0.scheduler
    }

    fn patch_target(&self) -> Option<PatchTarget> {
        Some(PatchTarget::Scheduler)
    }

    fn health_listener(&self, pod: &StaticPod) -> Option<Listener> {
        pod.secure_listener(layout::SCHEDULER_PORT)
    }
}
