//! Takes the place of `node` on platforms where no machine of a cluster runs.

use anyhow::{Result, bail};

use crate::config::{Bundle, GroupConfig};
use crate::location::Location;

pub async fn bootstrap_host(_: Bundle) -> Result<()> {
    refuse()
}

pub async fn bootstrap_instance(_: GroupConfig, _: Location) -> Result<()> {
    refuse()
}

pub async fn agent() -> Result<()> {
    refuse()
}

pub async fn leave() -> Result<()> {
    refuse()
}

pub async fn update() -> Result<()> {
    refuse()
}

pub async fn revert() -> Result<()> {
    refuse()
}

pub async fn ecr_credentials() -> Result<()> {
    refuse()
}

fn refuse() -> Result<()> {
    bail!("`keelson node` runs only on Linux\n  fix: run it on the cluster's machine, with a keelson built for that")
}
