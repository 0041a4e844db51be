//! Where each thing lies in a folder of backups.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

pub const HEAD: &str = "head.json";
pub const REQUEST: &str = "request.json";
pub(super) const ID_TIME: &str = "%Y%m%dT%H%M%SZ";

pub fn snapshot(id: &str) -> String {
    format!("snapshots/{id}.json")
}

pub fn snapshot_of(key: &str) -> Option<&str> {
    key.strip_prefix("snapshots/")?.strip_suffix(".json")
}

pub fn part(id: &str, index: usize) -> String {
    format!("parts/{id}/{index:05}.gz")
}

/// The id of the snapshot that a record or a part belongs to, and when that began.
pub(super) fn owner_of(key: &str) -> Option<(&str, Timestamp)> {
    let id = snapshot_of(key).or_else(|| Some(key.strip_prefix("parts/")?.split_once('/')?.0))?;
    Some((id, Offset::UTC.to_timestamp(DateTime::strptime(ID_TIME, id.split_once('-')?.0).ok()?).ok()?))
}

/// Revisions without a gap. Its key says which, so that a listing is enough to plan a restore.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub line: String,
    pub first: i64,
    pub last: i64,
    /// The time of its last revision.
    pub until: Timestamp,
}

impl Segment {
    pub fn key(&self) -> String {
        let Self { line, first, last, until } = self;
        format!("changes/{line}/{first:019}-{last:019}-{}.json.gz", until.as_microsecond())
    }

    pub(super) fn of(key: &str) -> Option<Self> {
        let (line, name) = key.strip_prefix("changes/")?.strip_suffix(".json.gz")?.split_once('/')?;
        let numbers: Vec<i64> = name.split('-').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let &[first, last, until] = numbers.as_slice() else { return None };
        Some(Self { line: line.into(), first, last, until: Timestamp::from_microsecond(until).ok()? })
    }
}
