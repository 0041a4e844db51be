//! The operator's operations. Each observes, asks `plan`, `roll` or `validate`, and acts.

pub mod backup;
pub mod built;
pub mod charts;
pub mod delete;
pub mod discovery;
mod hosts;
pub mod leaders;
mod observer;
pub mod restore;
pub mod roll;
mod running;
pub mod stored;
pub mod update;
mod volumes;

pub use observer::Observer;
pub use running::Running;
