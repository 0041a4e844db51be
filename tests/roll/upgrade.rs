use crate::fixture::{Built, column, events};
use crate::support::{case_text, edited};

#[test]
fn workers_follow_the_api_servers_in_the_same_roll() {
    let mut built = Built::from(edited(&case_text("four-roles.yaml"), "1.34.3", "1.32.3"));
    // The machines decide, not the spec that was applied last.
    built.change("1.32.3", "1.33.4");
    built.store("1.33.4", "1.34.3");
    built.update().exits(1).says("one minor version at a time");

    built.change("1.34.3", "1.33.4");
    assert_eq!(column(&built.outdated(), "role"), ["Master", "Master", "Master", "APIServer", "APIServer"]);
    built.roll("--instance-group-roles Master,Node").succeeds().says("workers stay at their version");
    assert_eq!(column(&built.outdated(), "role"), ["APIServer", "APIServer"]);

    built.keelson.sh("rolling-update cluster").succeeds().prints("1.32.3 -> 1.33.4, after the API servers");
    let output = built.roll("-o json").succeeds();
    assert_eq!(column(&events(&output, "terminate"), "group"), ["api", "api", "workers", "workers", "workers"]);
    let versions =
        "Reservations[].Instances[?State.Name=='running'][].Tags[] | [?Key=='keelson.io/kubernetes-version'].Value";
    let versions = built.moto.list("ec2", "describe_instances", versions);
    assert_eq!(versions.iter().filter(|version| *version == "1.33.4").count(), 8, "{versions:?}");
    built.keelson.sh("update cluster --exit-code").succeeds();

    built.store("1.33.4", "1.32.3");
    built.update().exits(1).says("cannot downgrade");
}

#[test]
fn etcd_takes_a_step_between_an_old_3_5_and_3_6_also_in_a_roll_that_is_cut_off() {
    let spec = edited(&case_text("four-roles.yaml"), "- name: main", "- name: main\n      version: 3.5.21");
    let mut built = Built::from(spec);
    built.store("3.5.21", "3.6.6");
    let update = built.update().succeeds().says("etcd goes to 3.5.27 on every Master before it goes to 3.6.6");
    assert!(update.stdout.contains("etcd:3.5.27-0") && !update.stdout.contains("etcd:3.6.6-0"), "{update}");

    built.roll("--instance-group master-a").succeeds();
    built.keelson.sh("update cluster --exit-code").succeeds().says("etcd goes to 3.5.27");
    let rest = column(&events(&built.roll("-o json").succeeds(), "terminate"), "group");
    assert_eq!(rest, ["master-b", "master-c", "master-a", "master-b", "master-c"]);
    assert_eq!(built.outdated().len(), 0);
    assert!(!built.keelson.sh("update cluster --exit-code").succeeds().stderr.contains("etcd goes to"));
}
