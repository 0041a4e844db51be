//! Calico, through its operator.

use itertools::Itertools;
use serde_json::{Value, json};

use super::descriptor::{BuiltIn, IN_VALUES, MANAGED_PLUGIN, PodNetwork, Source};
use super::{Context, Policy};
use crate::diagnostics::Diagnostics;
use crate::model::{Cluster, NetworkPlugin, PodNetworkAccess};
use crate::objects::put;
use crate::schema::prelude::*;
use crate::yaml::Node;

const IP_IN_IP: u8 = 4;

pub const ADDON: BuiltIn = BuiltIn {
    name: "calico",
    field: field("calico", Object(&[FIELDS]), "Calico.").others(IN_VALUES),
    source: Source::Chart { repository: "https://docs.tigera.io/calico/charts", name: "tigera-operator", version },
    namespace: "tigera-operator",
    values,
    prepare,
    node_rights,
    workloads: &[
        ["DaemonSet", "calico-system", "calico-node"],
        ["Deployment", "calico-system", "calico-kube-controllers"],
    ],
    pod_network: Some(PodNetwork {
        plugin: NetworkPlugin::Calico,
        marks: &["calico", "calico-node", "tigera-operator", "canal"],
        pods_in_vpc: |_| false,
        protocols: |_| &[IP_IN_IP],
    }),
    ..BuiltIn::PLUGIN
};

const MODE: Shape = Choice(&["CrossSubnet", "Always", "Never"]);

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    MANAGED_PLUGIN,
    field("version", Formatted(&CHART_VERSION), "Calico's, and so its chart's."),
    field("registry", Formatted(&IMAGE), "In place of quay.io."),
    field("encapsulationMode", Choice(&["ipip", "vxlan", "none"]), "Default: ipip."),
    field("ipipMode", MODE, "Which traffic IP-in-IP carries. Default: CrossSubnet."),
    field("vxlanMode", MODE, "Which traffic VXLAN carries. Default: CrossSubnet."),
    field("crossSubnet", Bool, "`false` means the mode Always."),
    field("awsSrcDstCheck", Choice(&["Disable", "Enable", "DoNothing"]), "Default: Disable, which traffic within a subnet needs.").aws(),
    field("allowIPForwarding", Bool, "Lets containers forward packets."),
    field("bpfEnabled", Bool, "Uses the eBPF data plane."),
    field("cpuRequest", AMOUNT_OF, "Of calico-node."),
    field("ipv4AutoDetectionMethod", Formatted(&DETECTION), "Default: kubernetes-internal-ip."),
    field("nftablesMode", Choice(&["Disabled", "Enabled"]), "Uses the nftables data plane."),
    field("prometheusMetricsEnabled", Bool, "Serves Felix's metrics."),
    field("prometheusMetricsPort", PORT, "Default: 9091."),
    field("typhaPrometheusMetricsEnabled", Bool, "Serves Typha's metrics."),
    field("typhaPrometheusMetricsPort", PORT, "Default: 9093."),
    value("mtu", Number(576, 9001), "installation.calicoNetwork.mtu"),
    value("bpfExternalServiceMode", Choice(&["Tunnel", "DSR"]), "defaultFelixConfiguration.bpfExternalServiceMode"),
    value("bpfKubeProxyIptablesCleanupEnabled", Bool, "defaultFelixConfiguration.bpfKubeProxyIptablesCleanupEnabled"),
    value("bpfLogLevel", Choice(&["Off", "Info", "Debug"]), "defaultFelixConfiguration.bpfLogLevel"),
    value("chainInsertMode", Choice(&["Insert", "Append"]), "defaultFelixConfiguration.chainInsertMode"),
    value("iptablesBackend", Choice(&["Auto", "Legacy", "NFT"]), "defaultFelixConfiguration.iptablesBackend"),
    value("logSeverityScreen", Choice(&["Debug", "Info", "Warning", "Error", "Fatal"]), "defaultFelixConfiguration.logSeverityScreen"),
    value("prometheusGoMetricsEnabled", Bool, "defaultFelixConfiguration.prometheusGoMetricsEnabled"),
    value("prometheusProcessMetricsEnabled", Bool, "defaultFelixConfiguration.prometheusProcessMetricsEnabled"),
    value("wireguardEnabled", Bool, "defaultFelixConfiguration.wireguardEnabled"),
    only("majorVersion", &["v3"], "there is no other"),
    no_effect("typhaReplicas", "Calico's operator always runs Typha, and scales it with the cluster"),
    unsupported("ipv6AutoDetectionMethod", "set `installation.calicoNetwork.nodeAddressAutodetectionV6` in the add-on's `values`"),
];

const DETECTION: Format = Format {
    name: "a way to find a node's address",
    example: "first-found, kubernetes-internal-ip, can-reach=HOST, interface=PATTERN, skip-interface=PATTERN or cidr=RANGES",
    accepts: |text| detection(text).is_some(),
};

fn detection(method: &str) -> Option<Value> {
    Some(match method.split_once('=').unwrap_or((method, "")) {
        ("first-found", "") => json!({"firstFound": true}),
        ("kubernetes-internal-ip", "") => json!({"kubernetes": "NodeInternalIP"}),
        (_, "") => return None,
        ("can-reach", host) => json!({"canReach": host}),
        ("interface", pattern) => json!({"interface": pattern}),
        ("skip-interface", pattern) => json!({"skipInterface": pattern}),
        ("cidr", ranges) => json!({"cidrs": ranges.split(',').collect_vec()}),
        _ => return None,
    })
}

