//! What backups of etcd consist of, which of them give a moment back, and which may go. No I/O.
//!
//! A *line* is a stretch of etcd's history in which no change was missed. A snapshot and the later segments of its
//! line give every moment from the snapshot on.

mod catalog;
pub mod keys;
mod records;
#[cfg(test)]
mod tests;
mod thinning;

pub use catalog::{Catalog, Point};
pub use keys::Segment;
pub use records::{Changes, Event, Head, Lease, Part, Request, Revision, Snapshot, Taken};
