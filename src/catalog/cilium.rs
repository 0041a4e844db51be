//! Cilium, also in place of kube-proxy and with addresses of the VPC.

use itertools::Itertools;
use serde_json::{Value, json};

use super::descriptor::{BuiltIn, ENABLED, IN_VALUES, MANAGED_PLUGIN, PodNetwork, Source};
use super::{Context, Policy, context, vpc_addresses};
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, NetworkPlugin};
use crate::objects::put;
use crate::schema::prelude::*;
use crate::yaml::Node;

const ESP: u8 = 50;

pub const ADDON: BuiltIn = BuiltIn {
    name: "cilium",
    field: field("cilium", Object(&[FIELDS]), "Cilium.").others(IN_VALUES),
    source: Source::Chart { repository: "https://helm.cilium.io", name: "cilium", version },
    values,
    prepare,
    account: "cilium-operator",
    rights,
    node_rights: |context, policy| {
        // For the bootstrap, which works out how many pods fit.
        if has_eni(context.settings) {
            policy.allow_everywhere("ec2", "DescribeInstanceTypes");
        }
    },
    pod_network: Some(PodNetwork {
        plugin: NetworkPlugin::Cilium,
        marks: &["cilium", "cilium-operator"],
        pods_in_vpc: has_eni,
        protocols: |context| if uses_ipsec(context) { &[ESP] } else { &[] },
    }),
    ..BuiltIn::PLUGIN
};

