//! The release keeps no history and prunes nothing. Today's keelson starts both from whatever it finds.

use serde_json::{Value, json};

use crate::support::{Keelson, Moto, edited};
use crate::{NAME, SAME_AGENT, assert_same_answer, built_by_release, change_spec, release, released_case};

fn generations(today: &Keelson) -> Value {
    let listed = today.sh("get generations -o json").succeeds().json();
    listed.as_array().unwrap().iter().map(|one| json!([one["generation"], one["applied"]])).collect()
}

#[test]
#[ignore = "scripts/test release"]
fn what_the_release_applied_can_be_gone_back_to() {
    let moto = Moto::start();
    let today = built_by_release(&moto, "s3://state", &released_case("small.yaml"));
    change_spec(&release(&today));
    release(&today).sh("create instancegroup spot").succeeds();
    assert_eq!(generations(&today), json!([[1, true], [3, false]]));
    today.sh("rollback cluster --yes").exits(1).says("kept no history").says("pass --to with one of 1");

    today.sh(&format!("update cluster --yes {SAME_AGENT}")).succeeds();
    today.sh("rollback cluster --to 1 --yes").succeeds();
    today.sh(&format!("update cluster --yes --cloudonly {SAME_AGENT}")).succeeds();
    assert_eq!(generations(&today), json!([[1, false], [3, false], [4, true]]));
    let instances = today.sh("get instances -o json").succeeds().json();
    assert!(instances.as_array().unwrap().iter().all(|instance| instance["needsUpdate"] == false), "{instances}");
    assert_same_answer(&today, "get clusters --with-groups -o json");
}

#[test]
#[ignore = "scripts/test release"]
fn what_the_releases_machines_boot_from_stays_until_they_are_gone() {
    let moto = Moto::start();
    let today = built_by_release(&moto, "file://state", &released_case("small.yaml"));
    let boot_files = || {
        let keys = today.tree(&format!("state/{NAME}")).into_keys();
        keys.filter(|key| key.starts_with("agent/") || key.starts_with("config/")).collect::<Vec<_>>()
    };
    let booted = boot_files();
    let still_stored = || boot_files().iter().filter(|key| booted.contains(key)).count();
    for count in [51, 52] {
        let fields = format!("  kubelet: {{maxPods: {count}}}\n  kubernetesVersion:");
        today.write("changed.yaml", edited(&today.read("cluster.yaml"), "  kubernetesVersion:", &fields));
        release(&today).sh("replace -f changed.yaml").succeeds();
        release(&today).sh("update cluster --yes --agent-binary /bin/false").succeeds();
    }

    let update = "update cluster --yes --agent-binary /bin/false";
    today.sh(update).succeeds().says("uses: 2 configurations, 2 launch template versions.");
    assert_eq!((booted.len(), still_stored()), (3, 3));
    today.sh("rolling-update cluster --cloudonly --yes").succeeds();
    today.sh(update).succeeds();
    assert_eq!((boot_files().len(), still_stored()), (3, 0));
}
