use anyhow::Result;

use super::Outcome;
use super::query::Query;
use super::target::Target;
use crate::ops::Observer;
use crate::ops::leaders::leaders;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson get leaders --name prod.example.com")]
pub struct Args {
    #[command(flatten)]
    query: Query,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let ui = Ui::new();
    let running = args.query.open(target).await?;
    let observer = Observer::new(&running.state, &running.cluster).await?;
    let leaders = leaders(&observer, &running.snapshot(&observer).await?).await;
    let rows = leaders.iter().map(|leader| {
        let address = leader.address.map(|address| address.to_string());
        let cells = [Some(leader.component.to_owned()), leader.node.clone(), leader.group.clone(), address];
        cells.map(|cell| cell.unwrap_or_else(|| "-".into())).to_vec()
    });
    ui.print_as(args.query.output, &leaders, || ui.print_table(&["COMPONENT", "NODE", "GROUP", "ADDRESS"], rows))?;
    let mut outcome = Outcome::Done;
    for leader in &leaders {
        if let Some(error) = &leader.error {
            ui.error(format_args!("cannot find the leader of {}: {error}", leader.component));
            outcome = Outcome::Failed;
        }
    }
    Ok(outcome)
}
