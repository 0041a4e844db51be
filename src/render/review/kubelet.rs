//! The kubelet's configuration, with its flags over it.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde_json::{Value, json};

use super::resources::TOO_MANY_CORES;
use super::rules::Rule::{AtLeast, Gated, Has, Is, KeysOf, OneOf, Within, ZeroOrWithin};
use super::rules::{NOT_NEGATIVE, POSITIVE, Rule, Rules};
use super::settings::{Setting, Settings, Source};
use super::{files, gates, go, serving};
use crate::diagnostics::Severity;
use crate::facts::KUBELET as SECTION;
use crate::render::check::Program;
use crate::render::context::Context;
use crate::render::template::{NodeTemplate, SAMPLE_ADDRESS};
use crate::{catalog, layout, objects, quantity};

/// Every other flag that has a field is spelt as that field is.
const FIELDS_OF_FLAGS: [(&str, &str); 15] = [
    ("authorization-mode", "authorization.mode"),
    ("client-ca-file", "authentication.x509.clientCAFile"),
    ("event-qps", "eventRecordQPS"),
    ("image-gc-high-threshold", "imageGCHighThresholdPercent"),
    ("image-gc-low-threshold", "imageGCLowThresholdPercent"),
    ("kube-api-content-type", "contentType"),
    ("log-json-info-buffer-size", "logging.options.json.infoBufferSize"),
    ("log-json-split-stream", "logging.options.json.splitStream"),
    ("log-text-info-buffer-size", "logging.options.text.infoBufferSize"),
    ("log-text-split-stream", "logging.options.text.splitStream"),
    ("logging-format", "logging.format"),
    ("minimum-image-ttl-duration", "imageMinimumGCAge"),
    ("registry-qps", "registryPullQPS"),
    ("reserved-cpus", "reservedSystemCPUs"),
    ("rotate-server-certificates", "serverTLSBootstrap"),
];

const SIGNALS: Rule = KeysOf(&[
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "containerfs.available",
    "containerfs.inodesFree",
    "pid.available",
    "allocatableMemory.available",
]);
const THRESHOLD: Rule = Is(|text| is_percentage(text) || is_quantity(text), "a quantity such as 100Mi, or 0% to 100%");
const RESERVABLE: Rule = KeysOf(&["cpu", "memory", "ephemeral-storage", "pid"]);
const QUANTITY: Rule = Is(is_quantity, "a quantity such as 200m or 512Mi");
const PERCENT: Rule = Within(0.0, 100.0);
const ENFORCEABLE: &[&str] =
    &["pods", "none", "system-reserved", "kube-reserved", "system-reserved-compressible", "kube-reserved-compressible"];

