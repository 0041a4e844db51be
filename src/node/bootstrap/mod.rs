//! `keelson node bootstrap`: a machine's first install, and each later one on a host. It can be run again, also after
//! it was cut off.

mod aws;
mod preflight;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::Instant;

pub use self::aws::instance;
use super::install::{Install, settled_machine};

use super::progress::Progress;
use crate::config::Bundle;

/// Installs a bundle from `keelson export node`.
pub async fn host(bundle: Bundle) -> Result<()> {
    let (start, progress) = (Instant::now(), Progress::default());
    let addresses: Vec<_> = if_addrs::get_if_addrs()?.iter().map(if_addrs::Interface::ip).collect();
    bundle.check_fits(&addresses, settled_machine()?.as_ref(), Timestamp::now())?;
    let install = Install::begin(bundle.machine, &progress).await?;
    preflight::check(Path::new("/"), &install.files, install.own_paths())?;
    let (downloads, ()) = tokio::try_join!(Box::pin(install.download()), install.packages())?;
    install.stage(downloads, bundle.credentials, Vec::new())?.switch().await?;
    tracing::info!("the bootstrap is done after {:.1?}", start.elapsed());
    Ok(())
}
