//! Each path in a pod's flags, and in its kubeconfigs, is mounted.

use serde_json::Value;

use super::finding::Finding;
use super::rendered_node::{Program, RenderedNode};

/// Endings of flags whose values may start with a slash and yet name no file.
const NOT_FILES: [&str; 7] = ["prefix", "paths", "overrides", "claim", "origins", "audiences", "token"];
const WRITTEN: [&str; 5] = ["audit-log-path", "cert-dir", "data-dir", "log-outputs", "wal-dir"];

pub fn check(rendered: &RenderedNode, program: &Program, findings: &mut Vec<Finding>) {
    for (flag, value) in program.flags.iter().filter(|(flag, _)| !NOT_FILES.iter().any(|ending| flag.ends_with(ending)))
    {
        // `--tls-sni-cert-key` takes `cert,key:names`, and `--log-outputs` a list.
        let parts = if matches!(&**flag, "tls-sni-cert-key" | "log-outputs") {
            value.split([',', ':']).collect()
        } else {
            vec![&**value]
        };
        let kubeconfig = rendered.kubeconfigs.iter().find(|(path, _)| path == value && flag == "kubeconfig");
        let paths = parts.into_iter().chain(kubeconfig.into_iter().flat_map(|(_, config)| credentials(config)));
        for path in paths.filter(|path| path.starts_with('/') && !path.starts_with("/dev/")) {
            let (problem, fix) = match program.mount_of(path) {
                None => (
                    "is not mounted in the pod",
                    "add a volume for it to extraVolumes, or bring the file in fileAssets",
                ),
                Some(mount) if mount["readOnly"] == true && WRITTEN.contains(&&**flag) => {
                    ("is mounted read-only", "give its folder a volume with readOnly: false")
                }
                Some(_) => continue,
            };
            let cause = format!("{} needs {path}, which {problem}", program.describe(flag));
            findings.push(Finding::new([program.setting(flag)], cause, fix));
        }
    }
}

fn credentials(kubeconfig: &Value) -> impl Iterator<Item = &str> {
    ["/clusters/0/cluster/certificate-authority", "/users/0/user/client-certificate", "/users/0/user/client-key"]
        .into_iter()
        .filter_map(|pointer| kubeconfig.pointer(pointer)?.as_str())
}
