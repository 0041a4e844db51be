//! What passes between the operator's commands and the machines, through the store or in a bundle.

mod agent;
mod bundle;
mod group;
mod health;
mod live;
mod machine;
mod programs;
mod tasks;

pub use agent::{AgentSettings, MemberVolume};
pub use bundle::Bundle;
pub use group::GroupConfig;
pub use health::{Health, MemberHealth};
pub use live::{Live, LiveGroup};
pub use machine::{MachineConfig, Source};
pub use programs::Program;
pub use tasks::{GatewaySettings, LeaderSettings, RouteSettings};
