//! What is generated from the command line, and what the docs say of it, is current.

use clap::{Command, CommandFactory, Parser};
use clap_complete::Shell;

use super::Cli;
use crate::golden::{self, project};

fn with_subcommands(command: &Command, parent: &str) -> Vec<(String, Command)> {
    let line = format!("{parent}{}", command.get_name());
    let below = command.get_subcommands().flat_map(|sub| with_subcommands(sub, &format!("{line} ")));
    std::iter::once((line.clone(), command.clone())).chain(below).collect()
}

/// The keelson commands in shell text, each as its words.
fn keelson_commands(shell: &str) -> Vec<Vec<String>> {
    let lines = shell.replace("\\\n", " ");
    let starts = regex::Regex::new(r"(?m)(?:^|[|;&(]|\$ |sudo |run: ) *(keelson [^\n|;&)<>#]*)").unwrap();
    starts
        .captures_iter(&lines)
        .map(|found| shlex::split(&found[1]).unwrap_or_else(|| panic!("{}", &found[1])))
        .collect()
}

fn rejections(place: &str, commands: &[Vec<String>]) -> Vec<String> {
    let errors = commands.iter().filter_map(|words| Some((words, Cli::try_parse_from(words).err()?)));
    errors
        .filter(|(_, error)| error.use_stderr())
        .map(|(words, error)| format!("{place}: {words:?}: {error}"))
        .collect()
}

#[test]
fn every_command_has_an_example_that_parses() {
    Cli::command().debug_assert();
    let mut faults = Vec::new();
    for (line, command) in with_subcommands(&Cli::command(), "") {
        let examples = keelson_commands(&command.get_after_help().map(ToString::to_string).unwrap_or_default());
        if !examples.iter().any(|words| words.join(" ").starts_with(&line)) {
            faults.push(format!("`{line}` has no example of itself"));
        }
        faults.extend(rejections(&line, &examples));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_command_in_the_docs_parses() {
    let blocks = regex::Regex::new(r"(?ms)^ *```(?:sh|console|yaml)\n(.*?)^ *```").unwrap();
    let pages = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (mut count, mut faults) = (0, Vec::new());
    for page in pages.chain([project("README.md")]).filter(|page| page.extension().is_some_and(|kind| kind == "md")) {
        for block in blocks.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let commands = keelson_commands(&block[1]);
            count += commands.len();
            faults.extend(rejections(&page.display().to_string(), &commands));
        }
    }
    assert!(count > 30 && faults.is_empty(), "{count} commands\n{}", faults.join("\n"));
}

#[test]
fn completions_are_current() {
    for (shell, file) in [(Shell::Bash, "keelson.bash"), (Shell::Zsh, "_keelson"), (Shell::Fish, "keelson.fish")] {
        let script = String::from_utf8(super::completion::script(shell)).unwrap();
        golden::assert_golden(&format!("completions/{file}"), &script);
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut page = String::from("# Commands\n\nGenerated from `--help`. The global options go with every command.\n");
    for (line, command) in with_subcommands(&Cli::command(), "") {
        let help = command.bin_name(&line).term_width(116).disable_help_subcommand(true).render_help().to_string();
        let help: Vec<&str> = help.trim_end().lines().map(str::trim_end).collect();
        page += &format!("\n## {line}\n\n```text\n{}\n```\n", help.join("\n"));
    }
    golden::assert_golden("docs/commands.md", &page);
}
