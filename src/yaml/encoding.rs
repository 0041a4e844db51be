//! From a file's bytes to text.

use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use crate::diagnostics::{Diagnostics, Origin};

const MAX_MIB: usize = 64;
pub const MAX_BYTES: usize = MAX_MIB << 20;

/// A file's text and the name by which messages call it. `-` is standard input.
pub fn read_file(path: &Path) -> Result<(String, String), Diagnostics> {
    let from_stdin = path == Path::new("-");
    let name = if from_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    let outcome = if from_stdin {
        read(&mut std::io::stdin())
    } else {
        std::fs::File::open(path).and_then(|mut file| read(&mut file))
    };
    if let Err(error) = outcome {
        let origin = Origin::new(name, 0);
        return Err(Diagnostics::from_error(&origin, format!("cannot read it: {error}"), "name a YAML or JSON file"));
    }
    let text = decode(&name, &bytes)?;
    Ok((name, text))
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Diagnostics> {
    if bytes.len() > MAX_BYTES {
        let message = format!("the file is larger than the limit of {MAX_MIB} MiB");
        return Err(Diagnostics::from_error(&Origin::new(name, 0), message, "check that it is the right file"));
    }
    let (text, encoding, malformed) = UTF_8.decode(bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text.into_owned()),
        Some(position) => Err(Diagnostics::from_error(
            &Origin::new(name, text[..position].matches('\n').count() + 1),
            format!("this is not valid {} text", encoding.name()),
            "save the file as UTF-8",
        )),
    }
}
