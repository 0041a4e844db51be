//! Flags, volumes, environment, resources and versions.

use serde_json::json;

use crate::rendered::*;
use crate::support::edited;

fn at_version(version: &str, settings: &str) -> String {
    edited(&hosts(settings), "1.34.3", version)
}

#[test]
fn flags_are_set_repeated_appended_to_and_removed() {
    let settings = "kubeAPIServer:
  logLevel: 2
  extraArgs:
    - {name: service-account-issuer, value: 'https://z.example.test'}
    - {name: v, value: '4'}
    - {name: service-account-issuer, value: 'https://a.example.test'}
    - {name: enable-admission-plugins, append: 'AlwaysPullImages,NodeRestriction'}
    - {name: allow-privileged, remove: true}
kubeControllerManager:
  extraArgs: {controllers: {append: -ttl-controller}}";
    let rendered = render(&hosts(settings), &[]);
    let api = rendered.pod("cp-1", "kube-apiserver");
    assert_eq!(api.flag("service-account-issuer"), ["https://z.example.test", "https://a.example.test"]);
    assert_eq!(api.flag("v"), ["4"]);
    assert_eq!(api.flag("enable-admission-plugins"), ["NodeRestriction,AlwaysPullImages"]);
    assert!(api.flag("allow-privileged").is_empty());
    assert_eq!(rendered.pod("cp-1", "kube-controller-manager").flag("controllers"), ["*,-ttl-controller"]);
}

#[test]
fn volumes_environment_and_resources_reach_the_pod_as_text() {
    let settings = "kubeScheduler:
  extraVolumes: [{name: extra, hostPath: /srv/a, mountPath: /a, readOnly: true}]
  env:
    - {name: URL, value: 'http://$NODE_IP_ADDRESS/{{ 7 * 7 }}/$HOME'}
    - {name: SWITCH, value: 'on'}
  resources: {limits: {cpu: 50m, memory: 1Gi}, requests: {memory: 64Mi}}";
    let rendered = render(&hosts(settings), &[]);
    let pod = rendered.pod("cp-1", "kube-scheduler");
    assert_eq!(pod.mount("/a").unwrap()["hostPath"]["path"], "/srv/a");
    assert_eq!(pod.container()["env"][0]["value"], "http://198.51.100.11/{{ 7 * 7 }}/$HOME");
    assert!(rendered.text("cp-1", "/etc/kubernetes/manifests/kube-scheduler.yaml").contains("value: \"on\""));
    // The default request of 100m would be above the limit.
    let resources = json!({"limits": {"cpu": "50m", "memory": "1Gi"}, "requests": {"memory": "64Mi"}});
    assert_eq!(pod.container()["resources"], resources);
}

#[test]
fn dropped_flags_name_their_replacement() {
    for (settings, replacement) in [
        ("kubeScheduler: {extraArgs: {address: 0.0.0.0}}", "--bind-address"),
        ("kubeAPIServer: {extraArgs: {apiserver-count: 3}}", "lease"),
        ("kubeAPIServer: {extraArgs: {insecure-port: 0}}", "--secure-port"),
        ("kubeAPIServer: {extraArgs: {endpoint-reconciler-type: master-count}}", "lease"),
        ("kubeControllerManager: {extraArgs: {log_dir: x}}", "standard error"),
        ("kubelet: {extraArgs: {network-plugin: cni}}", "containerd"),
        ("etcdClusters: [{name: main, extraArgs: {enable-v2: true}}]", "v3 API"),
    ] {
        refusal(&hosts(settings), &[]).says("spec.yaml:8: ").says(replacement);
    }
    let patch =
        "- {op: test, path: /kind, value: Pod}\n- {op: add, path: /spec/containers/0/command/-, value: --port=0}";
    refusal(&hosts(""), &[("kube-scheduler+json.yaml", patch)]).says("kube-scheduler+json.yaml:2: --port is dropped");
}

#[test]
fn a_flag_is_refused_only_from_the_version_that_dropped_it() {
    let settings = "kubeAPIServer: {extraArgs: {cloud-provider: external}}";
    assert_eq!(
        render(&at_version("1.32.3", settings), &[]).pod("cp-1", "kube-apiserver").flag("cloud-provider"),
        ["external"]
    );
    refusal(&at_version("1.33.0", settings), &[]).says("--cloud-provider is dropped");
}

