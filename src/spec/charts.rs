//! A chart at a path. It is packed into the spec, so that a stored spec stands alone.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

use crate::files::{self, sha256_hex};
use crate::model::{ChartPlace, ChartSource};
use crate::schema::formats::{CHART_NAME, CHART_VERSION};
use crate::yaml;

/// helm's own limit.
const MOST_UNPACKED: u64 = 100 << 20;

/// A chart's folder or its package, as the base64 of a gzipped tar.
pub fn pack(path: &Path) -> Result<String> {
    let archive = match path.is_dir() {
        true => pack_folder(path)?,
        false => std::fs::read(path)?,
    };
    Ok(BASE64_STANDARD.encode(archive))
}

/// The same files give the same archive, whenever and by whomever they were written.
fn pack_folder(folder: &Path) -> Result<Vec<u8>> {
    ensure!(folder.join("Chart.yaml").is_file(), "it has no Chart.yaml");
    let rules = files::read_if_present(&folder.join(".helmignore"))?.unwrap_or_default();
    let rules = yaml::decode(".helmignore", &rules)?;
    let is_kept = |entry: &DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        entry.file_name() != ".git" && !is_ignored(&rules, path, entry.file_type().is_dir())
    };
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for entry in
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_kept)
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            let content = std::fs::read(entry.path())?;
            let mut header = tar::Header::new_gnu();
            header.set_mode(files::PUBLIC);
            header.set_size(content.len() as u64);
            archive.append_data(&mut header, Path::new("chart").join(entry.path().strip_prefix(folder)?), &*content)?;
        }
    }

    Ok(archive.into_inner()?.finish()?)
}

/// As in helm, a pattern without a slash is one of a name, and one that ends with a slash is one of a folder.
fn is_ignored(rules: &str, path: &Path, is_folder: bool) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let rules =
        rules.lines().map(str::trim).filter(|rule| !rule.starts_with('#') && (is_folder || !rule.ends_with('/')));
    rules.map(|rule| rule.trim_end_matches('/')).any(|rule| {
        let subject = if rule.contains('/') { path } else { Path::new(path.file_name().unwrap_or_default()) };
        Pattern::new(rule.trim_start_matches('/')).is_ok_and(|pattern| pattern.matches_path_with(subject, options))
    })
}

pub fn unpack(text: &str) -> Result<ChartSource> {
    let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).context("it is not base64")?;
    let mut files = Vec::new();
    GzDecoder::new(&*bytes).take(MOST_UNPACKED + 1).read_to_end(&mut files).context("it is not a gzipped tar")?;
    ensure!(files.len() as u64 <= MOST_UNPACKED, "it is larger than helm's limit of {} MiB", MOST_UNPACKED >> 20);
    let head = yaml::generated("Chart.yaml", &yaml::decode("Chart.yaml", &description(&files)?)?)?;
    let field = |name: &str| head.first().and_then(|head| head.string_at(name)).unwrap_or_default();
    let (name, version) = (field("name"), field("version"));
    ensure!((CHART_NAME.accepts)(&name), "its Chart.yaml has no `name`");
    ensure!(
        !version.is_empty() && !version.contains(char::is_whitespace),
        "its Chart.yaml lacks {}",
        CHART_VERSION.name
    );
    // Of the tar, since another build of the compressor may give other bytes.
    Ok(ChartSource { name, version, place: ChartPlace::Archive { digest: sha256_hex(&files), bytes: bytes.into() } })
}

fn description(files: &[u8]) -> Result<Vec<u8>> {
    for entry in tar::Archive::new(files).entries()? {
        let mut entry = entry?;
        if entry.path()?.iter().skip(1).eq(["Chart.yaml"]) {
            let mut content = Vec::new();
            io::copy(&mut entry, &mut content)?;
            return Ok(content);
        }
    }
    bail!("it has no Chart.yaml")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_helm_would_ignore_is_not_packed() {
        let rules = "# a comment\n*.bak\nsecrets/\n/ci/*.yaml\n";
        for (path, is_folder, expected) in [
            ("templates/a.bak", false, true),
            ("templates/a.yaml", false, false),
            ("files/secrets", true, true),
            ("files/secrets", false, false),
            ("ci/values.yaml", false, true),
            ("charts/ci/values.yaml", false, false),
        ] {
            assert_eq!(is_ignored(rules, Path::new(path), is_folder), expected, "{path}");
        }
    }
}