const RULES: &Rules = &[
    ("allowedUnsafeSysctls", Is(is_namespaced, "one under net., kernel.shm, kernel.msg, kernel.sem or fs.mqueue.")),
    ("authorization.mode", OneOf(&["Webhook", "AlwaysAllow"])),
    ("cgroupDriver", OneOf(&["systemd", "cgroupfs"])),
    ("configMapAndSecretChangeDetectionStrategy", OneOf(&["Watch", "Cache", "Get"])),
    ("containerLogMaxFiles", AtLeast(2.0)),
    ("containerLogMaxSize", QUANTITY),
    ("containerLogMaxWorkers", AtLeast(1.0)),
    ("containerLogMonitorInterval", AtLeast(3.0)),
    ("cpuCFSQuotaPeriod", Within(0.001, 1.0)),
    ("cpuManagerPolicy", OneOf(&["none", "static"])),
    ("crashLoopBackOff.maxContainerRestartPeriod", Gated("KubeletCrashLoopBackOffMax")),
    ("crashLoopBackOff.maxContainerRestartPeriod", Within(1.0, 300.0)),
    ("enableSystemLogQuery", Gated("NodeLogQuery")),
    ("enforceNodeAllocatable", OneOf(ENFORCEABLE)),
    ("eventBurst", NOT_NEGATIVE),
    ("eventRecordQPS", NOT_NEGATIVE),
    ("evictionHard", SIGNALS),
    ("evictionHard.*", THRESHOLD),
    ("evictionMinimumReclaim", SIGNALS),
    ("evictionMinimumReclaim.*", THRESHOLD),
    ("evictionSoft", SIGNALS),
    ("evictionSoft.*", THRESHOLD),
    ("evictionSoftGracePeriod", SIGNALS),
    ("evictionSoftGracePeriod.*", Is(|text| go::duration(text).is_some_and(|it| it >= 0.0), "a duration such as 90s")),
    ("hairpinMode", OneOf(&["promiscuous-bridge", "hairpin-veth", "none"])),
    ("imageGCHighThresholdPercent", PERCENT),
    ("imageGCLowThresholdPercent", PERCENT),
    ("imageMaximumGCAge", Gated("ImageMaximumGCAge")),
    ("imageMaximumGCAge", NOT_NEGATIVE),
    ("imagePullCredentialsVerificationPolicy", Gated("KubeletEnsureSecretPulledImages")),
    (
        "imagePullCredentialsVerificationPolicy",
        OneOf(&["NeverVerify", "NeverVerifyPreloadedImages", "NeverVerifyAllowlistedImages", "AlwaysVerify"]),
    ),
    ("iptablesDropBit", Within(0.0, 31.0)),
    ("iptablesMasqueradeBit", Within(0.0, 31.0)),
    ("kubeAPIBurst", NOT_NEGATIVE),
    ("kubeAPIQPS", NOT_NEGATIVE),
    ("kubeReserved", RESERVABLE),
    ("kubeReserved.*", QUANTITY),
    ("maxOpenFiles", ZeroOrWithin(12.0, f64::MAX)),
    ("maxParallelImagePulls", AtLeast(1.0)),
    ("maxPods", NOT_NEGATIVE),
    ("memoryManagerPolicy", OneOf(&["None", "Static"])),
    ("memorySwap.swapBehavior", Gated("NodeSwap")),
    ("memorySwap.swapBehavior", OneOf(&["NoSwap", "LimitedSwap"])),
    ("memoryThrottlingFactor", Within(0.000_001, 1.0)),
    ("nodeLeaseDurationSeconds", NOT_NEGATIVE),
    ("nodeStatusMaxImages", AtLeast(-1.0)),
    ("oomScoreAdj", Within(-1000.0, 1000.0)),
    ("podLogsDir", Is(|text| text.starts_with('/') && !text.ends_with('/'), "an absolute path without a last slash")),
    ("podsPerCore", NOT_NEGATIVE),
    ("preloadedImagesVerificationAllowlist", Gated("KubeletEnsureSecretPulledImages")),
    ("qosReserved", KeysOf(&["memory"])),
    ("qosReserved.*", Is(is_percentage, "0% to 100%")),
    ("registerWithTaints", Has(&["key"])),
    ("registerWithTaints.effect", OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"])),
    ("registryBurst", NOT_NEGATIVE),
    ("registryPullQPS", NOT_NEGATIVE),
    ("reservedSystemCPUs", Is(|text| text.split([',', '-']).all(|it| it.parse::<u32>().is_ok()), "CPUs such as 0-1,4")),
    ("serverTLSBootstrap", Gated("RotateKubeletServerCertificate")),
    ("shutdownGracePeriod", Gated("GracefulNodeShutdown")),
    ("shutdownGracePeriod", ZeroOrWithin(1.0, f64::MAX)),
    ("shutdownGracePeriodByPodPriority", Gated("GracefulNodeShutdownBasedOnPodPriority")),
    ("shutdownGracePeriodCriticalPods", ZeroOrWithin(1.0, f64::MAX)),
    ("syncFrequency", NOT_NEGATIVE),
    ("systemReserved", RESERVABLE),
    ("systemReserved.*", QUANTITY),
    ("topologyManagerPolicy", OneOf(&["none", "best-effort", "restricted", "single-numa-node"])),
    ("topologyManagerScope", OneOf(&["container", "pod"])),
    ("tracing.samplingRatePerMillion", Within(0.0, 1e6)),
];

fn is_quantity(text: &str) -> bool {
    quantity::parse(text).is_some()
}

fn is_percentage(text: &str) -> bool {
    text.strip_suffix('%').and_then(|number| number.parse::<f64>().ok()).is_some_and(|it| (0.0..=100.0).contains(&it))
}

fn is_namespaced(sysctl: &str) -> bool {
    let starts = ["net.", "kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.", "kernel.domainname", "user."];
    starts.iter().any(|start| sysctl.replace('/', ".").starts_with(start))
}

pub fn check(
    context: &Context,
    program: &Program,
    template: &NodeTemplate,
    flags: &Setting,
    provider_ids: &mut HashMap<String, u64>,
) {
    let config = with_flags(Settings::configuration(program, template, flags, SECTION), flags);
    let config = &config.root();
    serving::check_configuration(config);
    // kube-proxy has these fields too, but puts its flags' defaults over them.
    config.hold_to(
        &["logging.options.json.splitStream", "logging.options.text.splitStream"].map(|it| (it, serving::LOG_OPTION)),
    );
    config.hold_to(RULES);
    check_thresholds(config);
    check_reservations(config);
    check_pairs(config, flags);
    check_cluster(context, config);
    for field in ["authentication.x509.clientCAFile", "tlsCertFile", "tlsPrivateKeyFile"] {
        files::check_named(context, program, &config.get(field));
    }

    let id = config.get("providerID");
    if id.is_set() && !id.text().contains(&SAMPLE_ADDRESS.to_string()) {
        let machines = provider_ids.entry(id.text().into()).or_default();
        *machines += context.group.machines().map_or(context.group.hosts().len() as u64, |_| 2);
        if *machines > 1 {
            let fix = "remove it, put $NODE_IP_ADDRESS in it, or give each host a group of its own";
            id.report(Severity::Error, format_args!("makes several machines claim to be {}", id.shown()), fix);
        }
    }
}

/// A flag takes its field's place, but gates add up.
fn with_flags<'a>(mut config: Settings<'a>, flags: &Setting) -> Settings<'a> {
    let mut overridden = BTreeMap::new();
    for flag in flags.members().iter().filter(|flag| flag.written_at().is_some()) {
        let spelling = flag.key.replace('-', "");
        let listed = FIELDS_OF_FLAGS.iter().find(|(name, _)| *name == flag.key).map(|(_, field)| *field);
        let field = listed.or_else(|| config.release.names(SECTION).find(|it| it.eq_ignore_ascii_case(&spelling)));
        // This flag has a syntax of its own.
        let value = if flag.key == "reserved-memory" { json!([flag.value]) } else { flag.value.clone() };
        let Some(field) = field else { continue };
        if field == "featureGates" {
            json_patch::merge(&mut config.values[field], &value);
        } else {
            objects::put(&mut config.values, field, value);
            config.origins.retain(|place, _| !place.starts_with(&format!("{field}.")));
            config.origins.insert(field.into(), flag.origin().clone());
            overridden.insert(field.to_owned(), flag.key.to_owned());
        }
        config.origins.extend(flag.members().iter().map(|it| (format!("{field}.{}", it.key), it.origin().clone())));
    }
    Settings { source: Source::Configuration(overridden), ..config }
}

