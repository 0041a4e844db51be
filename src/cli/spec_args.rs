//! The arguments of every command that reads a spec from files.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::target::{Target, Usage};
use crate::diagnostics::Diagnostics;
use crate::spec::{Input, Loaded, NodeArg, Options};

#[derive(clap::Args)]
pub struct SpecArgs {
    /// A keelson, kops or kubeadm file, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", visible_alias = "file", value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// A node and its address; may be repeated. Without a group it is a listed host, or else a Master
    #[arg(long = "node", value_name = "[GROUP:]NAME=IP")]
    pub nodes: Vec<NodeArg>,
    /// A folder of kubeadm-style patches
    #[arg(long, value_name = "DIR")]
    pub patches: Option<PathBuf>,
    /// The Kubernetes version, in place of the one in the files
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<String>,
    /// Warn of fields that keelson does not support, and go on without them
    #[arg(long)]
    pub ignore_unsupported: bool,
}

impl SpecArgs {
    /// For an offline command, whose result must not depend on the environment: only `--name` itself names a cluster.
    pub fn load(&self, target: &Target) -> Result<Loaded, Diagnostics> {
        self.input(target.flag())?.load()
    }

    /// The documents, for a command that stores them.
    pub fn input_for(&self, target: &Target) -> Result<Input, Diagnostics> {
        self.input(target.name())
    }

    fn input(&self, default_name: Option<&str>) -> Result<Input, Diagnostics> {
        let options = Options {
            ignore_unsupported: self.ignore_unsupported,
            kubernetes_version: self.kubernetes_version.clone(),
            nodes: self.nodes.clone(),
            patch_dir: self.patches.clone(),
            ..Options::default()
        };
        let mut input = Input::from_files(&self.files, &options)?;
        if let Some(name) = default_name {
            input.name_by_default(name);
        }
        Ok(input)
    }

    /// For a command whose result is a spec, in which an AWS group cannot list a node.
    pub fn refuse_nodes_on_aws(&self, loaded: &Loaded) -> Result<()> {
        if !self.nodes.is_empty() && loaded.cluster.aws().is_some() {
            bail!(Usage("--node adds a host, and this cluster's machines are on AWS\n  fix: leave it out".into()));
        }
        Ok(())
    }
}
