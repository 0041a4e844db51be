//! AWS as it is on a bad day, and a keelson that is killed.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Keelson, Moto, Proxy, edited};
use crate::{APPLY, SMALL, account, created};

/// What an undisturbed update makes. It is deleted again, and the spec stored anew.
fn clean_counts(moto: &Moto, keelson: &Keelson) -> BTreeMap<&'static str, usize> {
    keelson.sh(APPLY).succeeds();
    let counts = account::counts(moto);
    keelson.sh("delete cluster --yes").succeeds();
    keelson.sh("create -f cluster.yaml").succeeds();
    counts
}

#[test]
fn update_and_delete_converge_through_faults_with_no_duplicate() {
    let moto = Moto::start();
    let empty = account::resources(&moto);
    let keelson = created(&moto, SMALL);
    let clean = clean_counts(&moto, &keelson);

    let proxy = Proxy::start(&moto);
    let troubled = keelson.env("AWS_ENDPOINT_URL", proxy.url());
    proxy.set(
        json!({"seed": 7, "throttle": 0.1, "fail": 0.05, "lose": 0.05, "lose_each": true, "page": true, "lag": true}),
    );
    troubled.sh(APPLY).succeeds();
    assert_eq!(account::counts(&moto), clean);
    keelson.sh("update cluster --exit-code").succeeds();
    troubled.sh("update cluster --exit-code").succeeds();

    troubled.sh("delete cluster --yes").succeeds();
    assert_eq!(account::resources(&moto), empty);
    assert_eq!(account::objects(&moto), [].into());
    let calls = proxy.take_calls();
    for fault in ["(throttled)", "(failed)", "(lost)", "(paged)", "NotFound)"] {
        assert!(calls.iter().any(|call| call.ends_with(fault)), "the proxy never brought {fault}");
    }
}

/// EC2 would refuse the second request, and moto does not.
#[test]
fn a_volume_is_modified_once_though_the_reply_is_lost() {
    let moto = Moto::start();
    let keelson = created(&moto, SMALL);
    keelson.sh(APPLY).succeeds();
    keelson.write("larger.yaml", edited(SMALL, "instanceGroup: master-a}", "instanceGroup: master-a, volumeSize: 50}"));
    keelson.sh("replace -f larger.yaml").succeeds();

    let proxy = Proxy::start(&moto);
    proxy.set(json!({"lose_each": true}));
    keelson.env("AWS_ENDPOINT_URL", proxy.url()).sh(APPLY).succeeds();
    let mut calls = proxy.take_calls();
    calls.retain(|call| call.starts_with("ec2 ModifyVolume"));
    assert_eq!(calls, ["ec2 ModifyVolume (lost)"]);
    keelson.sh("update cluster --exit-code").succeeds();
}

/// Kills `command` after each change that no earlier run had made, until a run finds no new change to make.
/// Gives the changes after which it was killed.
fn run_killed_after_each_change(keelson: &Keelson, moto: &Moto, command: &str) -> Vec<String> {
    let proxy = Proxy::start(moto);
    let keelson = keelson.env("AWS_ENDPOINT_URL", proxy.url());
    let mut cuts = Vec::new();
    'runs: while cuts.len() < 200 {
        proxy.set(json!({"cut": true}));
        let log = std::fs::File::create(keelson.path("log")).unwrap();
        let arguments: Vec<&str> = command.split(' ').collect();
        let mut child = keelson.command(&arguments).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(120);
        while Instant::now() < deadline {
            let ended = child.try_wait().unwrap();
            if let Some(cut) = proxy.take_calls().into_iter().find(|call| call.ends_with("(cut)")) {
                child.kill().unwrap();
                child.wait().unwrap();
                cuts.push(cut);
                continue 'runs;
            }
            if let Some(status) = ended {
                let log = keelson.read("log");
                // Once the spec is forgotten, which is the last change, there is no cluster left to delete.
                let was_done = command.starts_with("delete") && log.contains("not found");
                assert!(status.success() || was_done, "after {cuts:#?}:\n{log}");
                return cuts;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        break;
    }
    panic!("`{command}` makes no headway after {cuts:#?}:\n{}", keelson.read("log"));
}

#[test]
fn update_and_delete_go_on_after_a_kill_at_any_change() {
    let moto = Moto::start();
    let empty = account::resources(&moto);
    let keelson = created(&moto, SMALL);
    let clean = clean_counts(&moto, &keelson);

    let cuts = run_killed_after_each_change(&keelson, &moto, APPLY);
    assert!(cuts.contains(&"autoscaling CreateAutoScalingGroup (cut)".to_owned()), "{cuts:#?}");
    assert_eq!(account::counts(&moto), clean, "{cuts:#?}");
    keelson.sh("update cluster --exit-code").succeeds();

    let cuts = run_killed_after_each_change(&keelson, &moto, "delete cluster --yes");
    assert!(cuts.contains(&"ec2 DeleteVpc (cut)".to_owned()), "{cuts:#?}");
    assert_eq!(account::resources(&moto), empty, "{cuts:#?}");
    assert_eq!(account::objects(&moto), [].into());
}
