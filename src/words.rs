//! English for messages.

use crate::files::sha256_hex;

/// Stands for a secret value, with just enough of its hash to show a change.
pub fn hidden(value: &str) -> String {
    format!("(hidden; version {:.6})", sha256_hex(value.as_bytes()))
}

/// `1 machine`, `2 machines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `42s`, `15m 3s`, `2days 4h`: the two largest units of the time from `since` to `now`.
pub fn age(since: jiff::Timestamp, now: jiff::Timestamp) -> String {
    let seconds = std::time::Duration::from_secs(now.duration_since(since).as_secs().max(0).unsigned_abs());
    humantime::format_duration(seconds).to_string().split(' ').take(2).collect::<Vec<_>>().join(" ")
}
