//! `convert`.

use anyhow::Result;

use super::Outcome;
use super::check::accept;
use super::spec_args::SpecArgs;
use super::target::Target;
use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson convert -f kubeadm.yaml --node cp-1=192.0.2.11 > cluster.yaml")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
}

pub fn run(args: Args, target: &Target) -> Result<Outcome> {
    let loaded = args.spec.load(target)?;
    args.spec.refuse_nodes_on_aws(&loaded)?;
    let mut loaded = accept(loaded)?;
    if args.spec.ignore_unsupported {
        loaded.leave_plugin_to_user()?;
    }
    Ui::new().print(loaded.text)?;
    Ok(Outcome::Done)
}
