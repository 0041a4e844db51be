use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome};
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(keelson completion bash)")]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(args: Args) -> Result<Outcome> {
    Ui::new().print(script(args.shell))?;
    Ok(Outcome::Done)
}

pub fn script(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "keelson", &mut script);
    script
}