fn check_thresholds(config: &Setting) {
    let (low, high) = (config.get("imageGCLowThresholdPercent"), config.get("imageGCHighThresholdPercent"));
    let (from, to) = (low.amount().unwrap_or(80.0), high.amount().unwrap_or(85.0));
    if from >= to && from <= 100.0 && to >= 0.0 {
        let cause = format_args!("puts the low threshold at {from}% and the high one at {to}%");
        low.or(&high).refuse(cause, &format!("{} must be below {}", low.label(), high.label()));
    }
    let (oldest, youngest) = (config.get("imageMaximumGCAge"), config.get("imageMinimumGCAge"));
    let least = youngest.amount().filter(|age| *age != 0.0).unwrap_or(120.0);
    if oldest.amount().is_some_and(|age| age > 0.0 && age <= least) {
        oldest.refuse_value(format_args!("more than {}, which is {least}s", youngest.label()));
    }
    let (all, critical) = (config.get("shutdownGracePeriod"), config.get("shutdownGracePeriodCriticalPods"));
    if critical.amount().is_some_and(|it| it > all.amount().unwrap_or(0.0).max(0.0)) {
        critical.refuse("is a part of `shutdownGracePeriod`, and longer than it", "raise `shutdownGracePeriod`");
    }
    if all.amount().is_some_and(|seconds| seconds > 0.0) {
        config.get("shutdownGracePeriodByPodPriority").excludes(&all);
    }
    let periods = config.get("evictionSoftGracePeriod");
    for soft in config.each("evictionSoft.*").iter().filter(|it| !["0%", "100%"].contains(&it.text())) {
        if periods.value[soft.key].is_null() {
            soft.refuse(
                format_args!("has `{}` without a grace period", soft.key),
                &format!("add it to {}", periods.label()),
            );
        }
    }
}

