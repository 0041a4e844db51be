//! What programs no longer take, since when, and what to use in its place.

/// A program, the minor version from which it lacks the flag, the flag, and the fix.
#[rustfmt::skip]
const DROPPED: &[(&str, u32, &str, &str)] = &[
    ("kube-apiserver", 24, "address", BIND_ADDRESS),
    ("kube-apiserver", 19, "basic-auth-file", "use --token-auth-file, client certificates or --oidc-issuer-url"),
    ("kube-apiserver", 24, "enable-swagger-ui", "remove it: the API is described at /openapi/v3"),
    ("kube-apiserver", 24, "experimental-encryption-provider-config", "use --encryption-provider-config"),
    ("kube-apiserver", 24, "insecure-bind-address", BIND_ADDRESS),
    ("kube-apiserver", 24, "insecure-port", SECURE_PORT),
    ("kube-apiserver", 22, "kubelet-https", "remove it: kubelets are always reached over HTTPS"),
    ("kube-apiserver", 27, "master-service-namespace", "remove it: the kubernetes Service is always in `default`"),
    ("kube-apiserver", 24, "port", SECURE_PORT),
    ("kube-apiserver", 25, "service-account-api-audiences", "use --api-audiences"),
    ("kube-apiserver", 24, "target-ram-mb", "remove it: watch caches size themselves"),
    ("kube-apiserver", 31, "cloud-provider-gce-l7lb-src-cidrs", CLOUD_CONTROLLER),
    ("kube-apiserver", 33, "cloud-config", CLOUD_CONTROLLER),
    ("kube-apiserver", 33, "cloud-provider", CLOUD_CONTROLLER),
    ("kube-controller-manager", 24, "address", BIND_ADDRESS),
    ("kube-controller-manager", 27, "enable-taint-manager", "remove it, or list -taint-eviction-controller in --controllers"),
    ("kube-controller-manager", 25, "experimental-cluster-signing-duration", "use --cluster-signing-duration"),
    ("kube-controller-manager", 22, "horizontal-pod-autoscaler-use-rest-clients", "remove it: the metrics APIs are always used"),
    ("kube-controller-manager", 27, "pod-eviction-timeout", "use the API server's --default-unreachable-toleration-seconds"),
    ("kube-controller-manager", 24, "port", SECURE_PORT),
    ("kube-controller-manager", 31, "horizontal-pod-autoscaler-downscale-delay", "use --horizontal-pod-autoscaler-downscale-stabilization"),
    ("kube-controller-manager", 31, "horizontal-pod-autoscaler-upscale-delay", "set behavior.scaleUp on the autoscaler itself"),
    ("kube-controller-manager", 31, "volume-host-allow-local-loopback", NO_EFFECT),
    ("kube-controller-manager", 31, "volume-host-cidr-denylist", NO_EFFECT),
    ("kube-scheduler", 24, "address", BIND_ADDRESS),
    ("kube-scheduler", 22, "algorithm-provider", SCHEDULER_CONFIG),
    ("kube-scheduler", 28, "lock-object-name", "use --leader-elect-resource-name"),
    ("kube-scheduler", 28, "lock-object-namespace", "use --leader-elect-resource-namespace"),
    ("kube-scheduler", 23, "policy-config-file", SCHEDULER_CONFIG),
    ("kube-scheduler", 23, "policy-configmap", SCHEDULER_CONFIG),
    ("kube-scheduler", 24, "port", SECURE_PORT),
    ("kube-scheduler", 22, "scheduler-name", SCHEDULER_CONFIG),
    ("kubelet", 15, "allow-privileged", "remove it: Pod Security admission decides that"),
    ("kubelet", 30, "azure-container-registry-config", "use --image-credential-provider-config"),
    ("kubelet", 24, "cni-bin-dir", RUNTIME),
    ("kubelet", 24, "cni-conf-dir", RUNTIME),
    ("kubelet", 27, "container-runtime", "remove it: containerRuntimeEndpoint, which keelson sets, is enough"),
    ("kubelet", 24, "dynamic-config-dir", "use kubelet.config in the spec"),
    ("kubelet", 24, "image-pull-progress-deadline", RUNTIME),
    ("kubelet", 24, "network-plugin", RUNTIME),
    ("kubelet", 24, "non-masquerade-cidr", "use nonMasqueradeCIDR in the spec"),
    ("kubelet", 31, "iptables-drop-bit", NO_EFFECT),
    ("kubelet", 31, "iptables-masquerade-bit", NO_EFFECT),
    ("kubelet", 31, "keep-terminated-pod-volumes", NO_EFFECT),
    ("kubelet", 34, "cloud-config", CLOUD_CONTROLLER),
    ("kubelet", 34, "register-schedulable", "use the group's taints"),
    ("kubelet", 35, "pod-infra-container-image", RUNTIME),
    ("etcd", 5, "debug", "use --log-level=debug"),
    ("etcd", 5, "log-output", "use --log-outputs"),
    ("etcd", 5, "log-package-levels", "use --log-level"),
    ("etcd", 6, "enable-v2", "remove it: Kubernetes uses the v3 API alone"),
    ("etcd", 6, "experimental-enable-v2v3", "remove it: Kubernetes uses the v3 API alone"),
    ("etcd", 6, "experimental-initial-corrupt-check", "remove it: keelson sets --feature-gates=InitialCorruptCheck=true"),
    ("etcd", 6, "experimental-watch-progress-notify-interval", "use --watch-progress-notify-interval"),
    ("etcd", 6, "proxy", "remove it: members do not run as proxies"),
];