fn version(context: &Context) -> String {
    let default = if context.version.at_least(1, 32) { "v3.31.7" } else { "v3.30.7" };
    format!("v{}", context.text_or("version", default).trim_start_matches('v'))
}

fn encapsulation(context: &Context) -> &'static str {
    let default = if context.settings.bool_at("crossSubnet") == Some(false) { "Always" } else { "CrossSubnet" };
    let mode = |path| context.text_or(path, default);
    match (context.text_or("encapsulationMode", "ipip"), mode("ipipMode"), mode("vxlanMode")) {
        ("ipip", "CrossSubnet", _) => "IPIPCrossSubnet",
        ("ipip", "Always", _) => "IPIP",
        ("vxlan", _, "CrossSubnet") => "VXLANCrossSubnet",
        ("vxlan", _, "Always") => "VXLAN",
        _ => "None",
    }
}

fn values(context: &Context) -> Value {
    let Context { cluster, settings, .. } = *context;
    let (api, encapsulation) = (cluster.api_endpoint(), encapsulation(context));
    let switch = |is_on: bool| if is_on { "Enabled" } else { "Disabled" };
    // With the operator's defaults, which it would otherwise write back after each pass of the Masters.
    let pools = cluster.network.pods.iter().map(|range| {
        let is_v4 = range.addr().is_ipv4();
        json!({
            "name": if is_v4 { "default-ipv4-ippool" } else { "default-ipv6-ippool" },
            "cidr": range,
            "blockSize": if is_v4 { 26 } else { 122 },
            "encapsulation": if is_v4 || encapsulation.starts_with("VXLAN") { encapsulation } else { "None" },
            "natOutgoing": "Enabled",
            "nodeSelector": "all()",
            "allowedUses": ["Workload", "Tunnel"],
            "assignmentMode": "Automatic",
            "disableBGPExport": false,
            "disableNewAllocations": false,
        })
    });
    let mut installation = json!({
        "cni": {"type": "Calico"},
        "kubeletVolumePluginPath": "None",
        "calicoNetwork": {
            "bgp": switch(!encapsulation.starts_with("VXLAN")),
            "containerIPForwarding": switch(settings.is_true("allowIPForwarding")),
            "ipPools": pools.collect_vec(),
            "linuxDataplane": match (settings.is_true("bpfEnabled"), settings.text_at("nftablesMode")) {
                (true, _) => "BPF",
                (_, Some("Enabled")) => "Nftables",
                _ => "Iptables",
            },
            "nodeAddressAutodetectionV4": detection(context.text_or("ipv4AutoDetectionMethod", "kubernetes-internal-ip")),
        },
    });
    for (setting, key, default) in
        [("prometheusMetrics", "nodeMetricsPort", 9091), ("typhaPrometheusMetrics", "typhaMetricsPort", 9093)]
    {
        if settings.is_true(&format!("{setting}Enabled")) {
            installation[key] = settings.parsed_at::<u16>(&format!("{setting}Port")).unwrap_or(default).into();
        }
    }
    if let Some(cpu) = settings.text_at("cpuRequest") {
        let container = json!([{"name": "calico-node", "resources": {"requests": {"cpu": cpu}}}]);
        put(&mut installation, "calicoNodeDaemonSet.spec.template.spec.containers", container);
    }
    if cluster.network.pod_access == PodNetworkAccess::Gateway {
        let node = "calicoNodeDaemonSet.spec.template.spec.nodeSelector";
        for path in [node, "typhaDeployment.spec.template.spec.nodeSelector", "controlPlaneNodeSelector"] {
            put(&mut installation, path, Context::pod_network_nodes(cluster));
        }
    }
    if let Some(proxy) = &cluster.proxy {
        installation["proxy"] = json!({"httpsProxy": proxy.url, "noProxy": proxy.excludes.join(",")});
    }
    let mut values = json!({
        "installation": installation,
        "goldmane": {"enabled": false},
        "whisker": {"enabled": false},
        "defaultFelixConfiguration": {"enabled": true},
        "kubernetesServiceEndpoint": {"host": api.host, "port": api.port.to_string()},
    });
    if cluster.aws().is_some() {
        put(&mut values, "defaultFelixConfiguration.awsSrcDstCheck", context.text_or("awsSrcDstCheck", "Disable"));
    }
    if let Some(registry) = settings.text_at("registry") {
        put(&mut values, "tigeraOperator.registry", registry);
        put(&mut values, "installation.registry", format!("{registry}/"));
    }
    values
}

fn prepare(spec: &Node, cluster: &mut Cluster, found: &mut Diagnostics) {
    if !cluster.kube_proxy.enabled && !spec.is_true("networking.calico.bpfEnabled") {
        let message = "without kube-proxy, nothing would serve Services";
        found.error(spec.origin_of("kubeProxy.enabled"), message, "set `networking.calico.bpfEnabled: true` too");
    }
}

/// Felix switches off its own instance's check of source addresses.
fn node_rights(context: &Context, policy: &mut Policy) {
    if context.cluster.addons.installs(ADDON.name) && context.text_or("awsSrcDstCheck", "Disable") != "DoNothing" {
        policy.allow_everywhere("ec2", "DescribeInstances");
        policy.allow("ec2", "ModifyNetworkInterfaceAttribute", &policy.ec2("instance network-interface"), None);
    }
}
