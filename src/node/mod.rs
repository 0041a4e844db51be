//! What runs on the machines.

pub mod agent;
mod binary;
pub mod bootstrap;
mod bundle;
mod cloud;
pub mod cluster;
mod containers;
pub mod etcd;
pub mod gateway;
mod health;
pub mod issuer;
pub mod leave;
mod machine;
mod programs;
pub mod routes;
mod settings;
mod system;
mod volume;

use std::time::Duration;

pub use binary::check_agent;
pub use bundle::Bundle;
pub use settings::AgentSettings;

/// How long a booting machine waits for one thing that others must provide.
const PATIENCE: Duration = Duration::from_secs(20 * 60);
