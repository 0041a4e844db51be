//! The list of the files that `render --out` wrote, which tells them from the user's.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::{Result, anyhow, bail};
use hex::FromHex;
use sha2::{Digest, Sha256};

use crate::files;

pub const NAME: &str = ".keelson-render";
const HEADER: &str = "# keelson render index, format 1";

/// The SHA-256 of each file, by its path below the root.
pub type Index = BTreeMap<String, [u8; 32]>;

pub fn hash(content: &[u8]) -> [u8; 32] {
    Sha256::digest(content).into()
}

/// Empty if there is none.
pub fn read(place: &Path) -> Result<Index> {
    let Some(bytes) = files::read_if_present(place)? else { return Ok(Index::new()) };
    let text = String::from_utf8_lossy(&bytes);
    let fix = "fix: restore that file, or delete it and remove old rendered files by hand";
    let mut lines = text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.is_empty());
    if lines.next().is_none_or(|(line, _)| line != HEADER) {
        bail!("{}:1: this index is damaged, or from a newer keelson\n  {fix}", place.display());
    }
    let damaged =
        |number| anyhow!("{}:{number}: this is not a hash and a path inside the folder\n  {fix}", place.display());
    lines.map(|(line, number)| entry(line).ok_or_else(|| damaged(number))).collect()
}

pub fn to_text(index: &Index) -> String {
    let lines = index.iter().map(|(path, hash)| format!("{}  {path}\n", hex::encode(hash)));
    std::iter::once(format!("{HEADER}\n")).chain(lines).collect()
}

fn entry(line: &str) -> Option<(String, [u8; 32])> {
    let (hash, path) = line.split_once("  ")?;
    let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    stays_inside.then_some((path.to_owned(), FromHex::from_hex(hash).ok()?))
}
