//! `replace`.

use anyhow::Result;

use super::Outcome;
use super::spec_args::SpecArgs;
use super::stored::{self, Stored};
use super::target::Target;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson replace -f cluster.yaml\n\n\
                        Each document replaces the stored one of its name, or is added. Other groups stay,\n\
                        except Master groups that the Cluster's `etcdMembers` no longer name.")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// Create the cluster if the store does not have it
    #[arg(long)]
    force: bool,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let input = args.spec.input_for(target)?;
    let state = target.open(input.cluster_name()).await?;
    if args.force && input.cluster.is_some() && state.find_spec().await?.is_none() {
        let loaded = input.load()?;
        args.spec.refuse_nodes_on_aws(&loaded)?;
        return stored::create(&state, loaded, args.spec.ignore_unsupported).await;
    }
    let stored = Stored::read(state).await?;
    let mut kept = stored.input()?.group_names();
    let given = input.group_names();
    kept.retain(|name| input.cluster.is_some() && !given.is_empty() && !given.contains(name));
    let loaded = stored.with(input)?;
    kept.retain(|name| loaded.cluster.groups.iter().any(|group| group.name == *name));
    args.spec.refuse_nodes_on_aws(&loaded)?;
    let loaded = stored.accept(loaded)?;
    for name in kept {
        Ui::new().warn(format_args!(
            "the stored group `{name}` is not in the file, and stays\n  fix: to remove it, run `keelson delete \
             instancegroup {name}`"
        ));
    }
    stored.replace(loaded, args.spec.ignore_unsupported).await
}