const BIND_ADDRESS: &str = "use --bind-address, or the bindAddress field";
const SECURE_PORT: &str = "remove it: there is only HTTPS, on --secure-port";
const CLOUD_CONTROLLER: &str = "remove it: the cloud controller manager does that work";
const SCHEDULER_CONFIG: &str = "use a profile in the file that --config names";
const RUNTIME: &str = "remove it: that is now a setting of containerd";
const NO_EFFECT: &str = "remove it: it no longer has any effect";

/// Every Kubernetes program lost these in 1.26.
const FILE_LOGGING: [&str; 11] = [
    "add-dir-header",
    "alsologtostderr",
    "log-backtrace-at",
    "log-dir",
    "log-file",
    "log-file-max-size",
    "logtostderr",
    "one-output",
    "skip-headers",
    "skip-log-headers",
    "stderrthreshold",
];

const PLUGINS: [(u32, &str, &str); 6] = [
    (20, "PodPreset", "remove it: a mutating webhook can do that work"),
    (21, "DenyEscalatingExec", POD_SECURITY),
    (21, "DenyExecOnPrivileged", POD_SECURITY),
    (25, "PodSecurityPolicy", POD_SECURITY),
    (30, "SecurityContextDeny", POD_SECURITY),
    (31, "PersistentVolumeLabel", "remove it: CSI drivers give volumes their zones"),
];
const POD_SECURITY: &str = "remove it: PodSecurity, which is on, follows each namespace's labels";