#[test]
fn images_flags_and_probes_follow_the_version() {
    for (version, etcd_tag, scheduler_path) in [
        ("1.30.3", "3.5.27-0", "/healthz"),
        ("1.33.4", "3.5.27-0", "/livez"),
        ("1.36.0", "3.6.8-0", "/livez"),
        ("1.37.1", "3.6.8-0", "/livez"),
    ] {
        let rendered = render(&at_version(version, ""), &[]);
        let (etcd, scheduler) = (rendered.pod("cp-1", "etcd"), rendered.pod("cp-1", "kube-scheduler"));
        assert_eq!(scheduler.container()["image"], format!("registry.k8s.io/kube-scheduler:v{version}"));
        assert_eq!(scheduler.container()["livenessProbe"]["httpGet"]["path"], scheduler_path);
        assert_eq!(etcd.container()["image"], format!("registry.k8s.io/etcd:{etcd_tag}"));
        assert_eq!(etcd.flag("feature-gates").len(), usize::from(etcd_tag.starts_with("3.6")));
        assert_eq!(rendered.output.stderr.contains("warning"), version == "1.37.1", "{}", rendered.output);
    }
    refusal(&at_version("1.29.9", ""), &[]).says("1.30").says("1.36");
}

#[test]
fn etcd_follows_its_own_version_or_image() {
    for setting in ["version: 3.4.16", "image: 'mirror.example.test:5000/etcd:v3.4.16'"] {
        let etcd = render(&hosts(&format!("etcdClusters: [{{name: main, {setting}}}]")), &[]).pod("cp-1", "etcd");
        assert_eq!(etcd.container()["readinessProbe"]["httpGet"]["path"], "/health");
        assert_eq!(etcd.flag("experimental-watch-progress-notify-interval"), ["5s"]);
    }
    refusal(&hosts("etcdClusters: [{name: main, version: 3.3.10}]"), &[]).says("3.4 to 3.6");
}

#[test]
fn a_registry_mirror_serves_every_image() {
    let rendered = render(&hosts("assets: {containerRegistry: mirror.example.test/k8s}"), &[]);
    for name in COMPONENTS {
        assert!(
            rendered.pod("cp-1", name).container()["image"].as_str().unwrap().starts_with("mirror.example.test/k8s/")
        );
    }
}

#[test]
fn settings_with_which_a_program_would_not_start_are_refused() {
    for (settings, words) in [
        ("kubeAPIServer: {extraArgs: {audit-policy-file: /srv/policy.yaml}}", "is not mounted"),
        ("kubeAPIServer: {extraArgs: {audit-log-path: /etc/kubernetes/pki/audit.log}}", "read-only"),
        ("kubeScheduler: {extraVolumes: [{name: client-key, hostPath: /srv}]}", "scheduler-client.key"),
        ("etcdClusters: [{name: main, env: [{name: ETCD_SNAPSHOT_COUNT, value: '5'}]}]", "refuses to start with both"),
        ("etcdClusters: [{name: main, heartbeatInterval: 500ms}]", "five heartbeats"),
        ("kubeAPIServer: {anonymousAuth: false, oidcIssuerURL: 'https://id.example.test'}", "--oidc-client-id"),
        ("kubeAPIServer: {extraArgs: {authorization-mode: {append: Webhook}}}", "--authorization-webhook-config-file"),
        ("kubelet: {config: {staticPodPath: /srv/pods}}", "would not start the control plane"),
        ("kubelet: {extraArgs: {pod-manifest-path: /srv/pods}}", "would not start the control plane"),
        ("podNetworkAccess: Gateway\nkubelet: {extraArgs: {port: 10300}}", "port 10250 alone"),
        ("podNetworkAccess: Gateway\nkubelet: {config: {port: 10300}}", "port 10250 alone"),
        (
            "kubeDNS: {enabled: false}\npatches: [{target: corednsdeployment, patch: {spec: {replicas: 1}}}]",
            "nothing to patch",
        ),
        ("fileAssets: [{name: x, path: /var/lib/kubelet/config.yaml, content: x}]", "two files need the path"),
        ("fileAssets: [{name: x, path: /etc/keelson/addons/10-rbac.yaml, content: x}]", "two files need the path"),
    ] {
        refusal(&hosts(settings), &[]).says(words);
    }
}
