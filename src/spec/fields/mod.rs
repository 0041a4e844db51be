//! Every field that keelson knows. Validation, `docs/fields.md` and the JSON Schema all come from these tables.

// The tables keep one row to a line.
#[rustfmt::skip]
pub mod cluster;
#[rustfmt::skip]
pub mod components;
#[rustfmt::skip]
pub mod group;
#[rustfmt::skip]
pub mod kubeadm;
#[rustfmt::skip]
pub mod kubelet;
#[rustfmt::skip]
pub mod machine;
#[rustfmt::skip]
mod network;