fn check_reservations(config: &Setting) {
    let reserved = |resource: &str| ["kubeReserved", "systemReserved"].map(|field| config.get(field).get(resource));
    let (cores, policy) = (config.get("reservedSystemCPUs"), config.get("cpuManagerPolicy"));
    let has_cpu = reserved("cpu").iter().any(|it| quantity::parse(it.text()) != Some(0.0) && it.is_set());
    if policy.text() == "static" && !has_cpu && !cores.is_set() {
        let fix = "reserve some with `kubeReserved: {cpu: 500m}`, `systemReserved` or `reservedSystemCPUs`";
        policy.refuse("is `static`, which needs reserved CPU", fix);
    }
    let options = config.get("cpuManagerPolicyOptions");
    if options.is_set() && policy.text() != "static" {
        options.refuse("is for the `static` policy", "set `cpuManagerPolicy: static`, or remove it");
    }
    if config.get("memoryManagerPolicy").text() == "Static" {
        config.get("memoryManagerPolicy").needs(&config.get("reservedMemory"));
    }
    for amount in reserved("cpu").iter().filter(|it| quantity::parse(it.text()).is_some_and(|it| it >= TOO_MANY_CORES))
    {
        amount.refuse(format_args!("reserves {} cores", amount.text()), "add `m` for thousandths of a core");
    }
    let enforced = config.get("enforceNodeAllocatable");
    for owner in ["system", "kube"] {
        let cgroup = config.get(&format!("{owner}ReservedCgroup"));
        cores.excludes(&cgroup);
        for item in enforced.members().iter().filter(|item| item.text().starts_with(&format!("{owner}-reserved"))) {
            item.needs(&cgroup);
        }
    }
    if enforced.lists("none") && enforced.members().len() > 1 {
        enforced.refuse("has `none` beside others", "keep either");
    }
    if enforced.all.release.minor >= 32 && !enforced.members().iter().map(Setting::text).all_unique() {
        enforced.refuse("has an item twice", "list each once");
    }
    let per_class = config.get("cgroupsPerQOS");
    if *per_class.value == false && (enforced.value.is_null() || enforced.is_set() && !enforced.lists("none")) {
        per_class.refuse("is off, so no limit can be enforced on pods", "set `enforceNodeAllocatable: [none]` too");
    }
}

fn check_pairs(config: &Setting, flags: &Setting) {
    config.get("systemCgroups").needs(&config.get("cgroupRoot"));
    flags.get("exit-on-lock-contention").needs(&flags.get("lock-file"));
    flags.get("image-credential-provider-config").needs(&flags.get("image-credential-provider-bin-dir"));
    flags.hold_to(&[("cloud-provider", OneOf(&["external"])), ("global-housekeeping-interval", POSITIVE)]);
    let (serial, parallel) = (config.get("serializeImagePulls"), config.get("maxParallelImagePulls"));
    if serial.is_true() && parallel.amount().is_some_and(|pulls| pulls > 1.0) {
        parallel.refuse("is above 1 while pulls are serialised", "set `serializeImagePulls: false`");
    }
    let period = config.get("cpuCFSQuotaPeriod");
    if period.amount().is_some_and(|seconds| (seconds - 0.1).abs() > 1e-9 && (0.001..=1.0).contains(&seconds)) {
        gates::require(&period, "CustomCPUCFSQuotaPeriod");
    }
    if *config.get("enableSystemLogHandler").value == Value::Bool(false) {
        config.get("enableSystemLogQuery").needs(&config.get("enableSystemLogHandler"));
    }
    let ids = config.get("userNamespaces.idsPerPod");
    if ids.amount().is_some_and(|count| count <= 0.0 || count > u32::MAX.into() || count % 65536.0 != 0.0) {
        ids.refuse_value("a multiple of 65536 below 2^32");
    }
    if config.get("runOnce").is_true() {
        config.get("runOnce").refuse("makes it exit", "remove it");
    }
}

/// The kubelet starts with each of these, and its pods do not work.
fn check_cluster(&Context { cluster, group }: &Context, config: &Setting) {
    let network = &cluster.network;
    let domain = config.get("clusterDomain");
    if domain.text().trim_end_matches('.') != network.dns_domain {
        let cause = format_args!("is {}, and the cluster's DNS has {}", domain.shown(), network.dns_domain);
        domain.warn(cause, "remove it, and set `clusterDNSDomain`, or in a kubeadm file `networking.dnsDomain`");
    }
    let servers = config.get("clusterDNS");
    for server in servers.members().iter().filter(|server| !go::is_address(server.text())) {
        server.warn(format_args!("has {}, which it would skip", server.shown()), "write an IP address");
    }
    let address = network.dns_service_address().to_string();
    let is_local = |it: &Setting| it.text().starts_with("169.254.") || it.text() == SAMPLE_ADDRESS.to_string();
    let has_cache = cluster.addons.installs(catalog::NODE_LOCAL_DNS) || servers.members().iter().any(is_local);
    if cluster.addons.installs(catalog::COREDNS) && !servers.lists(&address) && !has_cache {
        let fix = "remove it, or make `serviceClusterIPRange` and `kubeDNS.serverIP` agree with it";
        servers.warn(format_args!("sends pods past CoreDNS, which is at {address}"), fix);
    }
    let runtime = config.get("containerRuntimeEndpoint");
    let socket = runtime.text().trim_start_matches("unix://").trim_start_matches("/var");
    if socket != layout::CONTAINERD_SOCKET && group.containerd.config_override.is_none() {
        runtime.warn(format_args!("is {}, and keelson runs containerd", runtime.shown()), "remove it");
    }
}
