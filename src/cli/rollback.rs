//! `rollback cluster`: an earlier spec, stored as the next generation.

use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde::Serialize;

use super::Outcome;
use super::stored::{self, Stored};
use super::target::Target;
use crate::state::{ClusterState, History, KEPT_GENERATIONS, StoredSpec};
use crate::ui::{Format, Ui};
use crate::{diff, ops, spec};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    keelson rollback cluster --name prod.example.com\n  \
    keelson rollback cluster --name prod.example.com --to 7 --yes\n\n\
    It stores the spec and touches no machine. `keelson get generations` lists the specs.")]
pub struct Args {
    /// The cluster, in place of --name
    #[arg(value_name = "CLUSTER")]
    cluster: Option<String>,
    /// The generation to go back to [default: the one before the newest]
    #[arg(long, value_name = "N")]
    to: Option<u64>,
    /// Store that spec; without it, only show the difference
    #[arg(short, long)]
    yes: bool,
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: Format,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rollback<'a> {
    format_version: u32,
    cluster: &'a str,
    from: u64,
    to: u64,
    /// The new generation, if one was stored.
    generation: Option<u64>,
    diff: String,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let state = target.open(args.cluster.as_deref()).await?;
    let work = roll_back(&args, &state);
    if args.yes { state.locked("rollback cluster", work).await } else { work.await }
}

async fn roll_back(args: &Args, state: &ClusterState) -> Result<Outcome> {
    let (name, ui) = (state.name(), Ui::new());
    let stored = Stored::read(state.clone()).await?;
    let newest = stored.spec();
    let history = state.history(newest).await?;
    let earlier = choose(&history, newest, args.to, name)?;
    let (from, to) = (newest.generation, earlier.generation);

    let loaded = stored.accept_again(ops::stored::generation(state, earlier)?.load()?)?;
    stored.check_instances(&loaded.cluster).await?;
    let (before, after) = (spec::redacted(&newest.text)?, spec::redacted(&loaded.text)?);
    let diff = diff::unified("cluster.yaml", Some(before.as_bytes()), Some(after.as_bytes()));
    let differs = loaded.text != newest.text;
    let generation =
        if args.yes && differs { Some(stored.store(&loaded, earlier.ignore_unsupported).await?) } else { None };

    let rollback = Rollback { format_version: 1, cluster: name, from, to, generation, diff };
    ui.print_as(args.output, &rollback, || ui.print_changes(&rollback.diff))?;
    let next_step = stored::next_step(&loaded.cluster);
    ui.say(match generation {
        Some(new) => format!("Stored generation {new} of {name}, with the spec of generation {to}.\n{next_step}"),
        None if differs => format!("Nothing was stored. Add --yes to store the spec of generation {to} anew."),
        None => format!("The spec of {name} is that of generation {to} already.\n{next_step}"),
    });
    Ok(Outcome::Done)
}

fn choose<'a>(history: &'a History, newest: &StoredSpec, to: Option<u64>, name: &str) -> Result<&'a StoredSpec> {
    let number = to.unwrap_or(newest.generation.saturating_sub(1));
    history.kept.get(&number).ok_or_else(|| {
        let cause = match to {
            None if number == 0 => format!("{name} has no generation before its first"),
            _ if number == 0 || number > newest.generation => format!("{name} has no generation {number}"),
            _ if number < newest.oldest_kept() => {
                format!("generation {number} of {name} is gone: the newest {KEPT_GENERATIONS} are kept")
            }
            _ => format!("generation {number} of {name} is gone: keelson 0.1 replaced it, and kept no history"),
        };
        match history.kept.keys().filter(|kept| **kept != newest.generation).join(", ") {
            kept if kept.is_empty() => {
                anyhow!("{cause}\n  fix: store the spec you want with `keelson replace -f FILE`")
            }
            kept => anyhow!("{cause}\n  fix: pass --to with one of {kept}"),
        }
    })
}
