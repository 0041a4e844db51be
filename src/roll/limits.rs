//! A group's `rollingUpdate` settings as machine counts.

use super::world::Limits;
use crate::model::{Amount, Role, RollingUpdate};

/// As in a Deployment, a percentage rounds up for the surge and down for the unavailable.
pub fn limits(role: Role, settings: RollingUpdate, size: usize) -> Limits {
    let terminate = settings.drain_and_terminate.unwrap_or(true);
    // A Master's replacement needs its volume, so there can be no second one.
    if role == Role::Master {
        return Limits { surge: 0, unavailable: 1, terminate };
    }
    let count = |amount: Option<Amount>, round: fn(usize) -> usize| {
        amount.map(|amount| match amount {
            Amount::Count(count) => count as usize,
            Amount::Percent(percent) => round(size * percent as usize),
        })
    };
    let surge = count(settings.max_surge, |hundredths| hundredths.div_ceil(100)).unwrap_or(1);
    let unavailable = count(settings.max_unavailable, |hundredths| hundredths / 100).unwrap_or(0);
    Limits { surge, unavailable: if surge == 0 { unavailable.max(1) } else { unavailable }, terminate }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Amount::{Count, Percent};

    #[test]
    fn settings_become_counts_that_let_a_roll_move() {
        for (role, max_surge, max_unavailable, expected) in [
            (Role::Node, None, None, (1, 0)),
            (Role::Node, Some(Count(0)), None, (0, 1)),
            (Role::Node, Some(Count(0)), Some(Percent(5)), (0, 1)),
            (Role::Node, Some(Percent(25)), Some(Percent(25)), (3, 2)),
            (Role::Master, Some(Count(3)), Some(Count(3)), (0, 1)),
        ] {
            let found = limits(role, RollingUpdate { max_surge, max_unavailable, ..Default::default() }, 10);
            assert_eq!((found.surge, found.unavailable), expected, "{role} {max_surge:?} {max_unavailable:?}");
        }
    }
}
