//! An operator's snapshot of etcd: as etcdctl saves it, gzipped as kops's are, or copied from a data directory.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;
use futures::{Stream, stream};

use super::snapshot_hash::SnapshotHash;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// After the header of bbolt's first page.
const BOLT_MAGIC: (std::ops::Range<usize>, [u8; 4]) = (16..20, 0xED0C_DAED_u32.to_le_bytes());
const PAGE_MULTIPLE: u64 = 512;
const CHUNK: u64 = 1 << 20;

pub struct SnapshotFile {
    path: PathBuf,
    /// Of the whole content, which tells one file from another.
    pub sha256: Vec<u8>,
    lacks_hash: bool,
}

impl SnapshotFile {
    /// Reads all of it.
    pub fn check(path: &Path) -> Result<Self> {
        let name = path.display();
        let another = "fix: name a file from `etcdctl snapshot save` or `keelson backup cluster --out`, or kops's \
                       etcd.backup.gz";
        ensure!(
            std::fs::metadata(path).with_context(|| format!("cannot read {name}"))?.is_file(),
            "{name} is not a regular file\n  {another}"
        );
        let (mut hash, mut size) = (SnapshotHash::default(), 0);
        for chunk in chunks(path)? {
            let chunk =
                chunk.map_err(|error| anyhow::anyhow!("{name} is damaged: {error:#}\n  fix: use another copy"))?;
            let is_database = size > 0 || chunk.get(BOLT_MAGIC.0) == Some(&BOLT_MAGIC.1);
            ensure!(is_database, "{name} is not a snapshot of etcd\n  {another}");
            hash.update(&chunk);
            size += chunk.len() as u64;
        }
        ensure!(size > 0, "{name} is empty\n  {another}");
        let (sha256, lacks_hash) = (hash.of_all(), size % PAGE_MULTIPLE == 0);
        ensure!(
            lacks_hash || hash.check().is_ok(),
            "{name} is damaged or cut short: it does not have the SHA-256 that it ends with\n  fix: use another copy"
        );
        Ok(Self { path: path.into(), sha256, lacks_hash })
    }

    /// As etcd would have sent it.
    pub fn chunks(&self) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        Ok(stream::iter(chunks(&self.path)?.chain(self.lacks_hash.then(|| Ok(self.sha256.clone())))))
    }
}

fn chunks(path: &Path) -> Result<impl Iterator<Item = Result<Vec<u8>>> + use<>> {
    let mut file = BufReader::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?);
    let mut reader: Box<dyn Read> = match file.fill_buf()?.starts_with(&GZIP_MAGIC) {
        true => Box::new(MultiGzDecoder::new(file)),
        false => Box::new(file),
    };
    Ok(std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        let read = reader.by_ref().take(CHUNK).read_to_end(&mut chunk);
        read.map(|length| (length > 0).then_some(chunk)).map_err(Into::into).transpose()
    }))
}
