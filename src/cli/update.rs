use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::target::Target;
use crate::ops::update::prepare;
use crate::state::ClusterState;
use crate::ui::{Format, Ui};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    keelson update cluster --name prod.example.com\n  \
    keelson update cluster --name prod.example.com --yes")]
pub struct Args {
    /// The cluster, in place of --name
    #[arg(value_name = "CLUSTER")]
    cluster: Option<String>,
    /// Make the changes; without it, only show them
    #[arg(short, long)]
    yes: bool,
    /// Exit with 3 if there are changes
    #[arg(long)]
    exit_code: bool,
    /// Terminate the machines of a scaled-down or deleted group without draining them
    #[arg(long = "cloudonly")]
    cloud_only: bool,
    /// A keelson for the machines to run, if this one is for another platform; one for each architecture
    #[arg(long, value_name = "FILE", env = "KEELSON_AGENT_BINARY", hide_env_values = true)]
    agent_binary: Vec<PathBuf>,
    /// How to print the plan
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: Format,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let state = target.open(args.cluster.as_deref()).await?;
    let work = update(&args, &state);
    let changes = if args.yes { state.locked("update cluster", work).await? } else { work.await? };
    Ok(if changes && args.exit_code { Outcome::Differences } else { Outcome::Done })
}

/// Says whether there were changes.
async fn update(args: &Args, state: &ClusterState) -> Result<bool> {
    let ui = Ui::new();
    let update = prepare(state, &args.agent_binary).await?;
    let plan = &update.plan;
    ui.print_as(args.output, plan, || ui.print_changes(&plan.text()))?;
    plan.warnings.iter().for_each(|warning| ui.warn(warning));
    if args.cloud_only && plan.groups.iter().any(|group| !group.remove.is_empty()) {
        ui.warn("with --cloudonly, machines are terminated without a drain");
    }
    let name = state.name();
    if args.yes {
        Box::pin(update.apply(args.cloud_only, &ui)).await?;
    }
    match (args.yes, plan.is_empty()) {
        (_, true) => {}
        (true, false) => ui.say(format_args!("{name} is updated.")),
        (false, false) => ui.say("Nothing was changed. Add --yes to apply this."),
    }
    if plan.machines_to_replace() > 0 && (args.yes || plan.is_empty()) {
        ui.say(format_args!("Replace the outdated machines with `keelson rolling-update cluster --name {name}`."));
    }
    Ok(!plan.is_empty())
}
