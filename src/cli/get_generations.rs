//! `get generations`.

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::Outcome;
use super::query::Query;
use super::target::Target;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson get generations --name prod.example.com")]
pub struct Args {
    #[command(flatten)]
    query: Query,
}

#[derive(Serialize)]
struct Generation {
    generation: u64,
    time: Option<Timestamp>,
    by: Option<String>,
    applied: bool,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let (state, ui) = (args.query.state(target).await?, Ui::new());
    let history = state.history(&state.spec().await?).await?;
    let generations = history.kept.into_iter().map(|(generation, spec)| Generation {
        generation,
        time: spec.time,
        by: spec.by,
        applied: history.applied == Some(generation),
    });
    let generations = generations.collect_vec();
    let rows = generations.iter().map(|one| {
        let (time, applied) = (one.time.map(|time| time.to_string()), one.applied.then(|| "yes".to_owned()));
        let cells = [Some(one.generation.to_string()), time, one.by.clone(), applied];
        cells.map(|cell| cell.unwrap_or_else(|| "-".into())).to_vec()
    });
    ui.print_as(args.query.output, &generations, || ui.print_table(&["GENERATION", "TIME", "BY", "APPLIED"], rows))?;
    Ok(Outcome::Done)
}
