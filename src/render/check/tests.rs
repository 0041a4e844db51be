//! Each check, shown to fail on files that the renderer had no part in.

use super::check;
use crate::files::File;
use crate::layout;
use crate::model::Node;

const API_SERVER: &str = "
kind: Pod
metadata: {name: kube-apiserver}
spec:
  hostNetwork: true
  volumes: [{name: pki}]
  containers:
    - name: kube-apiserver
      image: api
      command: [kube-apiserver, --bind-address, 192.0.2.1, --advertise-address=192.0.2.1, --tls-cert-file=/pki/api.crt]
      args: ['--etcd-servers=https://127.0.0.1:2379', --etcd-prefix=/registry, --kubeconfig=/pki/client.conf]
      ports: [{name: https, containerPort: 6443}]
      livenessProbe: {httpGet: {host: 192.0.2.1, port: https, scheme: HTTPS}}
      readinessProbe: {tcpSocket: {port: 6443}}
      resources: {requests: {cpu: 300m}, limits: {cpu: '0.3'}}
      volumeMounts: [{name: pki, mountPath: /pki, readOnly: true}]
";

const ETCD: &str = "
kind: Pod
metadata: {name: etcd}
spec:
  hostNetwork: true
  volumes: [{name: data}]
  containers:
    - name: etcd
      image: etcd
      command:
        - etcd
        - --name=one
        - --client-cert-auth
        - --data-dir=/data/etcd
        - --listen-client-urls=https://localhost:2379,https://192.0.2.1:2379
        - --advertise-client-urls=https://one.example.test:2379
        - --listen-peer-urls=https://0.0.0.0:2380
        - --initial-advertise-peer-urls=https://192.0.2.1:2380
        - --initial-cluster=one=https://192.0.2.1:2380,two=https://192.0.2.2:2380
        - --listen-metrics-urls=http://[::1]:2381
      env: [{name: ETCD_LOG_LEVEL, value: warn}]
      startupProbe: {httpGet: {host: '::1', port: 2381}}
      volumeMounts: [{name: data, mountPath: /data}]
";

const FILES: [(&str, &str); 6] = [
    ("/manifests/kube-apiserver.yaml", API_SERVER),
    ("/manifests/etcd.yaml", ETCD),
    (
        "/pki/client.conf",
        "{kind: Config, clusters: [{cluster: {server: 'https://192.0.2.1:6443', certificate-authority: /pki/ca.crt}}]}",
    ),
    (layout::KUBELET_CONFIG, "{kind: KubeletConfiguration, healthzPort: 10248, readOnlyPort: 0}"),
    (layout::KUBELET_ENV, "KUBELET_ARGS=\"--hostname-override=one --node-ip=192.0.2.1,2001:db8::1\""),
    (layout::KUBE_PROXY_CONFIG, "{kind: KubeProxyConfiguration, hostnameOverride: one, metricsBindAddress: 127.0.0.1}"),
];

/// The findings once every `from` in the files reads `to`.
fn causes(from: &str, to: &str) -> Vec<String> {
    assert!(FILES.iter().any(|(_, text)| text.contains(from)), "no `{from}`");
    let files = FILES.map(|(path, text)| File::new(path, text.replace(from, to)));
    let node = Node { name: "one".into(), address: [192, 0, 2, 1].into() };
    check(&files, &node).into_iter().map(|finding| finding.cause).collect()
}

#[track_caller]
fn assert_found(faults: &[(&str, &str, &str)]) {
    for (from, to, words) in faults {
        let causes = causes(from, to);
        assert!(causes.iter().any(|cause| cause.contains(words)), "{to}: no `{words}` in {causes:?}");
    }
}

#[test]
fn sound_files_pass() {
    assert_eq!(causes("kind", "kind"), [""; 0]);
}

#[test]
fn a_probe_without_a_listener_is_found() {
    assert_found(&[
        ("{host: 192.0.2.1,", "{host: 127.0.0.1,", "livenessProbe dials https://127.0.0.1:6443"),
        ("--etcd-prefix=/registry", "--anonymous-auth=false", "rejects its probes"),
        ("scheme: HTTPS", "scheme: HTTP", "livenessProbe dials http://"),
        ("containerPort: 6443", "containerPort: 443", "livenessProbe dials https://192.0.2.1:443"),
        ("port: https,", "port: web,", "lead to no listener"),
        ("{port: 6443}", "{port: 2379}", "readinessProbe dials 192.0.2.1:2379"),
        ("host: '::1'", "host: 127.0.0.1", "startupProbe dials"),
        ("{host: '::1', port: 2381}", "{port: 2379, scheme: HTTPS}", "no client certificate"),
    ]);
}

