//! The controller-manager's flags.

use super::rules::Rule::{AtLeast, OneOf, Within};
use super::rules::{NOT_NEGATIVE, POSITIVE, Rules};
use super::settings::Setting;
use super::{election, ranges, serving};
use crate::model::Cluster;

const RULES: &Rules = &[
    ("attach-detach-reconcile-sync-period", AtLeast(1.0)),
    ("cidr-allocator-type", OneOf(&["RangeAllocator", "CloudAllocator", "IPAMFromCluster", "IPAMFromCloud"])),
    ("cloud-provider", OneOf(&["external"])),
    ("concurrent-cron-job-syncs", POSITIVE),
    ("concurrent-daemonset-syncs", POSITIVE),
    ("concurrent-ephemeralvolume-syncs", POSITIVE),
    ("concurrent-horizontal-pod-autoscaler-syncs", POSITIVE),
    ("concurrent-job-syncs", POSITIVE),
    ("concurrent-service-endpoint-syncs", Within(1.0, 50.0)),
    ("concurrent-statefulset-syncs", POSITIVE),
    ("concurrent-validating-admission-policy-status-syncs", POSITIVE),
    ("kube-api-burst", NOT_NEGATIVE),
    ("max-endpoints-per-slice", Within(1.0, 1000.0)),
    ("mirroring-concurrent-service-endpoint-syncs", Within(1.0, 50.0)),
    ("mirroring-max-endpoints-per-subset", Within(1.0, 1000.0)),
];

pub fn check(cluster: &Cluster, flags: &Setting) {
    serving::check_flags(flags);
    flags.hold_to(RULES);
    election::check(election::FLAGS.map(|name| flags.get(name)));
    for controller in flags.get("controllers").members().iter().filter(|it| it.text() != "*") {
        let name = controller.text();
        controller.check_name("controller", name.strip_prefix('-').unwrap_or(name), &["controllers"]);
    }
    for signer in ["kube-apiserver-client", "kubelet-client", "kubelet-serving", "legacy-unknown"] {
        for part in ["cert", "key"] {
            let general = flags.get(&format!("cluster-signing-{part}-file"));
            flags.get(&format!("cluster-signing-{signer}-{part}-file")).excludes(&general);
        }
    }
    ranges::check_flag(&flags.get("service-cluster-ip-range"), &cluster.network.services, "serviceClusterIPRange");
    ranges::check_flag(&flags.get("cluster-cidr"), &cluster.network.pods, "podCIDR");
    ranges::check_node_ranges(cluster, flags);
}
