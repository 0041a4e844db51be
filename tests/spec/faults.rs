//! Files that people have really written. The first line of each says how it is run.

use crate::support::{Keelson, Output, assert_golden, edited, project};
use crate::{MASTERS, rendered, with_spec};

const ONE_MASTER: &str = "--node cp-1=198.51.100.11";
const KUBELET: &str = "cp-1/var/lib/kubelet/config.yaml";
const API_SERVER: &str = "cp-1/etc/kubernetes/manifests/kube-apiserver.yaml";

fn fault(name: &str) -> String {
    std::fs::read_to_string(project("testdata/faults").join(name)).unwrap()
}

fn check(text: &str, arguments: &str) -> Output {
    with_spec(text).sh(&format!("check -f c.yaml {ONE_MASTER} {arguments}"))
}

#[test]
fn each_gets_its_own_answer() {
    let mut names: Vec<_> =
        std::fs::read_dir(project("testdata/faults")).unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    let mut answers = String::new();
    for name in names.iter().filter_map(|name| name.to_str()).filter(|name| name.ends_with(".yaml")) {
        let (keelson, text) = (Keelson::new(), fault(name));
        keelson.write(name, &text);
        let command = text.lines().next().unwrap().strip_prefix("# keelson ").unwrap();
        let output = keelson.sh(&format!("{} -f {name}", command.replace("N1", ONE_MASTER).replace("N3", MASTERS)));
        answers += &format!("$ {command} -f {name}\n{}exit {}\n\n", output.stderr, output.code.unwrap());
    }
    assert_golden("testdata/faults/answers.txt", &answers);
}

#[test]
fn a_softer_taint_takes_the_place_of_the_roles() {
    for key in ["control-plane", "master"] {
        let text = edited(&fault("changed-taint.yaml"), "control-plane", key);
        let config = &rendered(&with_spec(text), ONE_MASTER)[KUBELET];
        assert!(
            config.contains("- effect: PreferNoSchedule\n  key: node-role.kubernetes.io/control-plane\n"),
            "{config}"
        );
        assert_eq!(config.matches("effect:").count(), 1);
    }
}

#[test]
fn what_convert_writes_passes_check() {
    for plugin in ["kopeio: {}", "kindnet: {logLevel: 2}"] {
        let keelson = with_spec(edited(&fault("converted-file-refused.yaml"), "kopeio: {}", plugin));
        with_spec(keelson.sh("convert -f c.yaml --ignore-unsupported").succeeds().stdout)
            .sh("check -f c.yaml")
            .succeeds();
    }
}

#[test]
fn paths_follow_an_ignored_folder_of_certificates() {
    let flag = "certificatesDir: /srv/pki/\ncontrollerManager: {extraArgs: {root-ca-file: /srv/pki/ca.crt}}";
    let text = edited(&fault("ignored-certificates-dir.yaml"), "certificatesDir: /srv/pki", flag);
    let files = rendered(&with_spec(text), &format!("{ONE_MASTER} --ignore-unsupported"));
    assert!(files.values().all(|text| !text.contains("/srv/pki")));
}

#[test]
fn a_kubeadm_file_has_kubeadms_service_range_unless_its_cluster_is_stored_with_another() {
    let text = fault("kubeadm-default-service-range.yaml");
    assert!(rendered(&with_spec(&text), ONE_MASTER)[API_SERVER].contains("--service-cluster-ip-range=10.96.0.0/12"));

    // As keelson 0.1 stored this file, and with a range of its own.
    for (line, range) in [("", "100.64.0.0/13"), ("  serviceClusterIPRange: 10.0.0.0/20\n", "10.0.0.0/20")] {
        let keelson = with_spec(&text).env("KEELSON_CLUSTER", "rack.example.test");
        let converted = keelson.sh(&format!("convert -f c.yaml {ONE_MASTER}")).succeeds().stdout;
        keelson.write("old.yaml", edited(&converted, "  serviceClusterIPRange: 10.96.0.0/12\n", line));
        keelson.sh("create -f old.yaml").succeeds();
        keelson.sh("export node cp-1").succeeds();
        keelson.sh("replace -f c.yaml").succeeds().says("unchanged");
        keelson.sh("export node cp-1 --out -").succeeds().prints(&format!("--service-cluster-ip-range={range}"));
    }
}

#[test]
fn the_clusters_own_tag_is_dropped_and_anothers_is_refused() {
    let text = fault("own-cluster-tag.yaml");
    assert!(!with_spec(&text).sh("convert -f c.yaml").succeeds().stdout.contains("kubernetes.io/cluster"));
    with_spec(edited(&text, "cluster/prod", "cluster/other")).sh("check -f c.yaml").exits(1).says("unreserved tag key");
}

#[test]
fn a_provider_id_may_be_each_nodes_own() {
    let text = fault("provider-id-copied.yaml");
    check(&text, "").succeeds();
    with_spec(edited(&text, "rack/cp-1", "$NODE_IP_ADDRESS")).sh(&format!("check -f c.yaml {MASTERS}")).succeeds();
}

#[test]
fn a_kubeadm_file_is_read_as_kubeadm_reads_it() {
    let text = edited(
        &fault("templated-node-name.yaml"),
        "\"{{ local_hostname }}\"",
        "CP-1\nlocalAPIEndpoint: {advertiseAddress: 198.51.100.11}",
    );
    let text = edited(
        &text,
        "kubernetesVersion: v1.34.3",
        "networking: {podSubnet: 10.244.1.1/16, serviceSubnet: 10.96.0.1/20}",
    );
    let keelson = with_spec(&text);
    keelson.sh("check -f c.yaml").exits(1).says("pass --kubernetes-version");
    let files = rendered(&keelson, "--kubernetes-version 1.33.4");
    crate::assert_holds(&files[API_SERVER], &["kube-apiserver:v1.33.4", "--service-cluster-ip-range=10.96.0.0/20"]);
    assert!(
        files["cp-1/etc/kubernetes/manifests/kube-controller-manager.yaml"].contains("--cluster-cidr=10.244.0.0/16")
    );

    let templated = edited(&text, "198.51.100.11", "\"{{ address }}\"");
    check(&templated, "--kubernetes-version 1.33.4").succeeds().says("`{{ address }}` has no effect");
    check(&templated, "--kubernetes-version stable").exits(1).says("--kubernetes-version: ");
}

#[test]
fn a_cluster_without_its_groups_is_told_how_to_get_them() {
    let text = crate::support::case_text("four-roles.yaml");
    let output = with_spec(text.split("\n---").next().unwrap()).sh("check -f c.yaml").exits(1);
    let output = output.says("kops get instancegroups --name prod.example.test -o yaml");
    assert_eq!(output.stderr.matches("error: ").count(), 1, "{output}");
}
