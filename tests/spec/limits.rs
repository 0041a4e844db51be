//! Past a limit, a spec gets one error, which names it.

use crate::support::{case_text, edited};
use crate::with_spec;

fn repeated(item: &str, count: usize) -> String {
    (0..count).map(|index| item.replace('#', &index.to_string())).collect::<Vec<_>>().join(",")
}

#[test]
fn each_limit_is_named() {
    let patch = |operations: String| format!("patches: [{{target: etcd, type: json, patch: [{operations}]}}]");
    for (lines, limit) in [
        (format!("additionalSans: [{}]", "a,".repeat(1_000_001)), "values"),
        (
            format!("additionalSans: [{}]", repeated("a#", 1001)),
            "1001 entries in one list or mapping are past the limit",
        ),
        (format!("kubeScheduler: {{extraArgs: {{v: [{}], w: 1}}}}", repeated("1", 1000)), "1001 flags"),
        (format!("patches: [{{target: etcd, patch: \"{}\"}}]", "{}\\n---\\n".repeat(1001)), "1001 patches"),
        (patch(repeated("{op: copy, from: /spec, path: /spec/copy#}", 40)), "past the limit of 256 KiB"),
        (format!("fileAssets: [{{path: /srv/a, content: {}}}]", "x".repeat(22 << 20)), "for each of 3 groups"),
    ] {
        let spec = edited(&case_text("bare-metal.yaml"), "  exposeMetrics:", &format!("  {lines}\n  exposeMetrics:"));
        let output = with_spec(spec).sh("check -f c.yaml").exits(1).says(limit);
        assert_eq!(output.stderr.matches("error: ").count(), 1, "{limit}");
    }
}
