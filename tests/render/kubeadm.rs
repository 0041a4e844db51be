//! The same input through the real kubeadm. Every difference must be on the list, and every listed one must occur.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value;

use crate::rendered::*;
use crate::support::{Output, case_text};

/// The pod (`*` for all), the start of the fact's name, and why keelson differs.
#[rustfmt::skip]
const DIFFERENCES: &[(&str, &str, &str)] = &[
    ("*", "mount /etc/pki/", "kubeadm mounts the public authorities that it finds on its host; keelson, those of every supported image"),
    ("*", "mount /etc/ca-certificates", "the same"),
    ("*", "mount /usr/local/share/ca-certificates", "the same"),
    ("*", "mount /usr/share/ca-certificates", "the same"),
    ("etcd", "container image", "3.6.6, since a leaving Master relies on metrics that 3.6.5 miscounts"),
    ("etcd", "mount /etc/kubernetes/pki/etcd", "read-only, since etcd writes no certificate"),
    ("kube-apiserver", "--enable-bootstrap-token-auth", "machines get certificates from the issuer or a bundle"),
    ("kube-apiserver", "--endpoint-reconciler-type", "the default, spelt out"),
    ("kube-apiserver", "--kubelet-certificate-authority", "kubelets' certificates are verified"),
    ("kube-apiserver", "--shutdown-", "a stopping server first leaves the load balancer, then ends its watches"),
    ("kube-apiserver", "spec terminationGracePeriodSeconds", "time for that"),
    ("kube-controller-manager", "--controllers", "no bootstrap tokens to sign or clean"),
    ("kube-controller-manager", "--tls-", "metrics are served with a certificate that a scraper can verify"),
    ("kube-controller-manager", "mount /usr/libexec/", "FlexVolume is deprecated"),
    ("kube-controller-manager", "mount /etc/kubernetes/controller-manager.conf", "a missing file is awaited, not created empty"),
    ("kube-scheduler", "--tls-", "metrics are served with a certificate that a scraper can verify"),
    ("kube-scheduler", "mount /etc/kubernetes/scheduler.conf", "a missing file is awaited, not created empty"),
    ("kube-scheduler", "mount /etc/kubernetes/pki/", "its kubeconfig names certificates instead of holding them"),
];

/// These depend on the host that runs kubeadm.
const MAY_BE_ABSENT: [&str; 4] = ["mount /etc/pki/", "mount /etc/ca-", "mount /usr/local/", "mount /usr/share/"];

const INIT: &str = "---
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: '198.51.100.11'}
nodeRegistration: {name: cp-1}
";

/// A pod as named facts that can be compared one by one.
fn facts(pod: &Pod) -> BTreeMap<String, Value> {
    let mut facts = BTreeMap::new();
    for (name, values) in pod.arguments().iter().map(|flag| flag.split_once('=').unwrap()).into_group_map() {
        facts.insert(name.to_owned(), values.into());
    }
    let mut container = pod.container().clone();
    for mount in list(&container["volumeMounts"]) {
        let path = mount["mountPath"].as_str().unwrap();
        facts.insert(format!("mount {path}"), pod.mount(path).unwrap());
    }
    for name in PROBES {
        let Some(mut probe) = container.as_object_mut().unwrap().remove(name) else { continue };
        let mut target = probe["httpGet"].take();
        if let Some(port) = list(&container["ports"]).iter().find(|port| port["name"] == target["port"]) {
            target["port"] = port["containerPort"].clone();
        }
        facts.extend([(format!("{name} target"), target), (format!("{name} timing"), probe)]);
    }
    let rest = |title: &str, of: &Value, seen: &[&str]| -> Vec<(String, Value)> {
        let fields = of.as_object().unwrap().iter().filter(|(key, _)| !seen.contains(&key.as_str()));
        fields.map(|(key, value)| (format!("{title} {key}"), value.clone())).collect()
    };
    facts.extend(rest("container", &container, &["command", "args", "volumeMounts"]));
    facts.extend(rest("spec", &pod.0["spec"], &["containers", "volumes"]));
    facts.extend(rest("metadata", &pod.0["metadata"], &["annotations"]));
    let containers = list(&pod.0["spec"]["containers"]).iter().map(|container| container["name"].clone());
    facts.insert("containers".into(), containers.collect());
    facts
}

/// Returns the differences that are not on the common list, as `pod: fact`.
fn compare(config: &str, patches: &[(&str, &str)]) -> Vec<String> {
    let node = if config.contains("2001:db8::11") { "--node cp-1=2001:db8::11" } else { "--node cp-1=198.51.100.11" };
    let (keelson, output) = attempt(config, patches, node);
    let ours = Rendered::from((keelson.clone(), output));
    keelson.write(
        "kubeadm.yaml",
        config.to_owned() + if patches.is_empty() { "" } else { "patches: {directory: patches}\n" },
    );
    for phase in [["control-plane", "all"], ["etcd", "local"]] {
        let mut kubeadm = kubernetes(&keelson, "1.34.3", "kubeadm");
        kubeadm.env("KUBEADM_INIT_DRYRUN_DIR", keelson.path("theirs"));
        kubeadm.args(["init", "phase"]).args(phase).args(["--dry-run", "--config", "kubeadm.yaml"]);
        Output::of(kubeadm).succeeds();
    }
    let (mut unlisted, mut seen) = (Vec::new(), BTreeSet::new());
    for name in COMPONENTS {
        let theirs = facts(&Pod(serde_yaml::from_str(&keelson.read(&format!("theirs/{name}.yaml"))).unwrap()));
        let ours = facts(&ours.pod("cp-1", name));
        for fact in ours.keys().chain(theirs.keys()).unique().filter(|fact| ours.get(*fact) != theirs.get(*fact)) {
            match DIFFERENCES.iter().find(|(pod, start, _)| ["*", name].contains(pod) && fact.starts_with(start)) {
                Some(listed) => _ = seen.insert(listed),
                None => {
                    eprintln!("{name}: {fact} is {:?} here and {:?} in kubeadm", ours.get(fact), theirs.get(fact));
                    unlisted.push(format!("{name}: {fact}"));
                }
            }
        }
    }
    for listed in DIFFERENCES.iter().filter(|(_, start, _)| !MAY_BE_ABSENT.iter().any(|host| start.starts_with(host))) {
        assert!(seen.contains(listed), "no longer a difference: {listed:?}");
    }
    unlisted
}

