//! A restore as a function from an observation and the time to the next step. No I/O; `ops::restore` acts.
//!
//! The stage is in the store and the data on the volumes, so the same command resumes, and a machine may be replaced
//! at any time. Nothing stops until every Master that answers has the new data ready, and nothing starts until all
//! that served the old data has stopped or gone.

mod decide;
mod readings;
#[cfg(test)]
mod simulation;
mod world;

pub use decide::{Action, Memory, Step, next_step};
pub use readings::observe;
