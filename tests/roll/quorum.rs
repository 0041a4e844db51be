//! moto boots no machine, so these tests publish the Masters' health themselves.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::fixture::{Built, column, events, text};

/// master-a leads, and the member on the instance `down` fails.
fn publish(built: &Built, down: &str) {
    let query = "Reservations[].Instances[?State.Name=='running'][].{id: InstanceId, address: PrivateIpAddress, \
                 group: Tags[?Key=='keelson.io/instance-group'] | [0].Value}";
    let instances = built.moto.list("ec2", "describe_instances", query);
    let addresses: Vec<&Value> = instances.iter().map(|instance| &instance["address"]).collect();
    for instance in &instances {
        let group = text(&instance["group"]);
        let Some(member) = group.strip_prefix("master-") else { continue };
        let healthy = instance["id"] != down;
        let error = (!healthy).then_some("connection refused");
        let report = json!({
            "formatVersion": 1,
            "instance": instance["id"],
            "group": group,
            "time": jiff::Timestamp::now(),
            "members": [{"cluster": "main", "member": member, "healthy": healthy, "leader": member == "a",
                         "error": error, "unreachablePeers": []}],
            "apiServers": addresses,
        });
        built.put(&format!("health/{group}.json"), &report);
    }
}

fn while_publishing<T: Send>(built: &Built, down: &str, roll: impl FnOnce() -> T + Send) -> T {
    publish(built, down);
    thread::scope(|scope| {
        let roll = scope.spawn(roll);
        while !roll.is_finished() {
            publish(built, down);
            thread::sleep(Duration::from_millis(500));
        }
        roll.join().unwrap()
    })
}

#[test]
fn cloudonly_obeys_the_health_that_masters_publish() {
    let built = Built::new();
    let before = built.running();
    let sick = text(&built.instances().iter().find(|instance| instance["group"] == "master-c").unwrap()["id"]);

    // Good news that is not renewed is no evidence.
    publish(&built, "none");
    thread::sleep(Duration::from_secs(6));
    built
        .roll("--force --instance-group master-b --validation-timeout 1s")
        .exits(1)
        .says("quorum")
        .says("no fresh report");

    let objection = format!("master-c ({sick}): etcd member c of main is down: connection refused");
    let objects = |event: &Value| event["reason"] == "quorum" && event["message"] == objection;
    let mut held = while_publishing(&built, &sick, || built.roll_until("--force --instance-group master-b", objects));
    held.kill().unwrap();
    held.wait().unwrap();
    assert_eq!((built.running(), built.outdated().len()), (before, 0));

    let repaired =
        while_publishing(&built, &sick, || built.roll("--force --instance-group-roles Master -o json")).succeeds();
    let order = ["master-c", "master-b", "master-a"];
    assert_eq!(column(events(&repaired, "plan")[0]["machines"].as_array().unwrap(), "group"), order);
    assert_eq!(column(&events(&repaired, "terminate"), "group"), order);
}
