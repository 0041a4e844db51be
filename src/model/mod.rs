//! The validated cluster, with defaults filled in. Later stages accept nothing else.

mod addons;
mod aws;
mod cluster;
mod component;
mod etcd;
mod group;
mod machine;
mod network;
mod role;
mod version;

pub use addons::*;
pub use aws::*;
pub use cluster::*;
pub use component::*;
pub use etcd::*;
pub use group::*;
pub use machine::*;
pub use network::*;
pub use role::*;
pub use version::*;
