//! Leader election, as flags or as the scheduler's fields.

use super::rules::POSITIVE;
use super::rules::Rule::OneOf;
use super::settings::Setting;

pub const FLAGS: [&str; 5] = [
    "leader-elect",
    "leader-elect-lease-duration",
    "leader-elect-renew-deadline",
    "leader-elect-retry-period",
    "leader-elect-resource-lock",
];
pub const FIELDS: [&str; 5] = ["leaderElect", "leaseDuration", "renewDeadline", "retryPeriod", "resourceLock"];
/// A retry may come this much later than its period.
const JITTER: f64 = 1.2;

/// In the order of `FLAGS`.
pub fn check([elects, lease, renewal, retry, lock]: [Setting; 5]) {
    if *elects.value == false {
        return;
    }
    lock.hold_to(&[("", OneOf(&["leases"]))]);
    check_periods([lease, renewal, retry]);
}

pub fn check_periods([lease, renewal, retry]: [Setting; 3]) {
    let [long, middle, short] =
        [(&lease, 15.0), (&renewal, 10.0), (&retry, 2.0)].map(|(it, default)| it.amount().unwrap_or(default));
    if long.min(middle).min(short) <= 0.0 {
        [lease, renewal, retry].iter().for_each(|period| period.hold_to(&[("", POSITIVE)]));
    } else if long <= middle {
        let fix = format!("make {} longer than {}", lease.label(), renewal.label());
        lease.or(&renewal).refuse(format_args!("leaves {middle} s to renew a lease of {long} s"), &fix);
    } else if middle <= short * JITTER {
        let fix = format!("make {} over {JITTER} times {}", renewal.label(), retry.label());
        retry.or(&renewal).refuse(format_args!("leaves {middle} s to renew with a try every {short} s"), &fix);
    }
}
