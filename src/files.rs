//! A file as a value, and writing one so that it is never seen half written.

use std::fs;
use std::io::{self, BufRead, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const PUBLIC: u32 = 0o644;
pub const PRIVATE: u32 = 0o600;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// The absolute path on the machine.
    pub path: String,
    #[serde(with = "content")]
    pub content: Vec<u8>,
    pub mode: u32,
}

impl File {
    pub fn new(path: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), content: content.into(), mode: PUBLIC }
    }

    pub fn private(path: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self { mode: PRIVATE, ..Self::new(path, content) }
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.content)
    }
}

/// Leaves the content out, since it may be a key.
impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({:o}, {} bytes)", self.path, self.mode, self.content.len())
    }
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Reads it a piece at a time, for a file that may be large.
pub fn sha256_of_file(path: &Path) -> Result<String> {
    let (mut file, mut digest) = (io::BufReader::with_capacity(1 << 16, fs::File::open(path)?), Sha256::new());
    while let piece @ [_, ..] = file.fill_buf()? {
        let length = piece.len();
        digest.update(piece);
        file.consume(length);
    }
    Ok(hex::encode(digest.finalize()))
}

/// Replaces `path` in one step that survives a power loss, creating its folders.
pub fn write_atomically(path: &Path, content: &[u8], mode: u32) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // The name starts with a dot, so the kubelet never takes it for a manifest.
        let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
        temporary.write_all(content)?;
        temporary.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
        temporary.as_file().sync_all()?;
        temporary.persist(path)?;
        fs::File::open(folder)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes keys to a path that a user gave, which may be a link, a pipe or a device.
pub fn write_secret(path: &Path, content: &[u8]) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    match Destination::open(path).with_context(cannot_write)? {
        Destination::File(path) => write_atomically(&path, content, PRIVATE),
        Destination::Stream(mut stream) => {
            ensure!(
                !stream.is_terminal(),
                "{} is a terminal, and private keys are not shown on one\n  fix: name a file or a pipe",
                path.display()
            );
            stream.write_all(content).with_context(cannot_write)
        }
    }
}

/// What a user's path leads to. Renaming a file to the path itself would destroy a link, a pipe or a device.
pub enum Destination {
    /// A regular file or none yet, behind any links.
    File(PathBuf),
    Stream(fs::File),
}

impl Destination {
    pub fn open(path: &Path) -> io::Result<Self> {
        let stream = || fs::OpenOptions::new().append(true).open(path).map(Self::Stream);
        match fs::metadata(path) {
            Ok(found) if !found.is_file() => return stream(),
            // Links that form a loop end here.
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let mut behind = path.to_owned();
        // `/dev/stdout` leads to a descriptor, whose file the shell holds open.
        while !behind.starts_with("/proc") && !behind.starts_with("/dev/fd") {
            let Ok(target) = fs::read_link(&behind) else { return Ok(Self::File(behind)) };
            behind.pop();
            behind.push(target);
        }
        stream()
    }
}

/// What a write to a user's path would replace. A pipe or a device holds nothing, and reading one may never end.
pub fn read_destination(path: &Path) -> Result<Option<Vec<u8>>> {
    let is_stream = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    if is_stream { Ok(None) } else { read_if_present(path) }
}

/// The file's bytes, or `None` if it does not exist.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Stores text as text, so that a stored file can be read by eye, and anything else as base64.
mod content {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Stored {
        Text(String),
        Base64(String),
    }

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        match std::str::from_utf8(bytes) {
            Ok(text) => Stored::Text(text.into()),
            Err(_) => Stored::Base64(STANDARD.encode(bytes)),
        }
        .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        match Stored::deserialize(deserializer)? {
            Stored::Text(text) => Ok(text.into_bytes()),
            Stored::Base64(text) => STANDARD.decode(text).map_err(serde::de::Error::custom),
        }
    }
}
