//! Which backups may go.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;

use super::{Catalog, keys};

const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);
const ALL_FOR: Duration = Duration::from_hours(6);
const HOURLY_FOR: Duration = Duration::from_hours(7 * 24);
const CHANGES_FOR: Duration = DAY;
/// Parts without a record are an upload under way, or one that was cut off.
const LONGEST_UPLOAD: Duration = DAY;

impl Catalog {
    /// In the order of their deletion: a snapshot's record goes before its parts. The newest whole snapshot and its
    /// changes always stay, and so does all that is not keelson's.
    pub fn expired(&self, retention: Duration, hourly: Option<Duration>, now: Timestamp) -> Vec<String> {
        let Some(newest) = self.snapshots.last() else { return Vec::new() };
        let is_within =
            |age: Duration, time: Timestamp| now.duration_since(time).as_secs_f64() <= age.min(retention).as_secs_f64();
        let mut periods = HashSet::new();
        let mut kept = BTreeSet::from([newest.taken.id.as_str()]);
        // The first of each period stays, so no later backup unseats it.
        for taken in self.snapshots.iter().map(|snapshot| &snapshot.taken) {
            let period = if is_within(hourly.unwrap_or(HOURLY_FOR), taken.time) { HOUR } else { DAY };
            let slot = (period, taken.time.as_second() / period.as_secs().cast_signed());
            if is_within(retention, taken.time) && (periods.insert(slot) || is_within(ALL_FOR, taken.time)) {
                kept.insert(&taken.id);
            }
        }
        let stays = |(id, began): (&str, Timestamp)| match self.snapshot(id) {
            Some(_) => kept.contains(id),
            // It may be a newer keelson's, or have parts that can be put back.
            None if self.damaged.contains_key(id) => is_within(retention, began),
            None => began + LONGEST_UPLOAD >= now,
        };
        let thinned = self.keys.iter().filter(|key| keys::owner_of(key).is_some_and(|owner| !stays(owner)));

        // The oldest moment to keep needs the changes since the snapshot before it.
        let bases = self.snapshots.iter().map(|snapshot| &snapshot.taken).filter(|it| kept.contains(it.id.as_str()));
        let base = bases.clone().rfind(|taken| !is_within(CHANGES_FOR, taken.time)).or(bases.clone().next());
        let old = self.segments.iter().filter(|segment| {
            let precedes = |base: &super::Taken| match base.line == segment.line {
                true => segment.last <= base.revision,
                false => segment.until < base.time,
            };
            !is_within(CHANGES_FOR, segment.until) && base.is_some_and(precedes)
        });
        let thinned = thinned.cloned().sorted_by_key(|key| keys::snapshot_of(key).is_none());
        thinned.chain(old.map(keys::Segment::key)).collect()
    }
}
