//! Exchanges files so that either version can be put in place again at any time, also after a power loss.
//!
//! Both versions lie beside the file under hidden names: on its file system, where one rename replaces it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{File, read_if_present, write_atomically};

const MARK: &str = ".keelson-";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }

    /// Where this version of `path` is kept. If there is none, this side has no such file.
    pub fn of(self, path: impl AsRef<Path>) -> PathBuf {
        beside(path, if self == Self::Old { "old" } else { "new" })
    }

    pub fn put_in_place(self, path: impl AsRef<Path>) -> Result<()> {
        let (path, version) = (path.as_ref(), self.of(&path));
        if version.symlink_metadata().is_err() {
            return remove(path);
        }
        let temporary = beside(path, "link");
        link(&version, &temporary)?;
        fs::rename(&temporary, path).with_context(|| format!("cannot write {}", path.display()))?;
        // Renaming a link onto another of the same file leaves both.
        remove(temporary)
    }
}

/// A name that the kubelet, systemd and containerd pass over, and that `sweep` removes.
pub fn beside(path: impl AsRef<Path>, purpose: &str) -> PathBuf {
    let path = path.as_ref();
    path.with_file_name(format!(".{}{MARK}{purpose}", path.file_name().unwrap_or_default().display()))
}

/// Lays the file beside its place, unless it is there already. Returns whether it did.
pub fn stage(file: &File) -> Result<bool> {
    let path = Path::new(&file.path);
    let has_mode = fs::metadata(path).is_ok_and(|found| found.permissions().mode() & 0o7777 == file.mode);
    if has_mode && read_if_present(path)?.as_ref() == Some(&file.content) {
        return Ok(false);
    }
    write_atomically(&Side::New.of(path), &file.content, file.mode).map(|()| true)
}

pub fn keep_old(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if path.symlink_metadata().is_ok() { link(path, &Side::Old.of(path)) } else { Ok(()) }
}

pub fn link(original: &Path, link: &Path) -> Result<()> {
    remove(link)?;
    fs::hard_link(original, link).with_context(|| format!("cannot create {}", link.display()))
}

pub fn remove(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    unless_missing(fs::remove_file(path)).with_context(|| format!("cannot remove {}", path.display()))
}

/// Makes what was done to these names outlast a power loss.
pub fn sync<'a>(paths: impl IntoIterator<Item = &'a str>) -> Result<()> {
    folders_of(paths).into_iter().try_for_each(|folder| {
        let synced = fs::File::open(folder).and_then(|folder| folder.sync_all());
        unless_missing(synced).with_context(|| format!("cannot write {}", folder.display()))
    })
}

/// Removes all kept versions from the folders that hold `paths`.
pub fn sweep<'a>(paths: impl IntoIterator<Item = &'a str>) -> Result<()> {
    for entry in folders_of(paths).into_iter().flat_map(fs::read_dir).flatten() {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(|name| name.starts_with('.') && name.contains(MARK)) {
            remove(entry.path())?;
        }
    }
    Ok(())
}

fn folders_of<'a>(paths: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a Path> {
    paths.into_iter().filter_map(|path| Path::new(path).parent()).collect()
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Gives the kubelet the upstream name servers. systemd-resolved's stub is on loopback, where pods cannot reach it.
pub fn link_resolver(link: &str) -> Result<()> {
    let (own, upstream) = ("/etc/resolv.conf", "/run/systemd/resolve/resolv.conf");
    let has_stub = fs::read_to_string(own).is_ok_and(|text| text.contains("127.0.0.53"));
    let target = Path::new(if has_stub && fs::exists(upstream)? { upstream } else { own });
    if fs::read_link(link).is_ok_and(|found| found == target) {
        return Ok(());
    }
    remove(link)?;
    fs::create_dir_all(Path::new(link).parent().unwrap_or(Path::new("/")))?;
    symlink(target, link).with_context(|| format!("cannot create {link}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn contents(folder: &Path) -> BTreeMap<String, (String, u32)> {
        let read = |entry: fs::DirEntry| {
            let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
            (entry.file_name().into_string().unwrap(), (fs::read_to_string(entry.path()).unwrap(), mode))
        };
        fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect()
    }

    #[test]
    fn either_side_is_reached_from_wherever_a_switch_was_cut_off() {
        for (cut_after, end) in itertools::iproduct!(0..=4, [Side::Old, Side::New]) {
            let root = tempfile::tempdir().unwrap();
            let path = |name: &str| format!("{}/{name}", root.path().display());
            for name in ["same", "edited", "exposed", "dropped", ".theirs"] {
                write_atomically(Path::new(&path(name)), b"old", 0o644).unwrap();
            }
            let mut expected = contents(root.path());
            let wanted = [
                File::new(path("same"), "old"),
                File::new(path("edited"), "new"),
                File::private(path("exposed"), "old"),
                File::new(path("added"), "new"),
            ];
            assert_eq!(wanted.each_ref().map(|file| stage(file).unwrap()), [false, true, true, true]);
            let paths = ["edited", "exposed", "added", "dropped"].map(path);
            paths.iter().try_for_each(keep_old).unwrap();

            paths[..cut_after].iter().try_for_each(|path| Side::New.put_in_place(path)).unwrap();
            paths.iter().try_for_each(|path| end.put_in_place(path)).unwrap();
            sweep(paths.iter().map(String::as_str)).unwrap();

            if end == Side::New {
                expected.remove("dropped");
                let changed = [("edited", "new", 0o644), ("exposed", "old", 0o600), ("added", "new", 0o644)];
                expected.extend(changed.map(|(name, text, mode)| (name.into(), (text.into(), mode))));
            }
            assert_eq!(contents(root.path()), expected, "{end:?} after {cut_after}");
        }
    }
}
