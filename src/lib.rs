//! keelson builds and changes Kubernetes clusters. The command line is its interface; see `docs/architecture.md`.

mod aws;
mod cli;
mod config;
mod diagnostics;
mod diff;
mod files;
#[cfg(test)]
#[path = "../tests/support/golden.rs"]
mod golden;
mod interrupt;
mod kube;
mod layout;
mod model;
mod node;
mod pki;
mod placeholder;
mod plan;
mod quantity;
mod render;
mod roll;
mod spec;
mod state;
mod templates;
mod ui;
mod validate;
mod wait;
mod words;
mod yaml;

pub use cli::run;
