mod merge;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::target::Target;
use super::{Outcome, duration};
use crate::model::{Endpoint, Provider};
use crate::ops;
use crate::ui::Ui;
use crate::{files, layout, pki};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  keelson export kubeconfig --name prod.example.com --admin=2h")]
pub struct Args {
    /// The cluster, in place of --name
    cluster: Option<String>,
    /// How long the admin certificate lasts. It cannot be revoked
    #[arg(long, value_name = "DURATION", num_args = 0..=1, default_value = "18h", default_missing_value = "18h")]
    #[arg(value_parser = duration::lifetime)]
    admin: Duration,
    /// The file to merge into [default: the first in KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Dial the API by its name inside the VPC
    #[arg(long)]
    internal: bool,
}

pub async fn run(args: Args, target: &Target) -> Result<Outcome> {
    let state = target.open(args.cluster.as_deref()).await?;
    let cluster = ops::stored::model(&state, &state.spec().await?)?;
    let inside = cluster.api_endpoint();
    let endpoint = match (&cluster.provider, state.applied().await?.and_then(|applied| applied.api_address)) {
        (Provider::Aws(_), None) => {
            bail!("cluster {} is not built yet\n  fix: run `keelson update cluster --yes`", cluster.name)
        }
        (Provider::Aws(_), Some(host)) if !args.internal => Endpoint { host, port: layout::LOAD_BALANCER_PORT },
        _ => inside.clone(),
    };
    let authorities = state.authorities().await?;
    // The audit log then tells one admin from another.
    let user = std::env::var("USER").map_or("keelson:admin".into(), |user| format!("keelson:admin:{user}"));
    let admin = authorities.admin(&user, args.admin)?;

    let mut server =
        json!({"server": endpoint.url(), "certificate-authority-data": STANDARD.encode(authorities.ca_cert())});
    if endpoint != inside {
        server["tls-server-name"] = inside.host.into();
    }
    let credential = json!({"client-certificate-data": STANDARD.encode(&admin.cert), "client-key-data": STANDARD.encode(&admin.key)});

    let path = args.kubeconfig.map_or_else(default_path, Ok)?;
    // Through a link, the file behind it is the one to replace.
    let path = path.canonicalize().unwrap_or(path);
    let old = files::read_if_present(&path)?.unwrap_or_default();
    let merged = merge::merged(&path.display().to_string(), &old, &cluster.name, server, credential)?;
    files::write_atomically(&path, merged.as_bytes(), files::PRIVATE)?;
    let expiry = pki::expiry(admin.cert.as_bytes())?;
    Ui::new().say(format_args!(
        "The current context in {} is now {}, valid until {expiry}.",
        path.display(),
        cluster.name
    ));
    Ok(Outcome::Done)
}

fn default_path() -> Result<PathBuf> {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    let first = std::env::split_paths(&listed).find(|path| !path.as_os_str().is_empty());
    let home = || std::env::home_dir().map(|home| home.join(".kube/config"));
    first.or_else(home).context("there is no home folder\n  fix: name a file with --kubeconfig")
}
