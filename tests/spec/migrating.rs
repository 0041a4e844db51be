use crate::support::{assert_golden, case, case_text, edited};
use crate::{MASTERS, assert_holds, fixture, rendered, with_spec};

const MANIFESTS: &str = "etc/kubernetes/manifests";

#[test]
fn a_converted_file_renders_as_its_input_and_converts_to_itself() {
    let patched = format!("{MASTERS} --patches {}", case("patches/two-probes"));
    for (spec, args) in [
        (fixture("kops.yaml"), ""),
        (fixture("kubeadm.yaml"), ""),
        (case_text("four-roles.yaml"), ""),
        (case_text("kubeadm-plain.yaml"), &patched),
    ] {
        let input = with_spec(spec);
        let converted = input.sh(&format!("convert -f c.yaml {args}")).succeeds().stdout;
        let output = with_spec(&converted);
        assert!(rendered(&output, "") == rendered(&input, args), "{converted}");
        assert_eq!(output.sh("convert -f c.yaml").succeeds().stdout, converted);
    }
}

#[test]
fn an_unnamed_cluster_is_named_offline_by_the_flag_and_not_by_the_environment() {
    let keelson = with_spec(case_text("kubeadm-plain.yaml")).env("KEELSON_CLUSTER", "ambient");
    keelson.sh(&format!("convert -f c.yaml {MASTERS} --name rack")).succeeds().prints("name: rack\n");
    keelson.sh(&format!("render -f c.yaml {MASTERS} --name rack")).succeeds().prints("--cluster-name=rack\n");
    keelson.sh(&format!("check -f c.yaml {MASTERS}")).succeeds().prints("kubernetes is valid");
}

#[test]
fn convert_says_what_becomes_of_each_field() {
    for name in ["kops", "kubeadm"] {
        let output = with_spec(fixture(&format!("{name}.yaml"))).sh("convert -f c.yaml").succeeds();
        assert_golden(&format!("testdata/spec/{name}.converted.yaml"), &output.stdout);
        assert_golden(&format!("testdata/spec/{name}.txt"), &output.stderr);
    }
}

#[test]
fn typed_fields_of_kops_reach_the_rendered_files() {
    let files = rendered(&with_spec(fixture("kops.yaml")), "");
    let pod = |name: &str| &files[&format!("master.a/{MANIFESTS}/{name}.yaml")];
    assert_holds(
        pod("kube-apiserver"),
        &[
            "--audit-log-maxbackup=3",
            "--audit-policy-file=/srv/kubernetes/audit/policy.yaml",
            "--enable-admission-plugins=NodeRestriction,AlwaysPullImages",
            "--encryption-provider-config=",
            "--oidc-issuer-url=https://login.example.test",
            "--oidc-required-claim=team=shop\n",
            "--oidc-required-claim=tier=prod\n",
            "--runtime-config=api/alpha=false,api/beta=true",
            "--service-cluster-ip-range=10.128.0.0/15",
        ],
    );
    let controller =
        ["--cluster-signing-duration=48h", "--leader-elect-lease-duration=30s", "--cluster-cidr=10.136.0.0/13"];
    assert_holds(pod("kube-controller-manager"), &controller);
    assert_holds(pod("etcd"), &["--heartbeat-interval=250\n", "--election-timeout=2000\n", "cpu: 200m"]);
    assert_holds(pod("kube-scheduler"), &["--config=/etc/kubernetes/scheduler-config.yaml"]);
    assert_holds(
        &files["master.a/etc/kubernetes/scheduler-config.yaml"],
        &["burst: 100", "kubeconfig: /etc/kubernetes/"],
    );
    // A command line takes a backslash for an escape, and a unit's name does not.
    assert_holds(
        &files["master.a/etc/systemd/system/kubelet.service"],
        &[r"PartOf=var-lib-etcd\x2devents.mount", r"start -- var-lib-etcd\\x2devents.mount"],
    );
    assert!(files.contains_key("master.a/srv/kubernetes/audit/policy.yaml"));
    assert!(!files.contains_key("nodes/srv/kubernetes/audit/policy.yaml"));

    assert_holds(&files["master.a/var/lib/kubelet/config.yaml"], &["maxPods: 30", "memory: 1Gi"]);
    let kubelet = ["maxPods: 80", "cpu: \"1\"", "memory: 2Gi", "memory.available: 200Mi", "clusterDomain: shop.local"];
    assert_holds(&files["nodes/var/lib/kubelet/config.yaml"], &kubelet);
    let flags = &files["nodes/var/lib/kubelet/flags.env"];
    assert!(flags.contains("--v=4") && !flags.contains("--v=2"), "{flags}");
    assert_holds(&files["nodes/var/lib/kube-proxy/config.conf"], &["mode: ipvs", "maxPerCore: 0"]);
}

#[test]
fn a_network_plugin_that_is_not_built_in_must_bring_its_manifests() {
    let kindnet = edited(&fixture("kops.yaml"), "    kubenet:\n", "    kindnet: {}\n");
    let keelson = with_spec(&kindnet);
    keelson.sh("check -f c.yaml").exits(1).says("`addons: [{manifest: kindnet.yaml}]`");
    keelson.sh("create -f c.yaml --ignore-unsupported").succeeds();
    keelson.sh("create instancegroup more --name shop.k8s.local").succeeds();

    keelson.write("specs/c.yaml", edited(&kindnet, "  channel:", "  addons: [{manifest: kindnet.yaml}]\n  channel:"));
    keelson.sh("check -f specs/c.yaml").exits(1).says("there is no file specs/kindnet.yaml");
    keelson.write("specs/kindnet.yaml", "apiVersion: apps/v1\nkind: DaemonSet\n");
    keelson.sh("check -f specs/c.yaml").exits(1).says("specs/kindnet.yaml:1: this manifest lacks `metadata.name`");
    keelson.write("specs/kindnet.yaml", "apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: kindnet}\n");
    let converted = keelson.sh("convert -f specs/c.yaml").succeeds().stdout;
    with_spec(converted).sh("render -f c.yaml").succeeds().prints("name: kindnet");
}

