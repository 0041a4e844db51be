//! `check`.

use anyhow::Result;

use super::Outcome;
use super::spec_args::SpecArgs;
use super::target::Target;
use crate::diagnostics::Diagnostics;
use crate::model::Cluster;
use crate::render;
use crate::spec::Loaded;
use crate::ui::Ui;
use crate::words::counted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson check -f cluster.yaml")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
}

pub fn run(args: Args, target: &Target) -> Result<Outcome> {
    let Loaded { cluster, .. } = accept(args.spec.load(target)?)?;
    Ui::new().print(format!("{} is valid: {}\n", cluster.name, counted(cluster.groups.len(), "instance group")))?;
    Ok(Outcome::Done)
}

/// Adds what only rendering can find. Fails with every finding, or prints the warnings and notes.
pub fn accept(loaded: Loaded) -> Result<Loaded, Diagnostics> {
    accept_after(loaded, |_| Diagnostics::new())
}

/// As `accept`, for a change of a stored spec. What is `known` against that one already is only a warning.
pub fn accept_after(loaded: Loaded, known: impl FnOnce(&Cluster) -> Diagnostics) -> Result<Loaded, Diagnostics> {
    let mut found = render::validate(&loaded.cluster);
    if found.has_errors() {
        found = found.tolerating(&known(&loaded.cluster));
    }
    found.extend(loaded.notes.clone());
    if loaded.cluster.nodes().next().is_none() {
        let message = "the spec lists no host, so no node's files were checked; name some with --node NAME=IP";
        found.note(&loaded.cluster.origin, message);
    }
    Ui::new().diagnostics(&found.into_result()?);
    Ok(loaded)
}
