//! `create instancegroup`.

use anyhow::Result;
use serde_json::json;

use super::{DryRun, document, refuse_existing_groups};
use crate::cli::stored::Stored;
use crate::cli::target::Target;
use crate::cli::{Outcome, cluster_label, edit};
use crate::model::Role;
use crate::spec::{Input, Options};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson create instancegroup api --name prod.example.com --role APIServer \
                        --min-size 2 --max-size 6 --target-cpu 60")]
pub struct Args {
    /// The group's name
    group: String,
    /// Master, APIServer, Node or Bastion
    #[arg(long, default_value = "Node")]
    role: Role,
    /// The cluster's subnets to run in; by default those that suit the role
    #[arg(long, visible_alias = "subnets", value_delimiter = ',', value_name = "NAMES")]
    subnet: Option<Vec<String>>,
    /// The instance type
    #[arg(long, value_name = "TYPE")]
    machine_type: Option<String>,
    /// An image id, owner/name or ssm:/parameter
    #[arg(long)]
    image: Option<String>,
    /// The group's minimum size
    #[arg(long, value_name = "COUNT")]
    min_size: Option<u32>,
    /// The group's maximum size
    #[arg(long, value_name = "COUNT")]
    max_size: Option<u32>,
    /// Scale to keep this average CPU use
    #[arg(long, value_name = "PERCENT")]
    target_cpu: Option<u32>,
    /// A host, in a cluster without a cloud; may be repeated
    #[arg(long, value_name = "NAME=IP", value_parser = host)]
    host: Option<Vec<serde_json::Value>>,
    /// Open the group in an editor before storing it
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    edit: Option<bool>,
    #[command(flatten)]
    dry_run: DryRun,
}

fn host(text: &str) -> Result<serde_json::Value, &'static str> {
    let (name, address) = text.split_once('=').ok_or("write NAME=IP, such as worker-1=192.0.2.31")?;
    Ok(json!({ "name": name, "address": address }))
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let stored = Stored::read(target.open(None).await?).await?;
    let spec = json!({
        "role": args.role,
        "subnets": args.subnet,
        "machineType": args.machine_type,
        "image": args.image,
        "minSize": args.min_size,
        "maxSize": args.max_size,
        "scaling": args.target_cpu.map(|percent| json!({ "targetCPUPercent": percent })),
        "hosts": args.host,
    });
    let mut group = document("InstanceGroup", &args.group, &spec);
    let input = Input::from_documents("", vec![group.clone()], &Options::default())?;
    refuse_existing_groups(&stored, &input)?;
    if args.edit == Some(true) && !args.dry_run.dry_run {
        return edit::revise(&stored, &group, false).await;
    }
    let loaded = stored.accept(stored.with(input)?)?;
    cluster_label::add(&mut group, stored.name());
    if args.dry_run.dry_run { args.dry_run.print(&[group]) } else { stored.replace(loaded, false).await }
}
