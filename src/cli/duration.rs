//! Durations as flags give them.

use std::time::Duration;

const DAY: Duration = Duration::from_hours(24);

/// One that is safe to add to a clock.
pub fn parse(text: &str) -> Result<Duration, String> {
    at_most(text, 7 * DAY)
}

/// For a certificate.
pub fn lifetime(text: &str) -> Result<Duration, String> {
    let lifetime = at_most(text, crate::pki::MACHINE_LIFETIME)?;
    if lifetime.is_zero() { Err("the shortest is 1s".into()) } else { Ok(lifetime) }
}

fn at_most(text: &str, longest: Duration) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration <= longest => Ok(duration),
        Ok(_) => Err(format!("the longest is {}d", longest.as_secs() / DAY.as_secs())),
        Err(_) => Err("write a number with a unit, such as 90s, 15m or 1h30m".into()),
    }
}
