//! The `file://` store.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use walkdir::WalkDir;

use super::object::{Condition, Entry, Object};
use crate::files;

#[derive(Clone)]
pub struct Directory {
    root: PathBuf,
}

impl Directory {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn get(&self, key: &str) -> Result<Option<Object>> {
        let path = self.root.join(key);
        let Some(bytes) = files::read_if_present(&path)? else { return Ok(None) };
        let written = Timestamp::from_second(fs::metadata(&path).map_or(0, |found| found.mtime()))?;
        Ok(Some(Object { version: files::sha256_hex(&bytes), bytes, written }))
    }

    pub fn put(&self, key: &str, bytes: &[u8], condition: &Condition) -> Result<Option<String>> {
        let _only_writer = self.exclude_other_writers()?;
        let holds = match condition {
            Condition::Always => true,
            Condition::Absent => self.get(key)?.is_none(),
            Condition::Version(version) => self.get(key)?.is_some_and(|object| object.version == *version),
        };
        if !holds {
            return Ok(None);
        }
        files::write_atomically(&self.root.join(key), bytes, files::PRIVATE)?;
        Ok(Some(files::sha256_hex(bytes)))
    }

    pub fn delete(&self, key: &str) -> Result<()> {
        let _only_writer = self.exclude_other_writers()?;
        self.remove(key)
    }

    pub fn delete_version(&self, key: &str, version: &str) -> Result<bool> {
        let _only_writer = self.exclude_other_writers()?;
        if self.get(key)?.is_some_and(|object| object.version != version) {
            return Ok(false);
        }
        self.remove(key).map(|()| true)
    }

    fn remove(&self, key: &str) -> Result<()> {
        let path = self.root.join(key);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(error).with_context(|| format!("cannot remove {}", path.display()));
            }
            _ => {}
        }
        // As in a bucket, a folder goes with its last object.
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.root) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    pub fn list(&self, prefix: &str) -> Result<Vec<Entry>> {
        let folder = prefix.rsplit_once('/').map_or("", |(folder, _)| folder);
        let entries = self.walk(WalkDir::new(self.root.join(folder)))?.into_iter().filter_map(|path| {
            let found = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
            let key = path.strip_prefix(&self.root).ok()?.to_str()?.to_owned();
            Some(Entry { key, size: found.len(), stamp: format!("{} {:?}", found.ino(), found.modified().ok()) })
        });
        Ok(entries.filter(|entry| entry.key.starts_with(prefix)).collect())
    }

    pub fn folders(&self, prefix: &str) -> Result<Vec<String>> {
        let entries = self.walk(WalkDir::new(self.root.join(prefix)).max_depth(1))?;
        let folders = entries.iter().filter(|path| path.is_dir());
        Ok(folders.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect())
    }

    /// Leaves out hidden files, which are writes under way, and what vanishes meanwhile.
    fn walk(&self, walk: WalkDir) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in walk.min_depth(1) {
            match entry {
                Ok(entry) if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                Ok(entry) => paths.push(entry.into_path()),
                Err(error) if error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound) => {}
                Err(error) => return Err(error).with_context(|| format!("cannot list {}", self.root.display())),
            }
        }
        Ok(paths)
    }

    /// Makes a comparison and its write one step, between processes too.
    fn exclude_other_writers(&self) -> Result<fs::File> {
        let describe = || format!("cannot open the store {} for writing", self.root.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&self.root).with_context(describe)?;
        let root = fs::File::open(&self.root).with_context(describe)?;
        let deadline = Instant::now() + Duration::from_secs(60);
        while Instant::now() < deadline {
            match root.try_lock() {
                Ok(()) => return Ok(root),
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
                Err(fs::TryLockError::Error(error)) => return Err(error).with_context(describe),
            }
        }
        bail!("gave up after 1m waiting for another process to finish writing to {}", self.root.display())
    }
}
