//! Printing, `--out` and `--check`.

use serde::Deserialize;

use crate::rendered::*;
use crate::support::{Keelson, edited};

const RENDER: &str = "render -f spec.yaml --out out";
const CHECK: &str = "render -f spec.yaml --out out --check";
const SCHEDULER: &str = "cp-1/etc/kubernetes/manifests/kube-scheduler.yaml";

fn rendered_once() -> Keelson {
    let (keelson, output) = attempt(&hosts(""), &[], "");
    output.succeeds();
    keelson
}

fn without_worker_1() -> String {
    edited(&hosts(""), "worker-1", "worker-2")
}

#[test]
fn printing_gives_one_yaml_stream_of_the_same_files() {
    let keelson = rendered_once();
    let printed = keelson.sh("render -f spec.yaml").succeeds().stdout;
    assert!(printed.contains(&format!("---\n# {SCHEDULER}\n{}", keelson.read(&format!("out/{SCHEDULER}")))));
    let documents =
        serde_yaml::Deserializer::from_str(&printed).map(|part| serde_yaml::Value::deserialize(part).unwrap());
    let texts: Vec<String> = documents.filter_map(|document| document.as_str().map(String::from)).collect();
    assert!(texts.contains(&keelson.read("out/cp-1/var/lib/kubelet/flags.env")));
}

#[test]
fn output_is_the_same_every_time() {
    let keelson = rendered_once();
    assert_eq!(keelson.tree("out"), rendered_once().tree("out"));
    assert_eq!(keelson.sh(CHECK).succeeds().says("are current").stdout, "");
    keelson.sh(RENDER).succeeds().says("0 new, 0 changed, 0 removed");
}

#[test]
fn check_prints_a_diff_counts_the_files_and_writes_nothing() {
    let keelson = rendered_once();
    let worker_files = keelson.tree("out/worker-1").len();
    keelson.write("spec.yaml", edited(&without_worker_1(), "spec:\n", "spec:\n  kubeScheduler: {logLevel: 4}\n"));
    let before = keelson.tree("out");
    keelson
        .sh(CHECK)
        .exits(3)
        .prints(&format!("--- a/{SCHEDULER}\n+++ b/{SCHEDULER}\n@@"))
        .prints("\n+    - --v=4\n")
        .prints("--- a/worker-1/var/lib/kubelet/config.yaml\n+++ /dev/null\n")
        .says(&format!("3 changed, {worker_files} missing, {worker_files} stale"));
    assert_eq!(keelson.tree("out"), before);

    keelson.sh("render -f spec.yaml --out nowhere --check").exits(3);
    assert!(!keelson.path("nowhere").exists());
    keelson.sh("render -f spec.yaml --check").exits(2);
}

#[test]
fn rendering_again_removes_keelsons_stale_files_and_no_others() {
    let keelson = rendered_once();
    let own =
        ["out/README.md", "out/cp-1/etc/kubernetes/manifests/haproxy.yaml", "out/worker-1/var/lib/kubelet/config.yaml"];
    own.iter().for_each(|path| keelson.write(path, "mine"));
    keelson.write("spec.yaml", without_worker_1());
    keelson.sh(RENDER).succeeds().says("config.yaml is no longer rendered, but was edited");
    assert!(own.iter().all(|path| keelson.read(path) == "mine"));
    assert_eq!(keelson.tree("out/worker-1").len(), 1);
    assert!(!keelson.path("out/worker-1/etc").exists());
    keelson.sh(CHECK).succeeds();
}

#[test]
fn a_refusal_leaves_an_earlier_rendering_as_it_was() {
    let keelson = rendered_once();
    keelson.write("out/worker-2", "a file where a folder is needed");
    let before = keelson.tree("out");
    for spec in [hosts("kubeScheduler: {bindAddress: 198.51.100.11}"), without_worker_1()] {
        keelson.write("spec.yaml", spec);
        keelson.sh(RENDER).exits(1);
        assert_eq!(keelson.tree("out"), before);
    }
    keelson.sh("render -f spec.yaml --out spec.yaml").exits(1).says("is not a folder");
}

#[test]
fn an_index_cannot_reach_outside_its_folder_and_survives_crlf() {
    let keelson = rendered_once();
    let index = keelson.read("out/.keelson-render");
    keelson.write("out/.keelson-render", index.replace('\n', "\r\n"));
    keelson.sh(CHECK).succeeds();

    keelson.write("out/.keelson-render", edited(&index, "  api-1/", "  ../api-1/"));
    keelson.sh(RENDER).exits(1).says(".keelson-render:2: ");
    keelson.write("out/.keelson-render", edited(&index, "format 1\n", "format 1\n+"));
    keelson.sh(RENDER).exits(1).says(".keelson-render:2: this is not a hash");
    keelson.write("out/.keelson-render", edited(&index, "format 1", "format 2"));
    keelson.sh(RENDER).exits(1).says("newer keelson");
}
