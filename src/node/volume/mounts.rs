//! A group's `volumeMounts`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::device;
use super::rules::Contents;
use crate::files::write_atomically;
use crate::model::VolumeMount;
use crate::node::system::{self, QUICK, SLOW};
use crate::render::machine::users_mount_unit;
use crate::wait::{Seen, Wait};

/// Formats the device only if it is blank. It comes before any file is written that may lie under the mount.
pub async fn mount(wanted: &VolumeMount) -> Result<()> {
    let VolumeMount { device: path, filesystem, format_options, .. } = wanted;
    let look = || async {
        let hint = "it is not there; on Nitro instances most images name volumes /dev/nvme1n1 and so on";
        Ok(if Path::new(path).exists() { Seen::Ready(()) } else { Seen::Pending(hint.into()) })
    };
    Wait::new(format!("the device {path}"), Duration::from_mins(5)).until(look).await?;
    match device::contents(path).await? {
        Contents::Blank => {
            let arguments: Vec<&str> = format_options.iter().chain([path]).map(String::as_str).collect();
            system::run(&format!("mkfs.{filesystem}"), &arguments, SLOW).await?;
        }
        Contents::Ext4 if filesystem == "ext4" => {}
        Contents::Other(found) if found == *filesystem => {}
        _ => bail!("{path} holds something other than {filesystem}, and is left as it is\n  fix: check `volumeMounts`"),
    }
    // NVMe devices may be numbered in another order at the next boot.
    let mut lasting = path.clone();
    if path.starts_with("/dev/nvme") {
        let uuid = system::run("blkid", &["--probe", "--match-tag=UUID", "--output=value", path], QUICK).await?;
        lasting = format!("/dev/disk/by-uuid/{}", uuid.trim());
    }
    let (unit, file) = users_mount_unit(wanted, &lasting);
    write_atomically(Path::new(&file.path), &file.content, file.mode)?;
    system::systemctl(&["enable", "--now", "--quiet"], &[unit]).await.with_context(|| format!("cannot mount {path}"))
}
