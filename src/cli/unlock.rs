use anyhow::{Result, ensure};

use super::Outcome;
use super::target::Target;
use crate::record::is_damaged;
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
    let changed_hands = || {
        format!("the lock of {name} has just changed hands, and stays\n  fix: see who holds it with `keelson unlock`")
    };
    let holder = state.lock_holder().await;
    if is_damaged(&holder) {
        let result = if args.yes {
            ensure!(state.release_damaged().await?, changed_hands());
            format!("Released the damaged lock of {name}.\n")
        } else {
            format!("The lock of {name} is damaged, so its holder is unknown.\nRelease the lock with --yes.\n")
        };
        Ui::new().print(result)?;
        return Ok(Outcome::Done);
    }
    let result = match holder? {
        None => {
            state.spec().await?;
            format!("Cluster {name} is not locked.\n")
        }
        Some(holder) if args.yes => {
            ensure!(state.release(&holder).await?, changed_hands());
            format!("Released the lock held by {holder}.\n")
        }
        Some(holder) if holder.is_abandoned() => format!("The next command takes over the lock left by {holder}.\n"),
        Some(holder) => format!("Cluster {name} is locked by {holder}.\nRelease the lock with --yes.\n"),
    };
    Ui::new().print(result)?;
    Ok(Outcome::Done)
}
