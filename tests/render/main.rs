//! `keelson render`, through the binary.

#[path = "../support/mod.rs"]
mod support;

mod addresses;
mod cases;
mod docs;
mod flags;
mod folder;
mod kubeadm;
mod nodes;
mod patches;
mod programs;
mod property;
mod rendered;
mod review;
mod security;
