use std::path::{Path, PathBuf};

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Compares `actual` with a file, given from the checkout's root. `UPDATE_GOLDENS=1` rewrites the file instead.
#[track_caller]
pub fn assert_golden(path: &str, actual: &str) {
    let file = project(path);
    if std::env::var_os("UPDATE_GOLDENS").is_some_and(|value| value == "1") {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, actual).unwrap();
        return;
    }
    let expected =
        std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{path}: {error}; run with UPDATE_GOLDENS=1"));
    let diff = similar::TextDiff::from_lines(expected.as_str(), actual).unified_diff().to_string();
    assert!(expected == actual, "{path} differs; if that is right, run with UPDATE_GOLDENS=1\n{diff}");
}