#[test]
fn an_address_that_is_not_the_nodes_is_found() {
    assert_found(&[
        ("--bind-address, 192.0.2.1", "--bind_address, 192.0.2.2", "--bind-address names 192.0.2.2"),
        ("--advertise-address=192.0.2.1", "--advertise-address=127.0.0.1", "--advertise-address names"),
        ("https://0.0.0.0:2380", "https://192.0.2.2:2380", "--listen-peer-urls names"),
        ("https://0.0.0.0:2380", "https://one.example.test:2380", "not a URL with an IP address"),
        ("http://[::1]:2381", "http://::1:2381", "not a URL with an IP address"),
        ("--node-ip=192.0.2.1,", "--node-ip=", "--node-ip names"),
        ("metricsBindAddress: 127.0.0.1", "metricsBindAddress: 192.0.2.2", "metricsBindAddress names"),
        ("hostnameOverride: one", "hostnameOverride: two", "would call the node `two`"),
    ]);
}

#[test]
fn colliding_listeners_are_found() {
    assert_found(&[
        ("healthzPort: 10248", "healthzPort: 2380", "both listen on port 2380"),
        ("readOnlyPort: 0", "readOnlyPort: 6443", "both listen on port 6443"),
        ("--node-ip", "--healthz-port=10249 --node-ip", "both listen on port 10249"),
        ("https://localhost:2379", "https://[::]:2379", "both listen on port 2379"),
    ]);
}

#[test]
fn a_client_without_a_listener_is_found() {
    assert_found(&[
        ("server: 'https://192.0.2.1", "server: 'https://127.0.0.1", "client.conf dials https://127.0.0.1:6443"),
        ("https://localhost:2379,", "", "--etcd-servers dials"),
        ("https://one.example.test:2379", "http://one.example.test:2379", "no URL of --listen-client-urls"),
        ("--name=one", "--name=two", "does not list this member"),
    ]);
}

#[test]
fn a_path_that_is_not_mounted_is_found() {
    assert_found(&[
        ("/pki/api.crt", "/pkix/api.crt", "/pkix/api.crt, which is not mounted"),
        ("/pki/api.crt", "/pki/../api.crt", "which is not mounted"),
        ("/pki/ca.crt", "/ca.crt", "--kubeconfig needs /ca.crt"),
        ("mountPath: /data}", "mountPath: /data, readOnly: true}", "is mounted read-only"),
    ]);
}

#[test]
fn a_placeholder_is_found() {
    let spellings = ["$NODE_IP_ADDRESS", "'${NODE_IP_ADDRESS}'", "'{{ nodeIPAddress }}'"];
    assert_found(&spellings.map(|spelling| ("warn", spelling, "placeholder")));
    assert_eq!(causes("warn", "$NODE_IP_ADDRESSES"), [""; 0]);
}

#[test]
fn a_pod_that_cannot_start_is_found() {
    assert_found(&[
        ("hostNetwork: true", "hostNetwork: false", "hostNetwork is off"),
        ("volumes: [{name: pki}]", "volumes: [{name: pki}, {name: pki}]", "two volumes are named pki"),
        ("volumes: [{name: pki}]", "volumes: [{name: pki, secret: {}}]", "a static pod cannot use"),
        ("volumes: [{name: pki}]", "volumes: []", "which the pod lacks"),
        ("volumes: [{name: pki}]", "initContainers: [{name: kube-apiserver}]", "two containers are named"),
        ("--etcd-prefix=/registry", "v=2", "`v=2` is not a flag"),
        ("      command:\n", "      unused:\n", "has no command"),
        ("image: api", "image: ''", "has no image"),
        ("mountPath: /data}", "mountPath: /data}, {name: data, mountPath: /data}", "two mounts at"),
        ("{tcpSocket: {port: 6443}}", "{}", "readinessProbe has 0 of"),
        ("cpu: 300m", "cpu: 301m", "above its limit"),
        ("cpu: 300m", "cpu: lots", "is no quantity"),
        ("ETCD_LOG_LEVEL", "ETCD_DATA_DIR", "refuses to start with both"),
        ("{kind: Config,", "{kind: [Config,", "cannot be read back"),
    ]);
}
