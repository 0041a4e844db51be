use crate::support::{Keelson, case, case_text, edited};
use crate::{MASTERS, assert_holds, rendered, with_spec};

const SCHEDULER: &str = "cp-1/etc/kubernetes/manifests/kube-scheduler.yaml";

fn with_patch(name: &str, content: impl AsRef<[u8]>) -> Keelson {
    let keelson = with_spec(case_text("bare-metal.yaml"));
    keelson.write(&format!("p/{name}"), content);
    keelson
}

fn mark(step: &str) -> String {
    format!("[{{\"op\": \"add\", \"path\": \"/spec/containers/0/env/-\", \"value\": {{\"name\": \"STEP_{step}\"}}}}]\n")
}

#[test]
fn the_cluster_then_files_in_byte_order_then_the_group() {
    let entry =
        |patch: &str| format!("  patches:\n    - target: kube-scheduler\n      type: json\n      patch: {patch}");
    let start = "[{op: add, path: /spec/containers/0/env, value: [{name: STEP_1}]}]\n";
    let spec = edited(&case_text("bare-metal.yaml"), "  exposeM", &format!("{}  exposeM", entry(start)));
    let text = format!("|\n        {}", mark("6"));
    let keelson = with_spec(edited(&spec, "  hosts:", &format!("{}  hosts:", entry(&text))));
    keelson.write("p/kube-scheduler2+json.yaml", format!("{}---\n---\n{}", mark("3"), mark("4")));
    keelson.write("p/kube-scheduler10+json.json", mark("2"));
    keelson.write("p/kube-schedulerA+json.json", mark("5"));
    let pod = &rendered(&keelson, "--patches p")[SCHEDULER];
    let steps: String = pod.split("STEP_").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(steps, "123456");
}

#[test]
fn a_patch_saved_by_windows_applies() {
    let text = "\u{feff}metadata:\r\n  annotations:\r\n    saved: by Notepad\r\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let keelson = with_patch("kube-scheduler.yaml", bytes);
    assert_holds(&rendered(&keelson, "--patches p")[SCHEDULER], &["saved: by Notepad\n"]);
}

#[test]
fn a_patch_that_kubeadm_would_skip_is_refused() {
    for (name, content, expected) in [
        (
            "kube-schedular.yaml",
            "{}",
            "p/kube-schedular.yaml: `kube-schedular` is not a patch target\n  fix: did you mean",
        ),
        ("kube-scheduler.yml", "{}", "end its name with .yaml or .json"),
        ("kube-scheduler+jsonpatch.yaml", "[]", "`+jsonpatch` is not a patch type"),
        ("kube-scheduler.json", "\n[]", "p/kube-scheduler.json:2: a strategic or merge patch is a mapping"),
        ("kube-scheduler+json.yaml", "op: add", "a JSON patch is a list of operations"),
        (
            "kubeletconfiguration.yaml",
            "\nmaxPod: 3",
            "p/kubeletconfiguration.yaml:2: kubelet's `maxPod` is an unknown field",
        ),
    ] {
        let keelson = with_patch(name, content);
        keelson.sh("render -f c.yaml --patches p --out out").exits(1).says(expected);
        assert!(!keelson.path("out").exists());
    }
}

#[test]
fn other_files_in_the_folder_are_reported() {
    let keelson = with_patch("README.md", "About these");
    keelson.write("p/etcd.yaml", "# later\n");
    let output = keelson.sh("check -f c.yaml --patches p").succeeds();
    output.says("warning: p/README.md: skipped").says("warning: p/etcd.yaml: skipped: it is empty");
    keelson.sh("check -f c.yaml --patches absent").exits(1).says("absent: cannot list the patches");
}

#[test]
fn a_syntax_error_names_the_file_and_line() {
    let command = format!("check -f c.yaml {MASTERS} --patches {}", case("patches/missing-comma"));
    let output = with_spec(case_text("kubeadm-plain.yaml")).sh(&command).exits(1);
    output.says("kube-scheduler+json.json:3: this is not valid YAML or JSON").says("missing comma");
}