const MESH_NAME: Format = Format {
    name: "a name that Cilium takes",
    example: "at most 32 lower-case letters, digits and `-`",
    accepts: |text| text.len() <= 32 && (DNS_LABEL.accepts)(text),
};

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    MANAGED_PLUGIN,
    field("version", Formatted(&CHART_VERSION), "Cilium's, and so its chart's."),
    field("registry", Formatted(&IMAGE), "In place of quay.io."),
    field("ipam", Choice(&["kubernetes", "cluster-pool", "eni"]), "`eni` gives pods addresses of the VPC. Default: kubernetes."),
    field("enableNodePort", Bool, "Serves Services in place of kube-proxy, as `kubeProxy.enabled: false` does."),
    field("tunnel", Choice(&["vxlan", "geneve", "disabled"]), "Default: vxlan; with `ipam: eni`, disabled."),
    field("disableMasquerade", Bool, "Pods' traffic leaves a node with the pod's address."),
    field("metrics", TEXTS, "Metrics to switch on (`+name`) or off (`-name`)."),
    field("labels", TEXTS, "The labels that make a pod's identity."),
    value("agentPodAnnotations", ANNOTATIONS, "podAnnotations"),
    value("agentPrometheusPort", PORT, "prometheus.port"),
    value("autoDirectNodeRoutes", Bool, "autoDirectNodeRoutes"),
    value("bpfCTGlobalAnyMax", COUNT, "bpf.ctAnyMax"),
    value("bpfCTGlobalTCPMax", COUNT, "bpf.ctTcpMax"),
    value("bpfLBAlgorithm", Choice(&["random", "maglev"]), "loadBalancer.algorithm"),
    value("bpfLBMaglevTableSize", COUNT, "maglev.tableSize"),
    value("bpfLBMapMax", COUNT, "bpf.lbMapMax"),
    value("bpfLBSock", Bool, "socketLB.enabled"),
    value("bpfLBSockHostNSOnly", Bool, "socketLB.hostNamespaceOnly"),
    value("bpfNATGlobalMax", COUNT, "bpf.natMax"),
    value("bpfNeighGlobalMax", COUNT, "bpf.neighMax"),
    value("bpfPolicyMapMax", COUNT, "bpf.policyMapMax"),
    value("chainingMode", Choice(&["none", "portmap", "aws-cni", "flannel", "generic-veth"]), "cni.chainingMode"),
    value("clusterID", Number(0, 255), "cluster.id"),
    value("clusterName", Formatted(&MESH_NAME), "cluster.name"),
    value("cniExclusive", Bool, "cni.exclusive"),
    value("cpuRequest", AMOUNT_OF, "resources.requests.cpu"),
    value("debug", Bool, "debug.enabled"),
    value("disableEndpointCRD", Bool, "disableEndpointCRD"),
    value("enableBPFMasquerade", Bool, "bpf.masquerade"),
    value("enableEncryption", Bool, "encryption.enabled"),
    value("enableEndpointHealthChecking", Bool, "endpointHealthChecking.enabled"),
    value("enableHostFirewall", Bool, "hostFirewall.enabled"),
    value("enableL7Proxy", Bool, "l7Proxy"),
    value("enableLocalRedirectPolicy", Bool, "localRedirectPolicies.enabled"),
    value("enablePolicy", Choice(&["default", "always", "never"]), "policyEnforcementMode"),
    value("enablePrometheusMetrics", Bool, "prometheus.enabled"),
    value("enableServiceTopology", Bool, "loadBalancer.serviceTopology"),
    value("encryptionType", Choice(&["ipsec", "wireguard"]), "encryption.type"),
    value("extraConfig", Map(&WORD, &Text), "extraConfig"),
    value("identityChangeGracePeriod", TIME, "identityChangeGracePeriod"),
    value("memoryRequest", AMOUNT_OF, "resources.requests.memory"),
    value("monitorAggregation", Choice(&["none", "low", "medium", "maximum"]), "bpf.monitorAggregation"),
    value("nodeEncryption", Bool, "encryption.nodeEncryption"),
    value("operatorPodAnnotations", ANNOTATIONS, "operator.podAnnotations"),
    value("preallocateBPFMaps", Bool, "bpf.preallocateMaps"),
    value("toFqdnsDnsRejectResponseCode", Choice(&["refused", "nameError"]), "dnsProxy.dnsRejectResponseCode"),
    field("hubble", Object(&[&[ENABLED, value("metrics", TEXTS, "hubble.metrics.enabled")]]), "Hubble, with its relay."),
    field("ingress", Object(&[&[
        value("enabled", Bool, "ingressController.enabled"),
        value("enforceHttps", Bool, "ingressController.enforceHttps"),
        value("enableSecretsSync", Bool, "ingressController.secretsNamespace.sync"),
        value("defaultLoadBalancerMode", Choice(&["dedicated", "shared"]), "ingressController.loadbalancerMode"),
        value("sharedLoadBalancerServiceName", Formatted(&DNS_LABEL), "ingressController.service.name"),
        field("loadBalancerAnnotationPrefixes", Text, "The annotations that pass from an Ingress to its Service."),
    ]]), "Cilium's Ingress controller."),
    field("gatewayAPI", Object(&[&[
        value("enabled", Bool, "gatewayAPI.enabled"),
        value("enableSecretsSync", Bool, "gatewayAPI.secretsNamespace.sync"),
    ]]), "Needs the Gateway API's definitions, from an add-on."),
    only("etcdManaged", &["false"], "Cilium keeps its state in the Kubernetes API"),
    only("identityAllocationMode", &["crd"], "Cilium keeps its state in the Kubernetes API"),
    only("enableRemoteNodeIdentity", &["true"], "Cilium has no other way any more"),
    no_effect("disableCNPStatusUpdates", "Cilium writes none any more"),
    unsupported("enableUnreachableRoutes", "put `enable-unreachable-routes` in `extraConfig`"),
    unsupported("IPTablesRulesNoinstall", "put `install-iptables-rules` in `extraConfig`"),
];

fn has_eni(settings: &Node) -> bool {
    settings.text_at("ipam") == Some("eni")
}

fn uses_ipsec(context: &Context) -> bool {
    context.settings.is_true("enableEncryption") && context.text_or("encryptionType", "ipsec") == "ipsec"
}

fn version(context: &Context) -> String {
    let default = if context.version.at_least(1, 33) { "1.19.6" } else { "1.18.12" };
    context.text_or("version", default).trim_start_matches('v').into()
}

