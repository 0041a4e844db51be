//! Keeps secrets out of the lines that a machine publishes. A program that cannot read a file often quotes it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::MachineConfig;
use crate::files::File;

const HIDDEN: &str = "(hidden)";
const LONGEST_LINE: usize = 500;
/// Shorter words of a file are too common to hide wherever they stand.
const SHORTEST_SECRET: usize = 6;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[^\s"'`\\,:;=()\[\]{}<>]+"#));
static ENCODED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9+/_-]{40,}=*"));
static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/\s]+@"));
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(bearer\s+|(?:password|token|secret|access[_-]?key)[\\"']*[=:][\s\\"']*)[^\s\\"',]+"#)
});

#[derive(Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    /// The words of those files that a diff would hide.
    pub fn of(machine: &MachineConfig) -> Self {
        let shown = machine.config.template.clone().redacted().unchecked_files(&machine.node);
        Self::in_files(machine.files().iter().filter(|file| !shown.contains(file)))
    }

    fn in_files<'a>(files: impl Iterator<Item = &'a File>) -> Self {
        let text: String = files.map(|file| file.text() + "\n").collect();
        let words = WORD.find_iter(&text).map(|word| word.as_str()).filter(|word| word.len() >= SHORTEST_SECRET);
        Self(words.map(String::from).collect())
    }

    pub fn hide(&self, line: &str) -> String {
        let hide_if = |is_secret: bool, found: &str| if is_secret { HIDDEN } else { found }.to_owned();
        let line = LOGIN.replace_all(line, format!("://{HIDDEN}@"));
        let line = LABELLED.replace_all(&line, format!("${{1}}{HIDDEN}"));
        // Paths and hashes are as long as keys, but have no capitals.
        let line = ENCODED.replace_all(&line, |it: &Captures| hide_if(it[0].contains(char::is_uppercase), &it[0]));
        let line = WORD.replace_all(&line, |it: &Captures| hide_if(self.0.contains(&it[0]), &it[0]));
        line.chars().take(LONGEST_LINE).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_the_cause_stays() {
        let tokens = File::private("/srv/tokens.csv", "s3cr3t-t0ken,admin,1\n");
        let secrets = Secrets::in_files([&tokens].into_iter());
        let path = format!("open /var/lib/containerd/blobs/sha256/{}: no such file", "ab".repeat(32));
        for (line, shown) in [
            (r#"duplicate in \"s3cr3t-t0ken,admin\""#, r#"duplicate in \"(hidden),admin\""#),
            ("GET https://me:p@ss@mirror.test/a: 401", "GET https://(hidden)@mirror.test/a: 401"),
            (r#"FLAG: --oidc-client-secret="abc" --v=2"#, r#"FLAG: --oidc-client-secret="(hidden)" --v=2"#),
            ("Authorization: Bearer abc.def", "Authorization: Bearer (hidden)"),
            ("bad key MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg+/==", "bad key (hidden)"),
            ("unknown flag: --token-auth-fiel", "unknown flag: --token-auth-fiel"),
            (&path, &path),
        ] {
            assert_eq!(secrets.hide(line), shown);
        }
    }
}
