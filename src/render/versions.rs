//! The one table of what goes with each Kubernetes release.

use std::collections::BTreeMap;

use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, EtcdCluster, Version};

const DEFAULT_REGISTRY: &str = "registry.k8s.io";
const ETCD_MINORS: std::ops::RangeInclusive<u32> = 4..=6;
/// The default wherever that is a 3.5, and the step on the way from an older 3.5 to 3.6.
pub const LAST_OF_3_5: Version = Version::new(3, 5, 27);

pub struct Release {
    minor: u32,
    etcd: Version,
    coredns: &'static str,
    pause: &'static str,
    cloud_controller: &'static str,
    /// The scheduler serves `/livez` and `/readyz` beside `/healthz`.
    pub scheduler_has_readyz: bool,
    /// The AuthenticationConfiguration version that can open single paths to anonymous requests.
    pub anonymous_paths_api: Option<&'static str>,
}

const fn row(
    minor: u32,
    etcd: Version,
    coredns: &'static str,
    pause: &'static str,
    cloud_controller: &'static str,
    scheduler_has_readyz: bool,
    anonymous_paths_api: Option<&'static str>,
) -> Release {
    Release { minor, etcd, coredns, pause, cloud_controller, scheduler_has_readyz, anonymous_paths_api }
}

/// Not etcd 3.6.5, which counts the calls of only one of its listeners, so that a leaving Master cannot wait for them.
static RELEASES: [Release; 7] = [
    row(30, LAST_OF_3_5, "v1.11.1", "3.9", "v1.30.10", false, None),
    row(31, LAST_OF_3_5, "v1.11.3", "3.10", "v1.31.9", true, None),
    row(32, LAST_OF_3_5, "v1.11.3", "3.10", "v1.32.8", true, Some("v1beta1")),
    row(33, LAST_OF_3_5, "v1.12.0", "3.10", "v1.33.4", true, Some("v1beta1")),
    row(34, Version::new(3, 6, 6), "v1.12.1", "3.10.1", "v1.34.3", true, Some("v1")),
    row(35, Version::new(3, 6, 6), "v1.13.1", "3.10.1", "v1.35.2", true, Some("v1")),
    row(36, Version::new(3, 6, 8), "v1.14.2", "3.10.2", "v1.36.1", true, Some("v1")),
];

/// The driver, and the sidecars that its makers ship with that release.
const EBS_CSI: [(&str, &str, &str); 5] = [
    ("driver", "provider-aws/aws-ebs-csi-driver", "v1.64.0"),
    ("provisioner", "sig-storage/csi-provisioner", "v6.3.0"),
    ("attacher", "sig-storage/csi-attacher", "v4.12.0"),
    ("resizer", "sig-storage/csi-resizer", "v2.2.1"),
    ("registrar", "sig-storage/csi-node-driver-registrar", "v2.17.0"),
];

/// A version beyond the table takes its nearest row.
pub fn release(version: Version) -> &'static Release {
    RELEASES.iter().rfind(|release| version.at_least(1, release.minor)).unwrap_or(&RELEASES[0])
}

/// The first release whose row passes the test, as `1.32`.
pub fn first_with(feature: impl Fn(&Release) -> bool) -> String {
    RELEASES.iter().find(|release| feature(release)).map(|release| format!("1.{}", release.minor)).unwrap_or_default()
}

pub fn check_etcd(cluster: &Cluster, found: &mut Diagnostics) {
    for etcd in cluster.etcd.clusters() {
        let version = etcd_version(cluster, etcd);
        let known = format!("3.{} to 3.{}", ETCD_MINORS.start(), ETCD_MINORS.end());
        if !version.at_least(3, *ETCD_MINORS.start()) {
            let fix = "remove the version, so that etcd follows the Kubernetes version";
            found.error(&etcd.origin, format!("etcd {version} is too old: keelson supports {known}"), fix);
        } else if version.at_least(3, ETCD_MINORS.end() + 1) {
            let message = format!("etcd {version} is newer than {known}, so it gets the flags of the last of those");
            found.warning(&etcd.origin, message, "review the rendered files, or use a newer keelson");
        }
    }
}

/// The spec's version, else the one in the tag of the spec's image, else the table's.
pub fn etcd_version(cluster: &Cluster, etcd: &EtcdCluster) -> Version {
    chosen_etcd_version(etcd).unwrap_or(release(cluster.version).etcd)
}

/// As `etcd_version` was in keelson 0.1, which did not record what it built.
pub fn first_etcd_version(cluster: &Cluster, etcd: &EtcdCluster) -> Version {
    let (minor, patch) = match cluster.version.minor {
        ..=30 => (5, 12),
        31 => (5, 15),
        32 => (5, 16),
        33 => (5, 21),
        34 => (6, 5),
        35 => (6, 6),
        36.. => (6, 8),
    };
    chosen_etcd_version(etcd).unwrap_or(Version::new(3, minor, patch))
}

fn chosen_etcd_version(etcd: &EtcdCluster) -> Option<Version> {
    etcd.version.or_else(|| Version::of_image(etcd.component.image.as_deref()?))
}

/// `name:tag` from the cluster's registry.
pub fn image(cluster: &Cluster, name: &str, tag: &str) -> String {
    format!("{}/{name}:{tag}", cluster.assets.container_registry.as_deref().unwrap_or(DEFAULT_REGISTRY))
}

pub fn kubernetes_image(cluster: &Cluster, program: &str) -> String {
    image(cluster, program, &format!("v{}", cluster.version))
}

pub fn pause_image(cluster: &Cluster) -> String {
    image(cluster, "pause", release(cluster.version).pause)
}

pub fn coredns_image(cluster: &Cluster, version: Version) -> String {
    image(cluster, "coredns/coredns", release(version).coredns)
}

pub fn cloud_controller_image(cluster: &Cluster, version: Version) -> String {
    image(cluster, "provider-aws/cloud-controller-manager", release(version).cloud_controller)
}

/// By part.
pub fn ebs_csi_images(cluster: &Cluster) -> BTreeMap<&'static str, String> {
    EBS_CSI.into_iter().map(|(part, name, tag)| (part, image(cluster, name, tag))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_a_row_for_each_supported_release() {
        let supported = Version::OLDEST_KUBERNETES.minor..=Version::NEWEST_KUBERNETES.minor;
        assert!(RELEASES.iter().map(|release| release.minor).eq(supported));
    }
}