fn values(context: &Context) -> Value {
    let Context { cluster, settings, .. } = *context;
    let (api, has_hubble) = (cluster.api_endpoint(), settings.is_true("hubble.enabled"));
    let machines: usize = cluster.groups.iter().filter(|it| cluster.network.reaches(it.role)).map(context::size).sum();
    let mut values = json!({
        "k8sServiceHost": api.host,
        "k8sServicePort": api.port,
        "kubeProxyReplacement": !cluster.kube_proxy.enabled,
        "ipam": {"mode": context.text_or("ipam", "kubernetes")},
        "enableIPv4Masquerade": !settings.is_true("disableMasquerade"),
        // Its programs read their configuration only at their start.
        "rollOutCiliumPods": true,
        "envoy": {"rollOutPods": true},
        "operator": {"rollOutPods": true, "replicas": machines.clamp(1, 2)},
        // Certificates that helm made would expire after a year.
        "hubble": {"enabled": has_hubble, "relay": {"enabled": has_hubble}, "tls": {"auto": {"method": "cronJob"}}},
    });
    match context.text_or("tunnel", if has_eni(settings) { "disabled" } else { "vxlan" }) {
        "disabled" => values["routingMode"] = "native".into(),
        protocol => json_patch::merge(&mut values, &json!({"routingMode": "tunnel", "tunnelProtocol": protocol})),
    }
    for range in cluster.network.pods.iter().filter(|_| !has_eni(settings)) {
        let family = if range.addr().is_ipv4() { "4" } else { "6" };
        put(&mut values, &format!("ipv{family}.enabled"), true);
        put(&mut values, &format!("ipv{family}NativeRoutingCIDR"), json!(range));
        put(&mut values, &format!("ipam.operator.clusterPoolIPv{family}PodCIDRList"), json!([range]));
    }
    if cluster.aws().is_some() && has_eni(settings) {
        values["eni"] = json!({"enabled": true, "eniTags": context.own_tags()});
        if !settings.is_true("enableBPFMasquerade") {
            values["egressMasqueradeInterfaces"] = "en+".into();
        }
    }
    if let Some(registry) = settings.text_at("registry") {
        let parts = [("", "cilium"), ("operator.", "operator"), ("envoy.", "cilium-envoy")];
        for (part, name) in parts.into_iter().chain([("hubble.relay.", "hubble-relay"), ("certgen.", "certgen")]) {
            put(&mut values, &format!("{part}image.repository"), format!("{registry}/cilium/{name}"));
        }
    }
    if let Some(prefixes) = settings.text_at("ingress.loadBalancerAnnotationPrefixes") {
        put(&mut values, "ingressController.ingressLBAnnotationPrefixes", prefixes.split_whitespace().collect_vec());
    }
    if settings.get("metrics").is_some() {
        put(&mut values, "prometheus.metrics", context.json_at("metrics"));
    }
    if settings.get("labels").is_some() {
        values["labels"] = settings.texts_at("labels").join(" ").into();
    }
    values
}

fn prepare(spec: &Node, cluster: &mut Cluster, found: &mut Diagnostics) {
    let Some(settings) = spec.get("networking.cilium") else { return };
    if settings.is_true("enableNodePort") {
        cluster.kube_proxy.enabled = false;
        if spec.is_true("kubeProxy.enabled") {
            let message = "with `enableNodePort`, Cilium takes the place of kube-proxy";
            found.error(spec.origin_of("kubeProxy.enabled"), message, "remove one of them");
        }
    }
    if settings.parsed_at::<u8>("clusterID").is_some_and(|id| id > 0) && settings.get("clusterName").is_none() {
        found.error(settings.origin_of("clusterID"), "Cilium needs a name with a `clusterID`", "set `clusterName`");
    }
    match (has_eni(settings), cluster.aws()) {
        (false, _) => {}
        (true, None) => found.error(settings.origin_of("ipam"), "`ipam: eni` needs `cloudProvider: aws`", "remove it"),
        (true, Some(_)) => vpc_addresses::prepare_machines(cluster, true),
    }
}

fn rights(context: &Context, policy: &mut Policy) {
    if has_eni(context.settings) {
        vpc_addresses::interfaces(policy);
        policy.allow_everywhere("ec2", "DescribeRouteTables DescribeVpcs");
    }
}
