//! Where a machine's programs leave their output.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::node::containers::Container;
use crate::node::system::{self, QUICK};

const POD_LOGS: &str = "/var/log/pods";
/// Room for a program's usage text after its error.
const TAIL_BYTES: u64 = 128 << 10;

/// One file for each start of the container that the kubelet still keeps, oldest first.
pub fn files_of(container: &Container) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let pod = container.pod.as_ref().map_or_else(|| format!("{}-", container.name), |pod| format!("{pod}_"));
    let prefix = format!("{}_{pod}", container.namespace);
    let pods = entries(POD_LOGS.into()).filter(|pod| pod.file_name().to_string_lossy().starts_with(&prefix));
    let files = pods.flat_map(|pod| entries(pod.path().join(&container.name))).map(|file| file.path());
    let mut files: Vec<PathBuf> = files.filter(|file| restarts_before(file).is_some()).collect();
    files.sort_by_cached_key(|file| fs::metadata(file).and_then(|found| found.modified()).ok());
    files
}

/// The kubelet names each log after the container's restart count.
pub fn restarts_before(file: &Path) -> Option<u32> {
    file.file_name()?.to_str()?.strip_suffix(".log")?.parse().ok()
}

pub fn tail(file: &Path) -> Vec<String> {
    let read = || {
        let (mut file, mut bytes) = (fs::File::open(file)?, Vec::new());
        let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.read_to_end(&mut bytes).map(|_| (start, bytes))
    };
    let (start, bytes) = read().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    // Each line starts with its time, its stream and a tag.
    let lines = text.lines().skip(usize::from(start > 0)).filter_map(|line| line.splitn(4, ' ').nth(3));
    lines.filter(|line| !line.trim().is_empty()).map(String::from).collect()
}

/// What the unit's own processes have said lately, without systemd's lines about them.
pub async fn of_unit(unit: &str) -> Vec<String> {
    let query = ["--quiet", "--all", "--output=cat", "--lines=300", "--since=-5min", &format!("_SYSTEMD_UNIT={unit}")];
    let text = system::run("journalctl", &query, QUICK).await.unwrap_or_default();
    text.lines().filter(|line| !line.trim().is_empty()).map(String::from).collect()
}
