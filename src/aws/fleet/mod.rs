//! Observing a cluster's Auto Scaling groups and instances, and the calls that a roll makes.

mod change;
mod observe;
mod targets;

pub use change::{detach, force, grow, restore_maximum, retag, terminate};
pub use observe::{launch_failures, observe, observe_machines};
pub use targets::{deregister, register, target_states};
