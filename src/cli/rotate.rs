//! `rotate cluster`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::target::Target;
use super::{Outcome, duration, secret};
use crate::model::Role;
use crate::ops::Running;
use crate::ops::roll::Output;
use crate::ops::rotate::{self, Observation, Rotator};
use crate::pki::{Authorities, Brought, Kind, Phase, Rotation};
use crate::roll::Options;
use crate::rotate::Impact;
use crate::state::ClusterState;
use crate::ui::Ui;
use crate::words::counted;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    keelson rotate cluster --name prod.example.com\n  \
    keelson rotate cluster --name prod.example.com --only service-account,encryption --yes")]
pub struct Args {
    /// The cluster, in place of --name
    cluster: Option<String>,
    /// Rotate, or go on with an unfinished rotation; without it, only show what would happen
    #[arg(short, long)]
    yes: bool,
    /// Only these keys [default: all, or those in --from]
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    only: Vec<Kind>,
    /// Take the new authorities from this folder, as `create secret authorities` does
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// Stop before the old keys are dropped, so that clients can move to the new ones
    #[arg(long)]
    keep_old: bool,
    /// Take an unfinished rotation back
    #[arg(long, conflicts_with_all = ["only", "from"])]
    undo: bool,
    /// Go on although token Secrets or pods will stop working
    #[arg(long)]
    force: bool,
    /// How long each wait for the cluster or a machine may take
    #[arg(long, value_name = "DURATION", default_value = "15m", value_parser = duration::parse)]
    validation_timeout: Duration,
    /// `json` prints the preview, and then one event a line
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Preview<'a> {
    event: &'static str,
    kinds: &'a BTreeSet<Kind>,
    resumes: bool,
    phase: Phase,
    goes_back: bool,
    machines: Vec<&'a str>,
    /// By machine, what must be done to it first.
    obstacles: BTreeMap<&'a str, &'static str>,
    #[serde(flatten)]
    impact: Impact,
    warnings: Vec<String>,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let state = target.open(args.cluster.as_deref()).await?;
    let work = Box::pin(rotate(&args, &state));
    let outcome = if args.yes { state.locked("rotate cluster", work).await } else { work.await };
    args.output.end(&Ui::new(), &outcome);
    outcome.map(|_| Outcome::Done)
}

/// Returns the closing line.
async fn rotate(args: &Args, state: &ClusterState) -> Result<String> {
    let (ui, running, name) = (&Ui::new(), &Running::open(state.clone()).await?, state.name());
    ensure!(
        running.applied,
        "keelson does not know the machines of {name}\n  fix: run `keelson update cluster --yes` first"
    );
    if let Some(restore) = state.restore().await? {
        bail!("{}", restore.unfinished());
    }
    let mut authorities = state.keys().await?.authorities().cloned().context("the cluster has no keys yet")?;
    let resumes = authorities.rotation.is_some();
    choose(args, &mut authorities)?;
    let rotation = authorities.rotation.as_ref().context("there is no rotation")?;

    let seen = Box::pin(Observation::of(running)).await?;
    let (obstacles, mut warnings) = (seen.obstacles(), Vec::from_iter(running.unapplied_changes()));
    let mut impact = Impact::default();
    if obstacles.is_empty() {
        match rotate::foreseen_impact(running, &authorities, rotation).await {
            Ok(found) => impact = found,
            Err(error) => warnings.push(format!("what must restart is unknown: {error:#}")),
        }
    }
    warnings.extend(impact.warnings(&authorities));
    if seen.instances().filter(|machine| machine.role == Role::Master).count() == 1 {
        warnings.push("there is one Master: expect downtime of the API while it restarts, in each phase".into());
    }
    let machines = seen.instances().map(|machine| &*machine.id).collect();
    let (kinds, phase, goes_back) = (&rotation.kinds, rotation.phase, rotation.goes_back);
    let preview = Preview { event: "plan", kinds, resumes, phase, goes_back, machines, obstacles, impact, warnings };
    match args.output {
        Output::Json => ui.print(serde_json::to_string(&preview)? + "\n")?,
        Output::Text => show(&preview, rotate::title(rotation), ui)?,
    }
    let held = counted(preview.obstacles.len(), "machine");
    if !args.yes {
        let next =
            if preview.obstacles.is_empty() { "Add --yes to do this".into() } else { format!("See to {held} first") };
        return Ok(format!("Nothing was changed. {next}."));
    }
    ensure!(preview.obstacles.is_empty(), "{held} cannot take part\n  fix: do as the list above says");

    let on_hosts = running.clients.is_none();
    let options = Options { on_hosts, validation_timeout: args.validation_timeout, ..Options::default() };
    let rotator = Rotator { running, options, keeps_old: args.keep_old, force: args.force, output: args.output, ui };
    Ok(match Box::pin(rotator.run(authorities.clone())).await? {
        false => {
            "Both keys are trusted still. Run `keelson rotate cluster --yes` to drop those that are not in use.".into()
        }
        true if goes_back => format!("{name} has its old keys again."),
        true if kinds.contains(&Kind::Cluster) => format!("{name} has new keys. Run `keelson export kubeconfig`."),
        true => format!("{name} has new keys. `keelson get certificates` shows them."),
    })
}

/// Begins a rotation, or turns one round, in memory alone.
fn choose(args: &Args, authorities: &mut Authorities) -> Result<()> {
    let (only, now) = (BTreeSet::from_iter(args.only.iter().copied()), Timestamp::now());
    let brought: Option<Brought> = args.from.as_deref().map(secret::read_authorities).transpose()?;
    let refuse = |rotation: &Rotation, flag: &str| {
        let unfinished = rotation.unfinished();
        bail!(
            "{unfinished}, and is not what {flag} asks for\n  fix: finish it, without {flag}, or take it back with --undo"
        )
    };
    match &authorities.rotation {
        _ if args.undo => authorities.take_back(now),
        Some(rotation) if !only.is_empty() && only != rotation.kinds => refuse(rotation, "--only"),
        Some(rotation) if brought.as_ref().is_some_and(|it| !authorities.moves_to(it)) => refuse(rotation, "--from"),
        Some(_) => Ok(()),
        None => {
            let default = brought.as_ref().map_or_else(|| Kind::ALL.into(), Brought::kinds);
            authorities.begin_rotation(if only.is_empty() { default } else { only }, brought.unwrap_or_default(), now)
        }
    }
}

fn show(preview: &Preview<'_>, phase: &str, ui: &Ui) -> Result<()> {
    let deed = match (preview.goes_back, preview.resumes) {
        (true, _) => "Takes back the rotation of",
        (false, true) => "Goes on with the rotation of",
        (false, false) => "Rotates",
    };
    ui.print(format!(
        "{deed} {}, in place on {}.\nOf the phases trust, sign and drop, the next is {phase}.\n",
        preview.kinds.iter().join(", "),
        counted(preview.machines.len(), "machine")
    ))?;
    preview.obstacles.iter().try_for_each(|(machine, obstacle)| ui.print(format!("{machine}: {obstacle}\n")))?;
    preview.warnings.iter().for_each(|warning| ui.warn(warning));
    Ok(())
}
