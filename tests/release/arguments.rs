//! Every command line of the release still parses. The release itself says which those are.

use std::collections::BTreeSet;

use crate::help::{Help, Values, captures};
use crate::support::Keelson;
use crate::{release, release_binary};

/// One of these suits each flag that does not list its values.
const SAMPLES: [&str; 8] =
    ["1", "1h", "1.34.3", "Node", "a=192.0.2.1", "192.0.2.0/24", "file://state", "ami-0123456789abcdef0"];

/// Help and completions leave these out, so they come from the release's sources: aliases, and hidden flags.
fn hidden_words() -> BTreeSet<String> {
    let files = walkdir::WalkDir::new(release_binary().with_file_name("source/src")).into_iter().map(Result::unwrap);
    let sources = files.filter(|file| file.file_type().is_file()).map(|file| std::fs::read_to_string(file.path()));
    let source: String = sources.map(Result::unwrap).collect();
    let aliases = captures(r#"\b(?:short_)?alias(?:es)? = (\[.*?\]|".*?"|'.')"#, &source).join(" ");
    let flags = captures(r"\bhide = true.*\s+(?:pub )?(\w+):", &source);
    let letters = captures(r"\bshort,.*\bhide = true.*\s+(?:pub )?(\w)", &source);
    let flags = flags.iter().map(|field| field.replace('_', "-"));
    captures(r"([\w-]+)", &aliases).into_iter().chain(flags).chain(letters).collect()
}

struct Comparison {
    today: Keelson,
    hidden: BTreeSet<String>,
    /// The hidden words that the release has taken somewhere.
    placed: BTreeSet<String>,
    lines: usize,
    faults: Vec<String>,
}

/// `--help` at the end lets all before it be parsed, and nothing run.
fn parses(keelson: &Keelson, line: &str) -> bool {
    keelson.sh(&format!("{line} --help")).code == Some(0)
}

impl Comparison {
    /// Whether the release takes the line. If so, today's binary must.
    fn offer(&mut self, line: &str) -> bool {
        let taken = parses(&release(&self.today), line);
        self.lines += usize::from(taken);
        if taken && !parses(&self.today, line) {
            self.faults.push(format!("`keelson {line}` no longer parses"));
        }
        taken
    }

    fn walk(&mut self, command: &str) {
        let old = Help::of(&release(&self.today), command);
        // `keelson node` is for machines, so the lab runs its command lines, and here its help has to do.
        if !command.starts_with("node") {
            if !parses(&self.today, command) {
                return self.faults.push(format!("`keelson {command}` is gone"));
            }
            self.offer_listed(command, &old);
            self.offer_hidden(command, &old);
        }
        self.compare_help(command, &old);
        for subcommand in &old.subcommands {
            self.walk(format!("{command} {subcommand}").trim_start());
        }
    }

    fn compare_help(&mut self, command: &str, old: &Help) {
        let new = Help::of(&self.today, command);
        if new.required > old.required {
            self.faults.push(format!("`keelson {command}` needs more arguments"));
        }
        for flag in &old.flags {
            let successor = new.flags.iter().find(|new| flag.spellings.iter().any(|name| new.spellings.contains(name)));
            let lost = match successor {
                Some(new) => flag.variable.is_some() && flag.variable != new.variable,
                None => flag.variable.is_some() || command.starts_with("node"),
            };
            if lost {
                self.faults.push(format!("`keelson {command}` has lost {:?} or its variable", flag.spellings));
            }
        }
    }

    fn offer_listed(&mut self, command: &str, old: &Help) {
        for flag in &old.flags {
            for name in &flag.spellings {
                assert!(self.offer_flag(command, name, flag.values.as_ref()), "no sample suits `{command} {name}`");
            }
        }
        for values in &old.positionals {
            assert!(self.offer_values(&format!("{command} "), values), "no sample suits `{command}`");
            self.offer(&format!("{command} one two"));
        }
    }

    fn offer_hidden(&mut self, command: &str, old: &Help) {
        for word in self.hidden.clone() {
            let flag = if word.len() == 1 { format!("-{word}") } else { format!("--{word}") };
            let as_flag = self.offer(&format!("{command} {flag}"))
                || self.knows(command, &flag) && self.offer_flag(command, &flag, Some(&Values::new()));
            let as_command = !old.subcommands.is_empty() && self.offer(&format!("{command} {word}"));
            let choices = old.flags.iter().filter(|flag| flag.values.as_ref().is_some_and(|values| !values.is_empty()));
            let as_value =
                choices.filter(|flag| self.offer(&format!("{command} {}={word}", flag.spellings[0]))).count();
            if as_flag || as_command || as_value > 0 {
                self.placed.insert(word);
            }
        }
    }

    fn knows(&self, command: &str, flag: &str) -> bool {
        !release(&self.today).sh(&format!("{command} {flag} --help")).stderr.contains("unexpected argument")
    }

    fn offer_flag(&mut self, command: &str, name: &str, values: Option<&Values>) -> bool {
        let bare = self.offer(&format!("{command} {name}"));
        let Some(values) = values else { return bare };
        self.offer_values(&format!("{command} {name} "), values)
            | self.offer_values(&format!("{command} {name}="), values)
    }

    fn offer_values(&mut self, start: &str, values: &Values) -> bool {
        match values.is_empty() {
            true => SAMPLES.iter().any(|sample| self.offer(&format!("{start}{sample}"))),
            false => values.iter().all(|value| self.offer(&format!("{start}{value}"))),
        }
    }
}

#[test]
#[ignore = "scripts/test release"]
fn every_command_alias_and_flag_still_parses() {
    let today = Keelson::new();
    for wrong in ["no-such-command", "get instances --no-such-flag", "get instances -o no-such-format"] {
        assert!(!parses(&today, wrong), "--help hides the mistake in `{wrong}`");
    }
    let mut comparison = Comparison { today, hidden: hidden_words(), placed: [].into(), lines: 0, faults: Vec::new() };
    comparison.walk("");
    let Comparison { hidden, placed, lines, faults, .. } = comparison;
    println!("{lines} command lines, with the hidden words {placed:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(placed, hidden, "the release takes each hidden word somewhere");
    assert!(lines > 500 && !hidden.is_empty(), "the release's help or sources were misread");
}
