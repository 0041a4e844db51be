//! Where clusters are kept: a store of objects, the records in it, and the lock that guards changes.

mod author;
mod cluster;
mod contents;
mod directory;
mod generations;
mod lock;
mod machines;
mod object;
mod records;
mod s3;
mod store;
#[cfg(test)]
mod tests;

pub use cluster::ClusterState;
pub use contents::Contents;
pub use generations::{History, KEPT_GENERATIONS};
pub use machines::StatusCache;
pub use object::Condition;
pub use records::{Applied, Bundles, Ledger, StoredSpec};
pub use store::Store;
