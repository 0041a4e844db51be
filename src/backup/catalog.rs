//! What a folder of backups holds, and the moments that it can give back.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Changes, Head, Segment, Snapshot, keys};

#[derive(Debug, Default)]
pub struct Catalog {
    /// Those whose parts are all there, oldest first.
    pub snapshots: Vec<Snapshot>,
    /// By id, what is wrong with each of the others.
    pub damaged: BTreeMap<String, String>,
    pub head: Option<Head>,
    pub(super) segments: Vec<Segment>,
    pub(super) keys: Vec<String>,
}

/// A moment that can be restored: a snapshot, and its line's changes up to a revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub snapshot: String,
    pub revision: i64,
    pub time: Timestamp,
}

impl Point {
    pub fn of(snapshot: &Snapshot) -> Self {
        let taken = &snapshot.taken;
        Self { snapshot: taken.id.clone(), revision: taken.revision, time: taken.time }
    }

    /// Goes on into the segment that `Catalog::until` left open.
    pub fn advanced(self, changes: &Changes, limit: Timestamp) -> Self {
        let earlier = changes.revisions.iter().take_while(|revision| revision.time <= limit);
        Self { revision: earlier.fold(self.revision, |last, it| last.max(it.number)), time: limit, ..self }
    }
}

impl Catalog {
    /// `sizes` is the folder's listing, and `records` has each snapshot's record or why it cannot be read.
    pub fn new(
        sizes: BTreeMap<String, u64>,
        records: Vec<(String, Result<Snapshot, String>)>,
        head: Option<Head>,
    ) -> Self {
        let check = |snapshot: Snapshot| {
            let parts = snapshot.parts.iter().enumerate().map(|(at, part)| (keys::part(&snapshot.taken.id, at), part));
            let flaw = parts.into_iter().find_map(|(key, part)| match sizes.get(&key) {
                None => Some(format!("{key} is missing")),
                Some(&size) => (size != part.size).then(|| format!("{key} has {size} of {} bytes", part.size)),
            });
            flaw.map_or(Ok(snapshot), Err)
        };
        let (mut snapshots, damaged): (Vec<_>, _) = records
            .into_iter()
            .map(|(id, record)| record.and_then(check).map_err(|flaw| (id, flaw)))
            .partition_result();
        snapshots.sort_by_key(|snapshot| snapshot.taken.time);
        let segments = sizes.keys().filter_map(|key| Segment::of(key)).sorted().collect();
        Self { snapshots, damaged, head, segments, keys: sizes.into_keys().collect() }
    }

    pub fn snapshot(&self, id: &str) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| snapshot.taken.id == id)
    }

    /// The segments that follow a snapshot, up to the first gap. Two Masters' segments may overlap.
    pub fn chain(&self, snapshot: &Snapshot) -> Vec<&Segment> {
        let mut reached = snapshot.taken.revision;
        let mut chain = Vec::new();
        for segment in self.segments.iter().filter(|segment| segment.line == snapshot.taken.line) {
            if segment.first <= reached + 1 && segment.last > reached {
                reached = segment.last;
                chain.push(segment);
            }
        }
        chain
    }

    /// The latest moment up to `limit`. If a segment spans `limit`, it comes too, for `Point::advanced`.
    pub fn until(&self, limit: Timestamp) -> Option<(Point, Option<&Segment>)> {
        let snapshot = self.snapshots.iter().rfind(|snapshot| snapshot.taken.time <= limit)?;
        let mut point = Point::of(snapshot);
        for segment in self.chain(snapshot) {
            if segment.until > limit {
                return Some((point, Some(segment)));
            }
            (point.revision, point.time) = (segment.last, point.time.max(segment.until));
        }
        // No segment is written while nothing changes.
        if let Some(head) = &self.head
            && (&head.line, head.revision) == (&snapshot.taken.line, point.revision)
        {
            point.time = point.time.max(head.time.min(limit));
        }
        Some((point, None))
    }

    /// The time of the last saved change that a gap or a lost snapshot keeps out of `point`.
    pub fn stranded(&self, point: &Point, limit: Timestamp) -> Option<Timestamp> {
        self.segments.iter().map(|segment| segment.until).filter(|&time| time > point.time && time <= limit).max()
    }

    /// No watcher can have seen a much later one.
    pub fn highest_revision(&self) -> i64 {
        let of_snapshots = self.snapshots.iter().map(|snapshot| snapshot.taken.revision);
        let of_segments = self.segments.iter().map(|segment| segment.last);
        of_snapshots.chain(of_segments).chain(self.head.iter().map(|head| head.revision)).max().unwrap_or(0)
    }
}
