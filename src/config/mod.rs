//! What passes between the operator's commands and the machines, through the store or in a bundle.

mod agent;
mod bundle;
mod change;
mod group;
mod health;
mod live;
mod machine;
mod order;
mod programs;
mod service;
mod static_pod;
mod status;
mod tasks;
#[cfg(test)]
pub mod tests;

pub use agent::{AgentSettings, MemberVolume};
pub use bundle::Bundle;
pub use change::{Change, sysctl_names};
pub use group::GroupConfig;
pub use health::{Health, MemberHealth};
pub use live::{Live, LiveGroup};
pub use machine::{MachineConfig, Source};
pub use order::Order;
pub use programs::Program;
pub use service::Service;
pub use static_pod::{StaticPod, Tier};
pub use status::{ChangeStatus, Fault, Stage, Status};
pub use tasks::{GatewaySettings, LeaderSettings, RouteSettings};
