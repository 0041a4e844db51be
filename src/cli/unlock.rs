use anyhow::Result;

use super::Outcome;
use super::target::Target;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson unlock --name prod.example.com --yes")]
pub struct Args {
    /// Release the lock. A holder that still runs stops within 20 seconds
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let state = target.open(None).await?;
    let name = state.name();
    let result = match state.lock_holder().await? {
        None => {
            state.spec().await?;
            format!("Cluster {name} is not locked.\n")
        }
        Some(holder) if args.yes => {
            state.release(&holder).await?;
            format!("Released the lock held by {holder}.\n")
        }
        Some(holder) if holder.is_abandoned() => format!("The next command takes over the lock left by {holder}.\n"),
        Some(holder) => format!("Cluster {name} is locked by {holder}.\nRelease the lock with --yes.\n"),
    };
    Ui::new().print(result)?;
    Ok(Outcome::Done)
}
