use serde_json::{Value, json};

use crate::store::created;
use crate::support::{Keelson, edited, project};

fn small() -> Keelson {
    created("small.yaml", "prod.example.test")
}

/// Stores the first spec with more fields in the Cluster's.
fn store_with(keelson: &Keelson, fields: &str) {
    let fields = format!("  {fields}\n  kubernetesVersion:");
    keelson.write("new.yaml", edited(&keelson.read("c.yaml"), "  kubernetesVersion:", &fields));
    keelson.sh("replace -f new.yaml").succeeds();
}

fn listed(keelson: &Keelson, field: &str) -> Value {
    let generations = keelson.sh("get generations -o json").succeeds().json();
    generations.as_array().unwrap().iter().map(|one| one[field].clone()).collect()
}

fn specs(keelson: &Keelson) -> Vec<Value> {
    let documents = keelson.sh("get clusters --with-groups -o json").succeeds().json();
    documents.as_array().unwrap().iter().map(|document| document["spec"].clone()).collect()
}

#[test]
fn each_generation_says_when_it_was_stored_and_by_whom() {
    let before = jiff::Timestamp::now().as_second();
    let keelson = small();
    keelson.env("USER", "colleague\n").sh("create instancegroup spot").succeeds();
    let generations = keelson.sh("get generations -o json").succeeds().json();
    assert_eq!(listed(&keelson, "generation"), json!([1, 2]));
    for (generation, user) in generations.as_array().unwrap().iter().zip(["operator@", "colleague @"]) {
        let time: jiff::Timestamp = generation["time"].as_str().unwrap().parse().unwrap();
        assert!((before..=jiff::Timestamp::now().as_second()).contains(&time.as_second()), "{generation}");
        assert!(generation["by"].as_str().unwrap().starts_with(user), "{generation}");
        assert_eq!((generation.as_object().unwrap().len(), &generation["applied"]), (4, &json!(false)));
    }
    let table = keelson.sh("get generations").succeeds().stdout;
    assert_eq!(table.split_whitespace().take(5).collect::<Vec<_>>(), ["GENERATION", "TIME", "BY", "APPLIED", "1"]);
    assert_eq!(table.lines().count(), 3);
}

#[test]
fn a_rollback_previews_and_then_stores_the_whole_earlier_spec_anew() {
    let keelson = small();
    let first = specs(&keelson);
    store_with(&keelson, "kubelet: {maxPods: 50}");
    let second = specs(&keelson);
    keelson.sh("create instancegroup spot").succeeds();

    let before = keelson.tree("state");
    keelson.sh("rollback cluster").succeeds().prints("-  name: spot").says("Nothing was stored");
    assert_eq!(keelson.sh("rollback cluster -o json").succeeds().json()["generation"], json!(null));
    keelson.sh("rollback cluster --to 3 --yes").succeeds().says("already");
    assert!(keelson.tree("state") == before);

    keelson.sh("rollback cluster --yes").succeeds().says("Stored generation 4");
    assert_eq!(specs(&keelson), second);
    let result = keelson.sh("rollback cluster prod.example.test --to 1 --yes -o json").succeeds().json();
    assert_eq!(json!([result["from"], result["to"], result["generation"]]), json!([4, 1, 5]));
    assert!(result["diff"].as_str().unwrap().contains("-    maxPods: 50"), "{result}");
    assert_eq!((specs(&keelson), listed(&keelson, "generation")), (first, json!([1, 2, 3, 4, 5])));
}

#[test]
fn a_generation_that_is_not_there_is_refused_with_those_that_are() {
    let keelson = small();
    keelson.sh("rollback cluster --yes").exits(1).says("no generation before its first");
    for count in 50..61 {
        store_with(&keelson, &format!("kubelet: {{maxPods: {count}}}"));
    }
    assert_eq!(listed(&keelson, "generation"), (3..=12).collect::<Value>());
    let before = keelson.tree("state");
    assert_eq!(before.keys().filter(|key| key.contains("/generations/")).count(), 9);
    for (to, cause) in [(0, "has no generation 0"), (2, "the newest 10 are kept"), (13, "has no generation 13")] {
        keelson.sh(&format!("rollback cluster --to {to} --yes")).exits(1).says(cause).says("one of 3, 4, 5,");
    }
    keelson.sh("rollback cluster --to last").exits(2);
    for line in ["get generations", "rollback cluster --yes"] {
        keelson.env("KEELSON_CLUSTER", "other.example.test").sh(line).exits(1).says("not found");
    }
    assert!(keelson.tree("state") == before);
}

#[test]
fn a_rollback_passes_the_guards_of_any_change() {
    let keelson = created("bare-metal.yaml", "rack.example.test");
    let edits = [("198.51.100.13", "198.51.100.14"), ("1.34.3", "1.34.4")];
    for (from, to) in edits {
        keelson.write("c.yaml", keelson.read("c.yaml").replace(from, to));
        keelson.sh("replace -f c.yaml").succeeds();
    }
    keelson.sh("export node cp-1 --out cp-1.bundle").succeeds();
    assert_eq!(listed(&keelson, "applied"), json!([false, false, true]));
    let before = keelson.tree("state");
    keelson.sh("rollback cluster --yes").exits(1).says("(generation 2):").says("cannot go back from 1.34.4 to 1.34.3");
    keelson.sh("rollback cluster --to 1").exits(1).says("the address of etcd member `cp-3` cannot change");
    assert!(keelson.tree("state") == before);

    for count in 50..61 {
        store_with(&keelson, &format!("sysctlParameters: [net.core.somaxconn={count}]"));
    }
    keelson.sh("rollback cluster --to 3 --yes").succeeds().says("keelson export node");
    keelson.sh("delete cluster --yes").succeeds();
    assert_eq!(keelson.tree("state"), [].into());
}

#[test]
fn the_difference_shows_no_secret() {
    let keelson = small();
    let store = |word: &str| {
        let secret = format!("{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{a: {word}}}}}");
        let asset = format!("fileAssets: [{{name: t, path: /srv/tokens.csv, content: {word}}}]");
        store_with(&keelson, &format!("{asset}\n  addons: [{{name: s, manifest: '{secret}'}}]"));
        let part =
            format!("maxSize: 2\n  additionalUserData: [{{name: a.sh, type: text/x-shellscript, content: {word}}}]");
        keelson.write("new.yaml", edited(&keelson.read("new.yaml"), "maxSize: 2", &part));
        keelson.sh("replace -f new.yaml").succeeds();
    };
    store("swordfish1");
    store("swordfish2");
    for format in ["table", "json"] {
        let output = keelson.sh(&format!("rollback cluster --to 3 -o {format}")).succeeds();
        assert!(output.stdout.matches("(hidden").count() == 6 && !output.to_string().contains("swordfish"), "{output}");
    }
    keelson.sh("rollback cluster --to 3 --yes").succeeds();
    assert_eq!(json!(specs(&keelson)).to_string().matches("swordfish1").count(), 3);
}

#[test]
fn a_spec_of_format_1_is_a_generation_to_go_back_to() {
    let keelson = Keelson::new().env("KEELSON_CLUSTER", "prod.example.test");
    let sample = std::fs::read(project("testdata/formats/1/cluster.json")).unwrap();
    keelson.write("state/prod.example.test/cluster.json", sample);
    let first = specs(&keelson);
    assert_eq!([listed(&keelson, "time"), listed(&keelson, "by")], [json!([null]), json!([null])]);
    keelson.sh("create instancegroup spot").succeeds();
    keelson.sh("rollback cluster --yes").succeeds();
    assert_eq!(specs(&keelson), first);
}
