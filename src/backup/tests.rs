use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::*;

const MINUTE: Duration = Duration::from_mins(1);
const DAY: Duration = Duration::from_hours(24);

fn at(minutes: u32) -> Timestamp {
    "2026-03-01T00:00:00Z".parse::<Timestamp>().unwrap() + minutes * MINUTE
}

/// A folder's contents.
#[derive(Default)]
struct Folder {
    sizes: BTreeMap<String, u64>,
    snapshots: BTreeMap<String, Snapshot>,
    head: Option<Head>,
}

impl Folder {
    fn snapshot(&mut self, line: &str, minutes: u32, revision: i64) -> String {
        let taken = Taken::new(at(minutes), revision, line, None);
        let id = taken.id.clone();
        self.sizes.extend([(keys::snapshot(&id), 1), (keys::part(&id, 0), 7)]);
        self.snapshots
            .insert(id.clone(), Snapshot { taken, size: 9, parts: vec![Part { size: 7, sha256: "".into() }] });
        id
    }

    fn segment(&mut self, line: &str, minutes: u32, first: i64, last: i64) -> String {
        let key = Segment { line: line.into(), first, last, until: at(minutes) }.key();
        self.sizes.insert(key.clone(), 1);
        key
    }

    fn catalog(&self) -> Catalog {
        let listed = self.snapshots.iter().filter(|(id, _)| self.sizes.contains_key(&keys::snapshot(id)));
        let records = listed.map(|(id, snapshot)| (id.clone(), Ok(snapshot.clone())));
        Catalog::new(self.sizes.clone(), records.collect(), self.head.clone())
    }

    fn thin(&mut self, retention: Duration, minutes: u32) {
        self.catalog().expired(retention, None, at(minutes)).iter().for_each(|key| _ = self.sizes.remove(key).unwrap());
    }

    fn until(&self, limit: Timestamp) -> Option<(String, i64, Timestamp)> {
        self.catalog().until(limit).map(|(point, _)| (point.snapshot, point.revision, point.time))
    }
}

#[test]
fn the_newest_state_follows_overlapping_segments_of_the_snapshots_own_line_up_to_a_gap() {
    let mut folder = Folder::default();
    let id = folder.snapshot("a", 10, 100);
    for (line, minutes, first, last) in
        [("a", 9, 80, 99), ("a", 11, 100, 110), ("a", 12, 105, 120), ("b", 13, 121, 130)]
    {
        folder.segment(line, minutes, first, last);
    }
    folder.segment("a", 15, 125, 140);
    assert_eq!(folder.until(Timestamp::MAX), Some((id.clone(), 120, at(12))));
    let catalog = folder.catalog();
    assert_eq!(catalog.stranded(&catalog.until(Timestamp::MAX).unwrap().0, Timestamp::MAX), Some(at(15)));

    folder.segment("a", 14, 121, 124);
    let (holder, etcd_id, line) = ("i-1".into(), "1".into(), "a".into());
    folder.head = Some(Head { holder, etcd_id, line, revision: 140, time: at(20), newest: None });
    assert_eq!(folder.until(Timestamp::MAX), Some((id, 140, at(20))), "nothing has changed since");
}

#[test]
fn a_moment_takes_no_snapshot_and_no_revision_that_is_later() {
    let mut folder = Folder::default();
    let (first, _) = (folder.snapshot("a", 10, 100), folder.snapshot("a", 25, 103));
    folder.segment("a", 12, 101, 101);
    folder.segment("a", 24, 102, 103);
    assert_eq!(folder.until(at(9)), None);
    let catalog = folder.catalog();
    let (point, open) = catalog.until(at(20)).unwrap();
    assert_eq!((point.revision, open.map(|segment| segment.first)), (101, Some(102)));
    let revisions =
        [(102, 20), (103, 24)].map(|(number, minutes)| Revision { number, time: at(minutes), events: vec![] });
    let point = point.advanced(&Changes { revisions: revisions.into() }, at(20));
    assert_eq!(point, Point { snapshot: first, revision: 102, time: at(20) });
}

#[test]
fn a_snapshot_with_a_missing_or_short_part_gives_way_to_the_one_before() {
    for size in [None, Some(6)] {
        let mut folder = Folder::default();
        let (good, bad) = (folder.snapshot("a", 10, 100), folder.snapshot("a", 25, 110));
        folder.segment("a", 26, 101, 120);
        folder.sizes.remove(&keys::part(&bad, 0));
        folder.sizes.extend(size.map(|size| (keys::part(&bad, 0), size)));
        assert_eq!(folder.until(Timestamp::MAX), Some((good.clone(), 120, at(26))));
        assert!(folder.catalog().damaged[&bad].starts_with(&keys::part(&bad, 0)));
        folder.thin(DAY, 9 * 24 * 60);
        assert_eq!(
            folder.until(Timestamp::MAX),
            Some((good, 120, at(26))),
            "the newest good one outlasts any retention"
        );
    }
}

#[test]
fn thinning_keeps_all_then_hours_then_days_and_every_moment_of_the_last_day() {
    let (mut folder, end) = (Folder::default(), 20 * 24 * 60);
    for minutes in (0..=end).step_by(15) {
        let revision = i64::from(minutes) + 20;
        folder.segment("a", minutes, revision - 14, revision);
        folder.snapshot("a", minutes, revision);
        if minutes % 180 == 0 {
            folder.thin(14 * DAY, minutes);
        }
    }
    let catalog = folder.catalog();
    let ages = catalog.snapshots.iter().map(|it| at(end).duration_since(it.taken.time).as_mins());
    let count = |from: i64, to: i64| ages.clone().filter(|age| (from * 60..to * 60).contains(age)).count();
    assert_eq!([count(0, 6), count(7, 7 * 24), count(8 * 24, 14 * 24), count(14 * 24 + 1, 999)], [24, 161, 6, 0]);
    for minutes in (end - 24 * 60..=end).step_by(15) {
        assert_eq!(folder.until(at(minutes)).unwrap().1, i64::from(minutes) + 20, "at {minutes}");
    }
    assert!(catalog.segments.len() <= 25 * 4, "{} segments are left", catalog.segments.len());
}

#[test]
fn parts_without_a_record_go_after_a_day_and_what_is_not_keelsons_stays() {
    let mut folder = Folder::default();
    let (cut_off, _) = (folder.snapshot("a", 0, 1), folder.snapshot("a", 5, 1));
    folder.sizes.remove(&keys::snapshot(&cut_off));
    folder.sizes.extend(["parts/notes/00000.gz", "changes/a/readme", keys::HEAD].map(|key| (key.to_owned(), 1)));
    assert_eq!(folder.catalog().expired(90 * DAY, None, at(23 * 60)), [""; 0]);
    assert_eq!(folder.catalog().expired(90 * DAY, None, at(25 * 60)), [keys::part(&cut_off, 0)]);
}
