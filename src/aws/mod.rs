//! Observing AWS and changing it.

#[macro_use]
mod send;

mod apply;
pub mod clients;
pub mod delete;
pub mod error;
pub mod fleet;
mod images;
pub mod instances;
mod observe;
mod resources;
mod shared;
pub mod update;

pub use resources::filter;