#[test]
fn a_plugins_setting_with_a_value_that_cannot_be_honoured_can_be_ignored() {
    let cilium = "    cilium: {clusterName: shop.k8s.local, bpfLBMapMax: 4096}\n";
    let keelson = with_spec(edited(&fixture("kops.yaml"), "    kubenet:\n", cilium));
    keelson.sh("check -f c.yaml").exits(1).says("is not a name that Cilium takes");
    let converted = keelson.sh("convert -f c.yaml --ignore-unsupported").succeeds();
    let converted = converted.says("cilium.clusterName` is unsupported, and is ignored").prints("bpfLBMapMax: 4096");
    assert!(!converted.stdout.contains("clusterName"), "{}", converted.stdout);
}

#[test]
fn init_and_join_configurations_become_hosts() {
    let files = rendered(&with_spec(fixture("kubeadm.yaml")), "");
    let api = ["--secure-port=8443", "--audit-log-maxage=7", "image: mirror.example.test/k8s/kube-apiserver:v1.32.3"];
    assert_holds(&files[&format!("cp-1/{MANIFESTS}/kube-apiserver.yaml")], &api);
    assert_holds(&files[&format!("cp-1/{MANIFESTS}/etcd.yaml")], &["--data-dir=/data/etcd", "k8s/etcd:3.5.21-0"]);
    assert_holds(&files["worker-1/etc/kubernetes/kubelet.conf"], &["https://198.51.100.11:8443"]);
    assert_holds(&files["worker-1/var/lib/kubelet/config.yaml"], &["maxPods: 200", "containerd.sock"]);
    assert_holds(&files["cp-1/var/lib/kubelet/flags.env"], &["--v=3"]);
    assert!(files.keys().all(|path| !path.contains("kube-proxy")), "{:?}", files.keys());
    assert!(files.values().all(|text| !text.contains("0123456789abcdef")));
}

#[test]
fn masters_must_agree_on_the_port_also_if_one_has_the_default() {
    for [first, second] in [[6443, 8443], [8443, 6443]] {
        let spec = edited(&fixture("kubeadm.yaml"), "8443", &first.to_string());
        let join = "---\napiVersion: kubeadm.k8s.io/v1beta3\nkind: JoinConfiguration\n";
        let keelson = with_spec(format!("{spec}{join}controlPlane: {{localAPIEndpoint: {{bindPort: {second}}}}}\n"));
        keelson.sh("check -f c.yaml").exits(1).says("this `bindPort` differs from the one at c.yaml:5");
    }
}

#[test]
fn every_kubeadm_version_and_both_shapes_of_extra_args_agree() {
    let with = |version: &str, args: &str| {
        let spec = edited(&case_text("kubeadm-plain.yaml"), "v1beta4", version);
        rendered(&with_spec(format!("{spec}scheduler:\n  extraArgs: {args}\n")), MASTERS)
    };
    let expected = with("v1beta4", "[{name: v, value: '2'}]");
    assert_holds(&expected[&format!("cp-2/{MANIFESTS}/kube-scheduler.yaml")], &["--v=2"]);
    for version in ["v1beta1", "v1beta2", "v1beta3"] {
        assert!(with(version, "{v: 2}") == expected, "{version}");
    }
}

#[test]
fn an_external_etcd_allows_two_masters_and_runs_no_member() {
    let etcd =
        "etcd:\n  external:\n    endpoints: [https://192.0.2.5:2379]\n    caFile: /etc/kubernetes/pki/etcd/ca.crt\n";
    let keelson = with_spec(case_text("kubeadm-plain.yaml") + etcd);
    let files = rendered(&keelson, "--node a=198.51.100.1 --node b=198.51.100.2");
    assert_holds(&files[&format!("b/{MANIFESTS}/kube-apiserver.yaml")], &["--etcd-servers=https://192.0.2.5:2379"]);
    assert!(!files.contains_key(&format!("a/{MANIFESTS}/etcd.yaml")));
}

#[test]
fn a_mistake_in_a_kubeadm_file_is_reported_once_under_kubeadms_name() {
    for (from, to, expected) in [
        ("100.96.0.0/11", "100.96.0.0", "c.yaml:6: `networking.podSubnet`"),
        ("podSubnet", "podSubent", "did you mean `podSubnet`?"),
        ("v1.34.3", "stable-1", "c.yaml:3: kubeadm would look up `kubernetesVersion`"),
        ("kubernetesVersion: v1.34.3\n", "", "or pass --kubernetes-version"),
        ("networking:", "certificatesDir: /pki\nnetworking:", "`certificatesDir: /pki` is unsupported"),
    ] {
        let keelson = with_spec(edited(&case_text("kubeadm-plain.yaml"), from, to));
        let output = keelson.sh(&format!("check -f c.yaml {MASTERS}")).exits(1).says(expected);
        assert_eq!(output.stderr.matches("error: ").count(), 1, "{output}");
    }
}