fn plain(more: &str) -> String {
    case_text("kubeadm-plain.yaml") + more + INIT
}

#[test]
fn a_plain_configuration_differs_only_as_listed() {
    assert_eq!(compare(&plain(""), &[]), [""; 0]);
}

#[test]
fn flags_volumes_and_environment_come_out_the_same() {
    let settings = "clusterName: other
imageRepository: mirror.example.test/k8s
apiServer:
  extraArgs:
    - {name: service-account-issuer, value: 'https://a.example.test'}
    - {name: service-account-issuer, value: 'https://b.example.test'}
    - {name: audit-log-path, value: /var/log/audit/log}
  extraVolumes: [{name: audit, hostPath: /srv/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}]
controllerManager:
  extraArgs: [{name: bind-address, value: 198.51.100.11}, {name: node-cidr-mask-size, value: '25'}]
  extraEnvs: [{name: GOGC, value: '50'}]
scheduler:
  extraArgs: [{name: v, value: '3'}]
etcd:
  local:
    dataDir: /srv/etcd
    extraArgs: [{name: listen-metrics-urls, value: 'http://198.51.100.11:2381'}]
";
    let config = plain(settings).replace("'198.51.100.11'}\nnode", "'198.51.100.11', bindPort: 8443}\nnode");
    assert_eq!(compare(&config, &[]), [""; 0]);
}

#[test]
fn on_ipv6_only_loopback_differs() {
    let config = plain("")
        .replace("198.51.100.11", "2001:db8::11")
        .replace("100.96.0.0/11", "fd00:10::/56")
        .replace("100.64.0.0/13", "fd00:20::/112");
    // keelson's loopback is 127.0.0.1 in either family; kubeadm uses ::1 for etcd alone.
    let expected = [
        "etcd: --listen-client-urls",
        "etcd: --listen-metrics-urls",
        "etcd: livenessProbe target",
        "etcd: readinessProbe target",
        "etcd: startupProbe target",
        "kube-apiserver: --etcd-servers",
    ];
    assert_eq!(compare(&config, &[]), expected);
}

#[test]
fn all_three_kinds_of_patch_come_out_the_same() {
    let strategic = "spec:
  containers:
    - {name: sidecar, image: busybox}
    - name: kube-apiserver
      env: [{name: A, value: '1'}, {name: B, value: '2'}]
      livenessProbe: {failureThreshold: 20}
      resources: {$patch: replace, limits: {memory: 2Gi}}
      volumeMounts: [{name: extra, mountPath: /extra}, {mountPath: /etc/ssl/certs, $patch: delete}]
  volumes: [{name: extra, hostPath: {path: /srv/extra}}, {name: ca-certs, $patch: delete}]
---
spec:
  containers:
    - name: kube-apiserver
      $setElementOrder/env: [{name: B}, {name: C}, {name: A}]
      env: [{name: C, value: '3'}]
  volumes: [{name: extra, $retainKeys: [name, emptyDir], emptyDir: {}}]
";
    let json = r#"[
  {"op": "test", "path": "/spec/containers/0/name", "value": "etcd"},
  {"op": "add", "path": "/spec/containers/0/command/-", "value": "--quota-backend-bytes=8589934592"},
  {"op": "copy", "from": "/metadata/name", "path": "/metadata/labels/example.test~1name"},
  {"op": "remove", "path": "/spec/containers/0/resources/requests/memory"}
]"#;
    let patches = [
        ("kube-apiserver.yaml", strategic),
        ("etcd+json.json", json),
        ("kube-scheduler1+merge.yaml", "metadata: {labels: {tier: null, order: first}}\nspec: {priority: 2000000000}"),
        ("kube-scheduler2+strategic.json", r#"{"metadata": {"labels": {"order": "second"}}}"#),
    ];
    assert_eq!(compare(&plain(""), &patches), [""; 0]);
}

#[test]
fn only_keelsons_probes_follow_a_patched_address() {
    let patch = std::fs::read_to_string(crate::support::case("patches/two-probes/kube-scheduler+json.yaml")).unwrap();
    let patch = patch.replace("$NODE_IP_ADDRESS", CP1);
    // kubeadm keeps the overridden flag too, and leaves the third probe where nothing listens.
    let expected = ["kube-scheduler: --bind-address", "kube-scheduler: readinessProbe target"];
    assert_eq!(compare(&plain(""), &[("kube-scheduler+json.yaml", &patch)]), expected);
}
