//! `update cluster`: reading all that a plan depends on, and applying the plan in an order that disturbs nothing.

mod agent;
mod binary;
mod execute;
mod handover;
mod partial;
mod prepare;
mod prune;
mod records;

pub use partial::{make_volumes, release_etcd, release_workers, remove_master_group};
pub use prepare::{Update, prepare, prepare_spec};
