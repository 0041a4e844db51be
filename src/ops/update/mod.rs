//! `update cluster`: reading all that a plan depends on, and applying the plan in an order that disturbs nothing.

mod agent;
mod binary;
mod execute;
mod handover;
mod prepare;
mod prune;
mod records;
mod release;

pub use prepare::prepare;
pub use release::release_workers;
