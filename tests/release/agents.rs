//! The release's agents keep running, so they must read what today's keelson stores for them. Agents run only in the
//! lab. Here the release's commands stand in, which read the same records with the same code.

use crate::support::{Moto, edited};
use crate::{NAME, SAME_AGENT, built_by_release, change_spec, release, released_case};

#[test]
#[ignore = "scripts/test release"]
fn the_release_reads_what_today_stores_for_agents() {
    let moto = Moto::start();
    let today = built_by_release(&moto, "file://state", &released_case("four-roles.yaml"));
    let folder = format!("state/{NAME}");
    let write = |key: &str, text: &str| today.write(&format!("{folder}/{key}"), text);
    let old = today.tree(&folder);
    std::fs::remove_file(today.path(&format!("{folder}/trust.json"))).unwrap();
    change_spec(&today);
    today.sh(&format!("update cluster --yes {SAME_AGENT}")).succeeds();
    let new = today.tree(&folder);
    // Only operators read these, so their format is free to move on.
    for key in ["cluster.json", "applied.json"] {
        write(key, &old[key]);
    }

    let preview = format!("update cluster {SAME_AGENT}");
    let configs: Vec<&String> =
        new.keys().filter(|key| key.starts_with("config/") && !old.contains_key(*key)).collect();
    assert_eq!(configs.len(), 5, "one for each group with a kubelet");
    let readers = [
        ("live.json", preview.as_str(), "name: note"),
        ("trust.json", "replace -f cluster.yaml", ""),
        ("pki/authorities.json", "export kubeconfig", ""),
    ];
    let config_readers = configs.iter().map(|key| (key.as_str(), "get instances", "maxPods"));
    for (key, command, shown) in readers.into_iter().chain(config_readers) {
        release(&today).sh(command).succeeds().prints(shown);
        // The command does read this record.
        write(key, &edited(&new[key], r#""formatVersion": "#, r#""formatVersion": 9"#));
        release(&today).sh(command).exits(1).says(key);
        write(key, &new[key]);
    }
}
