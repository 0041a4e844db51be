//! The etcd member on this machine.

mod flags;
pub mod hold;

pub use flags::Flags;
