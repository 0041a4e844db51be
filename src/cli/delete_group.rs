//! `delete instancegroup`.

use anyhow::{Result, bail, ensure};

use super::Outcome;
use super::stored::Stored;
use super::target::Target;
use crate::model::Role;
use crate::yaml::Node;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson delete instancegroup spot-workers --name prod.example.com\n\n\
                        The next `update cluster --yes` drains and terminates its machines.")]
pub struct Args {
    /// The groups
    #[arg(required = true, value_name = "GROUP")]
    groups: Vec<String>,
    /// Accepted for compatibility with kops; this command changes only the spec
    #[arg(short, long, hide = true)]
    yes: bool,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let stored = Stored::read(target.open(None).await?).await?;
    let mut input = stored.input()?;
    for name in &args.groups {
        let is_master = |group: &Node| group.text_at("spec.role").is_some_and(|role| role.parse() == Ok(Role::Master));
        ensure!(
            !input.groups_of_members().contains(&name.as_str()),
            "`{name}` is a Master group, and has a member in `etcdMembers`\n  fix: take that member out with `keelson \
             edit cluster`, which removes the group too"
        );
        if is_master(&input.take_group(name)?) && !input.groups.iter().any(is_master) {
            bail!(
                "`{name}` is a Master group, and the control plane needs it\n  fix: to remove the whole cluster, run \
                 `keelson delete cluster`"
            );
        }
    }
    stored.replace(stored.accept(input.load()?)?, false).await
}
