//! The kubelet's and kube-proxy's files.

use serde_json::json;

use crate::rendered::*;
use crate::support::edited;

const KUBELET: &str = "/var/lib/kubelet/config.yaml";
const FLAGS: &str = "/var/lib/kubelet/flags.env";
const PROXY: &str = "/var/lib/kube-proxy/config.conf";

#[test]
fn a_kubelet_is_given_only_the_labels_that_it_may_set() {
    let labels = "role: Node\n  nodeLabels: {team: a, node-role.kubernetes.io/gpu: '', node.kubernetes.io/pool: b}";
    let rendered = render(&edited(&hosts(""), "role: Node", labels), &[]);
    let expected = "--node-labels=keelson.io/instance-group=workers,node.kubernetes.io/pool=b,team=a\"";
    assert!(rendered.text("worker-1", FLAGS).contains(expected), "{}", rendered.text("worker-1", FLAGS));
    refusal(&hosts("kubelet: {extraArgs: {node-labels: node-role.kubernetes.io/gpu=}}"), &[]).says("nodeLabels");
}

#[test]
fn the_control_plane_keeps_its_taint_beside_the_users() {
    let rendered = render(&hosts("kubelet: {config: {registerWithTaints: [{key: own, effect: NoExecute}]}}"), &[]);
    for (node, role) in [("cp-1", "control-plane"), ("api-1", "api-server")] {
        let own = json!({"key": format!("node-role.kubernetes.io/{role}"), "effect": "NoSchedule"});
        assert_eq!(
            rendered.yaml(node, KUBELET)["registerWithTaints"],
            json!([own, {"key": "own", "effect": "NoExecute"}])
        );
    }
}

#[test]
fn kubelet_flags_are_escaped_for_systemd() {
    let rendered = render(&hosts(r#"kubelet: {extraArgs: {volume-plugin-dir: 'a "b" $c\d'}}"#), &[]);
    let text = rendered.text("worker-1", FLAGS);
    assert!(text.ends_with(concat!(r#" --volume-plugin-dir=a\\ \\\"b\\\"\\ \$c\\\\d""#, "\n")), "{text}");
    refusal(&hosts(r#"kubelet: {extraArgs: {volume-plugin-dir: "a\nEVIL=1"}}"#), &[]).says("spec.yaml:8: ");
}

#[test]
fn one_name_for_all_nodes_is_refused() {
    refusal(&hosts("kubelet: {extraArgs: {hostname-override: cp-1}}"), &[]).says("on cp-2, cp-3, api-1, worker-1");
}

#[test]
fn kube_proxy_flags_become_fields_since_it_would_ignore_them() {
    let settings =
        "kubeProxy: {extraArgs: {metrics-bind-address: '$NODE_IP_ADDRESS:9249', conntrack-max-per-core: 0, v: 3}}";
    let rendered = render(&hosts(settings), &[]);
    let proxy = rendered.yaml("worker-1", PROXY);
    assert_eq!(proxy["metricsBindAddress"], "198.51.100.31:9249");
    assert_eq!(proxy["conntrack"], json!({"maxPerCore": 0}));
    assert_eq!(proxy["hostnameOverride"], "worker-1");
    assert!(rendered.files.iter().any(|(path, text)| path.ends_with("kube-proxy.yaml") && text.contains("--v=3")));
    refusal(&hosts("kubeProxy: {extraArgs: {masquerade-all: true}}"), &[]).says("kubeProxy.config");
}

#[test]
fn without_kube_proxy_the_api_server_dials_endpoints() {
    let rendered = render(&hosts("kubeProxy: {enabled: false}"), &[]);
    assert!(!rendered.files.keys().any(|path| path.ends_with(PROXY)));
    assert_eq!(rendered.pod("cp-1", "kube-apiserver").flag("enable-aggregator-routing"), ["true"]);
}

#[test]
fn taints_and_labels_in_flags_add_to_the_roles_own() {
    let rendered =
        render(&hosts("kubelet: {extraArgs: {register-with-taints: 'a=b:NoExecute', node-labels: c=d}}"), &[]);
    let taints = &rendered.yaml("cp-1", KUBELET)["registerWithTaints"];
    assert_eq!([&taints[0]["key"], &taints[1]["value"]], ["node-role.kubernetes.io/control-plane", "b"]);
    let flags = rendered.text("cp-1", FLAGS);
    assert!(flags.contains("instance-group=masters,c=d") && !flags.contains("taints"), "{flags}");
}

#[test]
fn containerd_follows_the_kubelets_final_cgroup_driver() {
    let uses_systemd = |settings: &str| {
        render(&hosts(settings), &[]).text("worker-1", "/etc/containerd/config.toml").contains("SystemdCgroup = true")
    };
    assert!(!uses_systemd("kubelet: {cgroupDriver: cgroupfs}"));
    assert!(!uses_systemd("kubelet: {extraArgs: {cgroup-driver: cgroupfs}}"));
    assert!(!uses_systemd("patches: [{target: kubeletconfiguration, patch: {cgroupDriver: cgroupfs}}]"));
    assert!(uses_systemd("kubelet: {cgroupDriver: cgroupfs, extraArgs: {cgroup-driver: systemd}}"));
}

#[test]
fn a_weakened_kubelet_draws_a_warning_by_field_or_by_flag() {
    for settings in [
        "kubelet: {config: {authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}}}",
        "kubelet: {extraArgs: {anonymous-auth: true, authentication-token-webhook: '0'}}",
    ] {
        let output = render(&hosts(settings), &[]).output;
        output.says("spec.yaml:8: the kubelet will take anonymous").says("spec.yaml:8: the kubelet will refuse tokens");
    }
}

#[test]
fn a_kube_proxy_flag_gets_its_fields_type() {
    let rendered = render(&hosts("kubeProxy: {extraArgs: {profiling: 1}}"), &[]);
    assert_eq!(rendered.yaml("worker-1", PROXY)["enableProfiling"], true);
    refusal(&hosts("kubeProxy: {extraArgs: {conntrack-min: true}}"), &[]).says("spec.yaml:8: ").says("a whole number");
    refusal(&hosts("kubeProxy: {extraArgs: {ipvs-strict-arp: 2}}"), &[]).says("true or false");
}
