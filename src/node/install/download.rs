//! Downloads a program, checks it against its makers' checksum and lays it beside its place.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use flate2::bufread::GzDecoder;
use sha2::{Digest, Sha256};
use url::{Position, Url};

use super::disk::Side;
use crate::config::Program;
use crate::model::Proxy;
use crate::node::BOOT_TIMEOUT;
use crate::wait::{Seen, Wait};

pub fn client(proxy: Option<&Proxy>) -> Result<reqwest::Client> {
    let stall = Duration::from_secs(30);
    let mut builder = reqwest::Client::builder().connect_timeout(stall).read_timeout(stall);
    if let Some(Proxy { url, excludes }) = proxy {
        builder = builder.proxy(reqwest::Proxy::all(url)?.no_proxy(reqwest::NoProxy::from_string(&excludes.join(","))));
    }
    builder.build().context("cannot make an HTTP client")
}

/// Returns the paths that the programs will have. Nothing is taken from a download that does not match its checksum.
pub async fn stage(client: &reqwest::Client, program: &Program) -> Result<Vec<String>> {
    fs::create_dir_all(program.directory).with_context(|| format!("cannot create {}", program.directory))?;
    let download = Wait::new(format!("the download of {}", program.name), BOOT_TIMEOUT)
        .every(Duration::from_secs(2))
        .until(async || match fetch(client, program).await {
            Ok(file) => Ok(Seen::Ready(file)),
            Err(error) if is_missing(&error) => Err(error.context(format!("cannot download {}", program.name))),
            Err(error) => Ok(Seen::Pending(format!("{error:#}"))),
        })
        .await?;
    let wanted = program.clone();
    let unpacked = tokio::task::spawn_blocking(move || {
        if wanted.is_archive() {
            unpack(download, wanted.directory)
        } else {
            Ok(vec![place(download, wanted.directory, wanted.name)?])
        }
    });
    let paths = unpacked.await?.with_context(|| format!("cannot install {} in {}", program.name, program.directory))?;
    tracing::info!("downloaded {}", program.name);
    Ok(paths)
}

/// A release that does not exist will not appear by waiting.
fn is_missing(error: &anyhow::Error) -> bool {
    error.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::status) == Some(reqwest::StatusCode::NOT_FOUND)
}

async fn fetch(client: &reqwest::Client, program: &Program) -> Result<File> {
    let (url, checksum_url) = (&program.url, &program.checksum_url);
    let name = url.rsplit('/').next().unwrap_or_default();
    let checksums = client.get(checksum_url).send().await?.error_for_status()?.text().await?;
    let expected = checksum_of(name, &checksums)
        .with_context(|| format!("{} has no SHA-256 for {name}", without_login(checksum_url)))?;

    let mut response = client.get(url).send().await?.error_for_status()?;
    // Not in /tmp, which is memory on some images. The file has no name, so an interrupted run leaves nothing.
    let mut file = tempfile::tempfile_in(program.directory)?;
    let mut digest = Sha256::new();
    while let Some(chunk) = response.chunk().await? {
        digest.update(&chunk);
        file.write_all(&chunk)?;
    }
    let actual = hex::encode(digest.finalize());
    ensure!(actual == expected, "{} has SHA-256 {actual}, but its checksum file says {expected}", without_login(url));
    file.rewind()?;
    Ok(file)
}

/// A mirror's address may hold a password, and the bootstrap's messages go to the machine's console.
fn without_login(url: &str) -> String {
    Url::parse(url)
        .map_or_else(|_| "the download".into(), |url| format!("{}://{}", url.scheme(), &url[Position::BeforeHost..]))
}

/// Reads a bare digest, or the lines of `sha256sum`, which may stand inside a signed message.
fn checksum_of(name: &str, checksums: &str) -> Option<String> {
    checksums.trim_start_matches('\u{feff}').lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let digest = words.next().filter(|word| word.len() == 64 && word.bytes().all(|b| b.is_ascii_hexdigit()))?;
        let is_ours = words.next().is_none_or(|path| path.rsplit(['/', '*']).next() == Some(name));
        is_ours.then(|| digest.to_ascii_lowercase())
    })
}

/// Takes each executable by its last name alone, so no entry can land outside `directory`.
fn unpack(archive: impl Read, directory: &str) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in tar::Archive::new(GzDecoder::new(BufReader::with_capacity(1 << 16, archive))).entries()? {
        let entry = entry?;
        let is_program = entry.header().entry_type().is_file() && entry.header().mode()? & 0o100 != 0;
        let name = entry.path()?.file_name().map(|name| name.to_string_lossy().into_owned());
        if let Some(name) = name.filter(|_| is_program) {
            paths.push(place(entry, directory, &name)?);
        }
    }
    if paths.is_empty() {
        return Err(io::Error::other("the archive holds no program"));
    }
    Ok(paths)
}

fn place(mut content: impl Read, directory: &str, name: &str) -> io::Result<String> {
    let path = format!("{directory}/{name}");
    let mut file = io::BufWriter::with_capacity(1 << 20, File::create(Side::New.of(&path))?);
    io::copy(&mut content, &mut file)?;
    let file = file.into_inner()?;
    file.set_permissions(fs::Permissions::from_mode(0o755))?;
    file.sync_all()?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_makers_checksum_file_is_read() {
        let (ours, other) = ("ab".repeat(32), "cd".repeat(32));
        for text in [
            ours.clone(),
            format!("\u{feff}{}\r\n", ours.to_uppercase()),
            format!("{ours} *dist/runc.arm64\n"),
            format!("-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{other}  runc.amd64\n{ours}  runc.arm64\n"),
        ] {
            assert_eq!(checksum_of("runc.arm64", &text).as_ref(), Some(&ours), "{text}");
        }
        for text in
            ["", "<html>Not found</html>", &ours[1..], &format!("{other}  runc.arm64.asc\n{other}  xrunc.arm64")]
        {
            assert_eq!(checksum_of("runc.arm64", text), None, "{text}");
        }
    }

    #[test]
    fn a_mirrors_login_is_not_shown() {
        assert_eq!(without_login("https://me:secret@mirror.test:8443/k8s/runc"), "https://mirror.test:8443/k8s/runc");
        assert_eq!(without_login("https://mirror.test/a@b"), "https://mirror.test/a@b");
    }

    fn archive(entries: &[(&str, u32)]) -> Vec<u8> {
        let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
        for (path, mode) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_mode(*mode);
            header.set_size(path.len() as u64);
            header.set_cksum();
            builder.append(&header, path.as_bytes()).unwrap();
        }
        builder.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn only_programs_are_unpacked_and_only_into_their_folder() {
        let root = tempfile::tempdir().unwrap();
        let folder = format!("{}/bin", root.path().display());
        fs::create_dir(&folder).unwrap();
        let paths = unpack(&archive(&[("bin/ctr", 0o755), ("./LICENSE", 0o644), ("../up", 0o755)])[..], &folder);
        assert_eq!(paths.unwrap(), [format!("{folder}/ctr"), format!("{folder}/up")]);
        assert_eq!(fs::read_to_string(Side::New.of(format!("{folder}/ctr"))).unwrap(), "bin/ctr");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        assert!(unpack(&archive(&[("README", 0o644)])[..], &folder).is_err());
    }
}
