//! Finds in a program's last lines why it ended.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// How Go's flag parsers, klog, zap and the runtime say why a program ends. Usage or a stack may follow.
static FATAL: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r#"^Error: |^panic: |^fatal error: |^F\d{4} |"command failed"|"level":"(fatal|panic)"|^flag provided but|^invalid .*for -|^invalid value"#;
    Regex::new(marks).expect("the pattern is valid")
});

/// What a program says when another one is not there yet.
const TRANSIENT: [&str; 9] = [
    "connection refused",
    "connection reset",
    "deadline exceeded",
    "timeout",
    "timed out",
    "no such host",
    "no route to host",
    "leaderelection lost",
    "address already in use",
];

pub struct Cause {
    pub text: String,
    /// Its line in the log.
    pub line: usize,
}

impl Cause {
    pub fn find(log: &[String]) -> Option<Self> {
        let line = log.iter().rposition(|line| FATAL.is_match(line)).or(log.len().checked_sub(1))?;
        Some(Self { text: message_of(&log[line]), line })
    }

    pub fn may_pass(&self) -> bool {
        let text = self.text.to_lowercase();
        TRANSIENT.iter().any(|mark| text.contains(mark))
    }
}

fn message_of(line: &str) -> String {
    if let Ok(Value::Object(entry)) = serde_json::from_str(line) {
        let message = ["error", "err", "msg"].into_iter().find_map(|name| entry.get(name)?.as_str());
        return message.unwrap_or(line).to_owned();
    }
    let quoted = line
        .split_once(" err=")
        .and_then(|(_, rest)| serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok());
    quoted.unwrap_or_else(|| line.trim_start_matches("Error: ").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_programs_way_of_ending_is_read() {
        for (log, text, may_pass) in [
            ("Error: unknown flag: --max-request-inflight", "unknown flag: --max-request-inflight", false),
            (
                "flag provided but not defined: -quota\nUsage:\n  etcd [flags]",
                "flag provided but not defined: -quota",
                false,
            ),
            (
                r#"{"level":"info","msg":"Running: "}
{"level":"warn","msg":"failed to verify flags","error":"unknown auto-compaction-mode \"hourly\""}"#,
                r#"unknown auto-compaction-mode "hourly""#,
                false,
            ),
            (
                r#"E0101 10:00:00.1 7 run.go:72] "command failed" err="invalid: \"a\" must be between 0 and 100" x=1"#,
                r#"invalid: "a" must be between 0 and 100"#,
                false,
            ),
            ("panic: boom\ngoroutine 1 [running]:", "panic: boom", false),
            (
                "F0101 1 a.go:1] no storage: context deadline exceeded",
                "F0101 1 a.go:1] no storage: context deadline exceeded",
                true,
            ),
        ] {
            let cause = Cause::find(&log.lines().map(String::from).collect::<Vec<_>>()).unwrap();
            assert_eq!((cause.text.as_str(), cause.may_pass()), (text, may_pass));
        }
        assert!(Cause::find(&[]).is_none());
    }
}
