//! Talking to etcd.

mod client;

pub use client::{ANSWER_TIME, Client};
