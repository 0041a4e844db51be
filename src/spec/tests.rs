//! What the model holds, where no command prints it.

use super::*;

const BARE_METAL: &str = include_str!("../../testdata/cases/bare-metal.yaml");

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
