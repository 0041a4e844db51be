//! The SHA-256 with which etcd ends a snapshot.

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

const LENGTH: usize = 32;

/// Takes a stream whose end is not known beforehand.
#[derive(Default)]
pub struct SnapshotHash {
    digest: Sha256,
    /// The last bytes so far, which may be the hash.
    tail: Vec<u8>,
}

impl SnapshotHash {
    pub fn update(&mut self, bytes: &[u8]) {
        self.tail.extend_from_slice(bytes);
        let body = self.tail.len().saturating_sub(LENGTH);
        self.digest.update(&self.tail[..body]);
        self.tail.drain(..body);
    }

    pub fn check(self) -> Result<()> {
        ensure!(self.digest.finalize()[..] == self.tail, "the snapshot does not have the SHA-256 that it ends with");
        Ok(())
    }

    /// The hash that a stream without one lacks.
    pub fn of_all(&self) -> Vec<u8> {
        self.digest.clone().chain_update(&self.tail).finalize().to_vec()
    }
}
