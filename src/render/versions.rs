//! What goes with each Kubernetes release. Each add-on has its own versions, in `catalog`.

use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, EtcdCluster, Version};

const ETCD_MINORS: std::ops::RangeInclusive<u32> = 4..=6;
/// The default wherever that is a 3.5, and the step on the way from an older 3.5 to 3.6.
pub const LAST_OF_3_5: Version = Version::new(3, 5, 27);

pub struct Release {
    minor: u32,
    etcd: Version,
    pause: &'static str,
    /// The scheduler serves `/livez` and `/readyz` beside `/healthz`.
    pub scheduler_has_readyz: bool,
    /// The AuthenticationConfiguration version that can open single paths to anonymous requests.
    pub anonymous_paths_api: Option<&'static str>,
}

const fn row(
    minor: u32,
    etcd: Version,
    pause: &'static str,
    scheduler_has_readyz: bool,
    anonymous_paths_api: Option<&'static str>,
) -> Release {
    Release { minor, etcd, pause, scheduler_has_readyz, anonymous_paths_api }
}

/// Not etcd 3.6.5, which counts the calls of only one of its listeners, so that a leaving Master cannot wait for them.
static RELEASES: [Release; 7] = [
    row(30, LAST_OF_3_5, "3.9", false, None),
    row(31, LAST_OF_3_5, "3.10", true, None),
    row(32, LAST_OF_3_5, "3.10", true, Some("v1beta1")),
    row(33, LAST_OF_3_5, "3.10", true, Some("v1beta1")),
    row(34, Version::new(3, 6, 6), "3.10.1", true, Some("v1")),
    row(35, Version::new(3, 6, 6), "3.10.1", true, Some("v1")),
    row(36, Version::new(3, 6, 8), "3.10.2", true, Some("v1")),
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

/// `None` for a pod that is no etcd of the cluster's.
pub fn etcd_version_of_pod(cluster: &Cluster, pod: &str) -> Option<Version> {
    let etcd = cluster.etcd.clusters().iter().find(|etcd| etcd.kind.pod_name() == pod)?;
    Some(etcd_version(cluster, etcd))
}

pub fn kubernetes_image(cluster: &Cluster, program: &str) -> String {
    cluster.assets.image(program, &format!("v{}", cluster.version))
}

pub fn etcd_image(cluster: &Cluster, version: Version) -> String {
    cluster.assets.image("etcd", &format!("{version}-0"))
}

pub fn pause_image(cluster: &Cluster) -> String {
    cluster.assets.image("pause", release(cluster.version).pause)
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
