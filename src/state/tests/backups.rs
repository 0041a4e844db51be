use futures::stream;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::*;
use crate::backup::{Changes, Event, Revision, Snapshot, Taken, keys};
use crate::model::EtcdKind;

/// As etcd sends it, with its hash.
fn database(bytes: usize) -> Vec<u8> {
    let mut database = b"0123456789abcdef".repeat(bytes / 16);
    database.extend(Sha256::digest(&database));
    database
}

async fn put(folder: &BackupFolder, file: &[u8]) -> anyhow::Result<Snapshot> {
    let chunks = stream::iter(file.chunks(1 << 20).map(|chunk| Ok(chunk.to_vec())));
    folder.put_snapshot(Taken::new(Timestamp::now(), 1, "line", None), chunks).await
}

#[tokio::test]
async fn a_snapshot_of_several_parts_comes_back_whole_or_not_at_all() {
    let root = tempfile::tempdir().unwrap();
    let folder = in_folder(&root).await.backups("id", EtcdKind::Main, None).await.unwrap();
    // The hash is a part of its own.
    let (file, mut copy) = (database(8 << 20), Vec::new());
    let snapshot = put(&folder, &file).await.unwrap();
    assert_eq!((snapshot.parts.len(), snapshot.size), (2, file.len() as u64));
    folder.copy_snapshot(&snapshot, &mut copy, |_| {}).await.unwrap();
    assert!(copy == file);

    let part = root.path().join("prod/backups/id/main").join(keys::part(&snapshot.taken.id, 1));
    let mut bytes = std::fs::read(&part).unwrap();
    bytes[20] ^= 1;
    std::fs::write(&part, bytes).unwrap();
    let error = folder.copy_snapshot(&snapshot, &mut Vec::new(), |_| {}).await.unwrap_err();
    assert_eq!(error.to_string(), format!("file://{} is damaged", part.display()));
}

#[tokio::test]
async fn a_stream_that_is_cut_short_or_empty_leaves_nothing() {
    let root = tempfile::tempdir().unwrap();
    let state = in_folder(&root).await;
    let (folder, file) = (state.backups("id", EtcdKind::Main, None).await.unwrap(), database(4096));
    for length in [0, 4096, file.len() - 1] {
        assert!(put(&folder, &file[..length]).await.is_err(), "{length} bytes");
        assert_eq!(state.store().list("").await.unwrap(), [""; 0]);
    }
}

#[tokio::test]
async fn changes_come_back_as_they_were_saved() {
    let root = tempfile::tempdir().unwrap();
    let folder = in_folder(&root).await.backups("id", EtcdKind::Main, None).await.unwrap();
    let snapshot = put(&folder, &database(4096)).await.unwrap();
    let changes = || {
        let event = |value: Option<&str>| Event { key: "YQ==".into(), value: value.map(Into::into), lease: None };
        let revision = |(number, value)| Revision { number, time: Timestamp::UNIX_EPOCH, events: vec![event(value)] };
        Changes { revisions: [(2, Some("")), (3, None)].map(revision).into() }
    };
    folder.put_changes("line", changes()).await.unwrap();
    let catalog = folder.catalog().await.unwrap();
    assert_eq!(folder.changes(catalog.chain(&snapshot)[0]).await.unwrap(), changes());
}
