//! A path that the user gives may be a link, a pipe or a device, and stays one.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use crate::store::created;
use crate::support::{Keelson, Output};

/// Each command, and a part of what it writes.
const EXPORTS: [(&str, &str); 2] =
    [("export node cp-1 --out", "\"formatVersion\""), ("export kubeconfig --kubeconfig", "client-key-data")];

fn rack() -> Keelson {
    created("bare-metal.yaml", "rack.example.test")
}

#[test]
fn a_link_is_written_through_also_if_its_file_is_missing() {
    let keelson = rack();
    for (command, part) in EXPORTS {
        fs::create_dir(keelson.path("links")).unwrap();
        symlink("second", keelson.path("links/first")).unwrap();
        symlink("file", keelson.path("links/second")).unwrap();
        for _ in ["missing", "present"] {
            keelson.sh(&format!("{command} links/first")).succeeds();
            assert!(keelson.path("links/first").is_symlink() && keelson.path("links/second").is_symlink());
            assert!(keelson.read("links/file").contains(part), "{command}");
            assert_eq!(keelson.path("links/file").metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
        symlink("loop", keelson.path("links/loop")).unwrap();
        keelson.sh(&format!("{command} links/loop")).exits(1).says("links/loop");
        fs::remove_dir_all(keelson.path("links")).unwrap();
    }
}

#[test]
fn a_pipe_is_written_into() {
    let keelson = rack();
    let pipe = keelson.path("pipe");
    let mut mkfifo = keelson.program("mkfifo");
    mkfifo.arg(&pipe);
    Output::of(mkfifo).succeeds();
    for (command, part) in EXPORTS {
        let path = pipe.clone();
        let reader = std::thread::spawn(move || fs::read_to_string(path).unwrap());
        keelson.sh(&format!("{command} pipe")).succeeds();
        assert!(pipe.metadata().unwrap().file_type().is_fifo(), "{command}");
        assert!(reader.join().unwrap().contains(part), "{command}");
    }
}

/// Through a link of the test's own, so that a failure cannot replace the real one.
#[test]
fn standard_output_can_be_named_by_its_path() {
    let keelson = rack();
    symlink("/dev/fd/1", keelson.path("stdout")).unwrap();
    for (command, part) in EXPORTS {
        keelson.sh(&format!("{command} stdout")).succeeds().prints(part);
    }
}

#[test]
fn a_rendered_file_is_written_through_its_link() {
    let keelson = rack();
    keelson.sh("render -f c.yaml --out out").succeeds();
    let manifest = "out/cp-1/etc/kubernetes/manifests/etcd.yaml";
    let rendered = keelson.read(manifest);
    keelson.write("elsewhere", "outdated");
    fs::remove_file(keelson.path(manifest)).unwrap();
    symlink(keelson.path("elsewhere"), keelson.path(manifest)).unwrap();
    keelson.sh("render -f c.yaml --out out").succeeds().says("1 changed");
    assert!(keelson.path(manifest).is_symlink());
    assert_eq!(keelson.read("elsewhere"), rendered);
}
