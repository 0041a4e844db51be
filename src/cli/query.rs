//! The arguments of every command that asks about one cluster.

use anyhow::Result;

use super::target::Target;
use crate::ops::Running;
use crate::state::ClusterState;
use crate::ui::Format;

#[derive(clap::Args)]
pub struct Query {
    /// The cluster, in place of --name
    cluster: Option<String>,
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    pub output: Format,
}

impl Query {
    pub async fn open(&self, target: &Target) -> Result<Running> {
        Running::open(self.state(target).await?).await
    }

    pub async fn state(&self, target: &Target) -> Result<ClusterState> {
        target.open(self.cluster.as_deref()).await
    }
}
