//! What the black-box tests share. Each test crate uses only a part of it.
#![allow(dead_code, unused_imports)]

mod charts;
mod golden;
mod keelson;
mod moto;
mod proxy;
mod server;

pub use charts::{Repository, greeter};
pub use golden::{assert_golden, project};
pub use keelson::{Keelson, Output};
pub use moto::Moto;
pub use proxy::Proxy;

/// The absolute path of a file in `testdata/cases`.
pub fn case(name: &str) -> String {
    project("testdata/cases").join(name).display().to_string()
}

pub fn case_text(name: &str) -> String {
    std::fs::read_to_string(case(name)).unwrap()
}

/// `text` with its first `from` replaced. It fails if there is none, so that an edit cannot quietly do nothing.
#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` in:\n{text}");
    text.replacen(from, to, 1)
}
