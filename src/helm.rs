//! Fetching and expanding charts, with the real helm.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::files::sha256_hex;
use crate::model::{ChartPlace, ChartSource};
use crate::render::addons::Release;

const DEADLINE: Duration = Duration::from_mins(5);

/// A chart's package, on the disk for as long as this lives.
pub struct Package {
    pub digest: String,
    path: PathBuf,
    _folder: TempDir,
}

impl Package {
    pub async fn fetch(source: &ChartSource) -> Result<Self> {
        let folder = TempDir::with_prefix("keelson-chart-").context("cannot make a temporary folder")?;
        let (path, digest) = match &source.place {
            ChartPlace::Archive { bytes, digest } => {
                let path = folder.path().join("chart.tgz");
                std::fs::write(&path, bytes)?;
                (path, digest.clone())
            }
            ChartPlace::Repository(url) => {
                pull(source, url, folder.path()).await?;
                let path = std::fs::read_dir(&folder)?.next().context("helm has fetched nothing")??.path();
                let digest = sha256_hex(&std::fs::read(&path)?);
                (path, digest)
            }
        };
        Ok(Self { digest, path, _folder: folder })
    }

    /// The manifests, with definitions and hooks. The values go through a pipe, since they may hold passwords.
    pub async fn expand(&self, release: &Release, api_versions: &[String]) -> Result<String> {
        let mut arguments = vec![
            "template".into(),
            release.name.clone(),
            self.path.display().to_string(),
            format!("--namespace={}", release.chart.namespace),
            format!("--kube-version={}", release.kubernetes),
        ];
        arguments.extend(["--include-crds", "--skip-tests", "--values=-"].map(String::from));
        arguments.extend(api_versions.iter().map(|version| format!("--api-versions={version}")));
        run(&arguments, release.chart.values.to_string().as_bytes()).await
    }
}

async fn pull(source: &ChartSource, url: &str, folder: &Path) -> Result<()> {
    let name = &source.name;
    let mut arguments =
        vec!["pull".into(), format!("--version={}", source.version), format!("--destination={}", folder.display())];
    if url.starts_with("oci://") {
        arguments.push(format!("{url}/{name}"));
    } else if let Some(alias) = alias_of(url).await {
        run(&["repo", "update", "--", &alias], b"").await?;
        arguments.extend(["--".into(), format!("{alias}/{name}")]);
    } else {
        arguments.extend([format!("--repo={url}"), name.clone()]);
    }
    run(&arguments, b"").await.map(drop)
}

/// helm uses the credentials that `helm repo add` was given only for a repository that is named so.
async fn alias_of(url: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Repository {
        name: String,
        url: String,
    }
    // It fails if it has none.
    let added: Vec<Repository> =
        serde_json::from_str(&run(&["repo", "list", "--output=json"], b"").await.ok()?).ok()?;
    added.into_iter().find(|repository| repository.url.trim_end_matches('/') == url).map(|repository| repository.name)
}

async fn run(arguments: &[impl AsRef<str>], input: &[u8]) -> Result<String> {
    let mut command = Command::new("helm");
    // With HELM_DEBUG, an error would come with every value.
    command.args(arguments.iter().map(AsRef::as_ref)).env_remove("HELM_DEBUG").kill_on_drop(true);
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("helm is not on PATH\n  fix: install helm 3.8 or later, as https://helm.sh/docs/intro/install/ says")
        }
        spawned => spawned.context("cannot run helm")?,
    };
    let mut stdin = child.stdin.take().context("helm has no input")?;
    // If helm fails before it reads, its own error says more than the broken pipe.
    let feed = async move { drop(stdin.write_all(input).await) };
    let finished = tokio::time::timeout(DEADLINE, async { tokio::join!(feed, child.wait_with_output()).1 }).await;
    let verb = arguments.first().map_or("", AsRef::as_ref);
    let output = finished.with_context(|| {
        format!("gave up after {} waiting for `helm {verb}`", humantime::format_duration(DEADLINE))
    })??;
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.split("\nUse --debug").next().unwrap_or_default().trim().trim_start_matches("Error: ");
    ensure!(output.status.success(), "`helm {verb}` failed: {cause}");
    Ok(String::from_utf8(output.stdout)?)
}
