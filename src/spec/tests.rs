//! What the model holds, where no command prints it.

use serde_json::json;

use super::*;
use crate::model::{Role, Strategy};

const BARE_METAL: &str = include_str!("../../testdata/cases/bare-metal.yaml");
const FOUR_ROLES: &str = include_str!("../../testdata/cases/four-roles.yaml");

/// The case with `lines` in place of the line that opens `kubeAPIServer`.
fn load_with(case: &str, lines: &str) -> Loaded {
    load_text("c.yaml", &case.replacen("  kubeAPIServer:\n", lines, 1), false).unwrap()
}

#[test]
fn thousands_of_join_configurations_each_get_a_group() {
    let join = |number: u32| {
        let address = std::net::Ipv4Addr::from_bits(0x0a00_0001 + number);
        format!(
            "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n\
             nodeRegistration: {{name: host-{number}, kubeletExtraArgs: {{node-ip: {address}}}}}\n"
        )
    };
    let text = BARE_METAL.to_owned() + &(2..=5000).map(join).collect::<String>();
    let cluster = load_text("c.yaml", &text, false).unwrap().cluster;
    let first_host = |group: &str| &cluster.group(group).unwrap().hosts()[0].node.name;
    assert_eq!(["masters", "api", "workers"].map(first_host), ["cp-1", "api-1", "worker-1"]);
    for number in 2..=5000 {
        assert_eq!(*first_host(&format!("workers-{number}")), format!("host-{number}"));
    }
    assert!(cluster.group("workers-1").is_none());
}

#[test]
fn an_iam_statement_keeps_its_text_also_when_stored() {
    let statement = "{Effect: Allow, Action: a, Resource: b, Condition: [012345678901, 1.30, no, 10, false]}";
    let loaded = load_with(FOUR_ROLES, &format!("  additionalPolicies: {{node: [{statement}]}}\n  kubeAPIServer:\n"));
    for cluster in [load_text("stored", &loaded.text, false).unwrap().cluster, loaded.cluster] {
        let statement = &cluster.aws().unwrap().iam.additional_policies[&Role::Node][0];
        assert_eq!(statement["Condition"], json!(["012345678901", "1.30", "no", 10, false]));
    }
}

#[test]
fn ports_follow_the_last_edit_of_their_flag_however_it_is_spelt() {
    for (flags, expected) in [
        ("{}", 20000..=20100),
        ("{service_node_port_range: 25000-25100}", 25000..=25100),
        ("{service-node-port-range: {remove: true}}", 30000..=32767),
    ] {
        let lines = format!("  kubeAPIServer:\n    serviceNodePortRange: 20000-20100\n    extraArgs: {flags}\n");
        assert_eq!(load_with(FOUR_ROLES, &lines).cluster.aws().unwrap().node_ports, expected);
    }
    let hosts = BARE_METAL.replace("198.51.100.10:6443", "198.51.100.10");
    let loaded = load_with(&hosts, "  kubeAPIServer:\n    extraArgs: {secure_port: 8443}\n");
    assert_eq!(loaded.cluster.api_endpoint().port, 8443);
}

#[test]
fn the_schedulers_rate_reaches_its_configuration_file() {
    for (given, expected) in [("50", "qps: 50\n"), (".5", "qps: 0.5\n")] {
        let lines = format!("  kubeScheduler: {{kubeAPIQPS: {given}, config: {{}}}}\n  kubeAPIServer:\n");
        let cluster = load_with(BARE_METAL, &lines).cluster;
        let config = String::from_utf8_lossy(&cluster.group("masters").unwrap().file_assets[0].content);
        assert!(config.contains(expected), "{config}");
    }
}

#[test]
fn a_group_inherits_the_clusters_strategy_unless_it_has_its_own() {
    use Strategy::{InPlace, Replace};
    for (cluster, workers, expected) in [
        ("{}", "{}", [Replace, Replace]),
        ("{strategy: InPlace}", "{maxSurge: 2}", [InPlace, InPlace]),
        ("{strategy: InPlace}", "{strategy: Replace}", [InPlace, Replace]),
        ("{}", "{strategy: inplace}", [Replace, InPlace]),
    ] {
        let case = FOUR_ROLES.replace("  role: Node\n", &format!("  role: Node\n  rollingUpdate: {workers}\n"));
        let cluster = load_with(&case, &format!("  rollingUpdate: {cluster}\n  kubeAPIServer:\n")).cluster;
        let strategy = |role| cluster.groups_of(role).next().unwrap().rolling_update.strategy;
        assert_eq!([Role::Master, Role::Node].map(strategy), expected);
    }
}
