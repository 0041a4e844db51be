//! What runs on the machines. It needs Linux; other platforms get `unsupported.rs` in its place.

mod agent;
mod backups;
mod board;
mod bootstrap;
mod cloud;
mod cluster;
mod containers;
mod credentials;
mod ecr;
mod etcd;
mod gateway;
mod health;
mod install;
mod issuer;
mod leave;
mod machine;
mod orders;
mod programs;
mod progress;
mod restore;
mod retry_log;
mod routes;
mod status;
mod system;
mod volume;

use std::time::Duration;

pub use agent::run as agent;
pub use bootstrap::{host as bootstrap_host, instance as bootstrap_instance};
pub use ecr::credentials as ecr_credentials;
pub use install::revert;
pub use leave::run as leave;
pub use orders::update;

/// How long a booting machine waits for one thing that others must provide.
const BOOT_TIMEOUT: Duration = Duration::from_secs(20 * 60);
