//! The etcd member on this machine.

mod client;
mod flags;
pub mod hold;

pub use client::{ANSWER_TIME, Client};
pub use flags::Flags;
