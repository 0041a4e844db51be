//! What a binary's help says of one command.

use regex::Regex;

use crate::support::Keelson;

pub struct Help {
    pub subcommands: Vec<String>,
    pub flags: Vec<Flag>,
    /// How many arguments its shortest form needs.
    pub required: usize,
    pub positionals: Vec<Values>,
}

pub struct Flag {
    /// Short, long and visible aliases, with their dashes.
    pub spellings: Vec<String>,
    pub variable: Option<String>,
    /// `None` for a switch.
    pub values: Option<Values>,
}

/// The possible values; empty if they are not listed.
pub type Values = Vec<String>;

/// The first group of each match.
pub fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

impl Help {
    pub fn of(keelson: &Keelson, command: &str) -> Self {
        let text = keelson.sh(&format!("help {command}")).succeeds().stdout;
        let section = |title: &str| captures(&format!(r"(?m)^{title}:\n((?: .*\n|\n)*)"), &text).concat();
        let usages = captures(r"(?m)^(?:Usage:| {6}) keelson(.*)", &text);
        Self {
            subcommands: captures(r"(?m)^  ([a-z-]+)", &section("Commands"))
                .into_iter()
                .filter(|name| name != "help")
                .collect(),
            flags: entries(&section(r"(?:\w+ o|O)ptions")).iter().map(|entry| Flag::new(entry)).collect(),
            required: usages.iter().map(|usage| usage.matches(" <").count()).min().unwrap(),
            positionals: entries(&section("Arguments")).iter().map(|entry| possible_values(entry)).collect(),
        }
    }
}

/// Each flag or argument with its description, on one line.
fn entries(section: &str) -> Vec<String> {
    let marked = Regex::new(r"(?m)^ {2,6}([-<\[])").unwrap().replace_all(section, "\0$1");
    marked.split('\0').skip(1).map(|entry| entry.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn possible_values(entry: &str) -> Values {
    captures(r"([\w-]+)", &captures(r"\[possible values: (.*?)\]", entry).concat())
}

impl Flag {
    fn new(entry: &str) -> Self {
        let names = captures(r"^((?:-\w, )?--[\w-]+)", entry).concat();
        let aliases = captures(r"\[alias(?:es)?: (.*?)\]", entry).concat();
        let takes_value = entry[names.len()..].trim_start().trim_start_matches(['[', '=']).starts_with('<');
        Self {
            spellings: captures(r"(-[\w-]+)", &format!("{names} {aliases}")),
            variable: captures(r"\[env: (\w+)", entry).pop(),
            values: takes_value.then(|| possible_values(entry)),
        }
    }
}
