//! The only way YAML enters or leaves keelson.
//!
//! Reading a user's file keeps each scalar's text and each node's place, so that `1.30` is not rounded and every message
//! can name a line. Writing quotes whatever a YAML 1.1 reader, such as Kubernetes, would not take for a string.

mod encoding;
mod json;
mod node;
mod read;
mod rendered;
mod scalar;
#[cfg(test)]
mod tests;
mod typed;
mod write;

pub use encoding::{MAX_BYTES, decode, read_file};
pub use node::{Entry, Node, Value};
pub use read::{documents, embedded, generated, mean_the_same};
pub use rendered::read_rendered;
pub use write::{stream, to_node, to_string};