/// Gates that went before the oldest version in `facts`, by the first minor version without them.
#[rustfmt::skip]
const GATES: [(u32, &str); 9] = [
    (22, "AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSIMigrationAWSComplete EvenPodsSpread \
          RotateKubeletClientCertificate TokenRequest TokenRequestProjection VolumePVCDataSource"),
    (23, "BalanceAttachedNodeVolumes CRIContainerLogRotation CSINodeInfo ExternalPolicyForExternalIP \
          LegacyNodeRoleBehavior NodeDisruptionExclusion RootCAConfigMap RunAsGroup SCTPSupport ServiceAppProtocol \
          ServiceNodeExclusion ServiceTopology Sysctls VolumeSnapshotDataSource"),
    (24, "BoundServiceAccountTokenVolume CronJobControllerV2 NamespaceDefaultLabelName NodeLease \
          ServiceAccountIssuerDiscovery StartupProbe SupportNodePidsLimit SupportPodPidsLimit"),
    (25, "CSIServiceAccountToken EndpointSlice EndpointSliceNodeName EndpointSliceProxying GenericEphemeralVolume \
          HugePageStorageMediumSize IPv6DualStack ImmutableEphemeralVolumes IngressClassNamespacedParams RuntimeClass \
          SetHostnameAsFQDN StorageObjectInUseProtection StreamingProxyRedirects TTLAfterFinished \
          ValidateProxyRedirects VolumeSubpath VolumeSubpathEnvExpansion WarningHeaders"),
    (26, "AllowInsecureBackendProxy CSIMigrationOpenStack CSIVolumeFSGroupPolicy CSRDuration ConfigurableFSGroupPolicy \
          DefaultPodTopologySpread DynamicKubeletConfig IndexedJob NonPreemptingPriority PodAffinityNamespaceSelector \
          PodDisruptionBudget PodOverhead PreferNominatedNode SelectorIndex ServiceLBNodePortControl \
          ServiceLoadBalancerClass SuspendJob"),
    (27, "CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk ControllerManagerLeaderMigration \
          DaemonSetUpdateSurge EphemeralContainers ExpandCSIVolumes ExpandInUsePersistentVolumes \
          ExpandPersistentVolumes IdentifyPodOS LocalStorageCapacityIsolation NetworkPolicyEndPort \
          StatefulSetMinReadySeconds"),
    (28, "AdvancedAuditing CSIMigrationGCE CSIStorageCapacity DelegateFSGroupToCSIDriver DevicePlugins \
          DisableAcceleratorUsageMetrics DryRun EndpointSliceTerminatingCondition KubeletCredentialProviders \
          MixedProtocolLBService NetworkPolicyStatus PodSecurity ServiceIPStaticSubrange ServiceInternalTrafficPolicy \
          UserNamespacesStatelessPodsSupport WindowsHostProcessContainers"),
    (29, "CSIMigrationvSphere CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe \
          JobMutableNodeSchedulingDirectives JobTrackingWithFinalizers LegacyServiceAccountTokenNoAutoGeneration \
          MultiCIDRRangeAllocator OpenAPIV3 ProbeTerminationGracePeriod RetroactiveDefaultStorageClass SeccompDefault \
          TopologyManager"),
    (30, "APISelfSubjectReview CSIMigrationAzureFile ExpandedDNSConfig ExperimentalHostUserNamespaceDefaulting \
          IPTablesOwnershipCleanup KubeletPodResources KubeletPodResourcesGetAllocatable \
          LegacyServiceAccountTokenTracking MinimizeIPTablesRestore ProxyTerminatingEndpoints RemoveSelfLink \
          SecurityContextDeny"),
];

/// The first minor version of `program` that lacks the flag, admission plugin or feature gate, and the fix.
pub fn advice(program: &str, noun: &str, name: &str) -> Option<(u32, &'static str)> {
    match noun {
        "flag" if program != "etcd" && FILE_LOGGING.contains(&name) => {
            Some((26, "remove it: logs go to standard error"))
        }
        "flag" => DROPPED.iter().find(|row| (row.0, row.2) == (program, name)).map(|row| (row.1, row.3)),
        "admission plugin" => PLUGINS.iter().find(|row| row.1 == name).map(|row| (row.0, row.2)),
        "feature gate" => {
            GATES.iter().find(|row| row.1.split(' ').any(|gate| gate == name)).map(|row| (row.0, "remove it"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::{ETCD, KUBERNETES};

    #[test]
    fn the_real_programs_have_each_name_until_the_version_that_is_given_here() {
        let flags = DROPPED.iter().map(|row| (format!("{} flags", row.0), row.1, row.2));
        let plugins = PLUGINS.iter().map(|row| ("admission plugins".into(), row.0, row.1));
        let gates = GATES.iter().flat_map(|row| row.1.split(' ').map(|gate| ("gates".into(), row.0, gate)));
        for (section, gone, name) in flags.chain(plugins).chain(gates) {
            let (table, minors) = if section == "etcd flags" { (&ETCD, 5..=5) } else { (&KUBERNETES, 30..=34) };
            for minor in minors {
                assert_eq!(table.fact(&section, minor, name).is_some(), minor < gone, "{name} in {minor}");
            }
        }
    }
}
