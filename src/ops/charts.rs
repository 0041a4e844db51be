//! Having each chart expanded once: from the store if it was before, and otherwise by helm.

use anyhow::{Context, Result, bail};
use futures::future::try_join_all;
use itertools::Itertools;

use crate::helm::Package;
use crate::layout::names::Identity;
use crate::model::{Cluster, Version};
use crate::render::addons::{self, Expansion, Inputs, Release};
use crate::state::ClusterState;

pub struct Charts {
    pub inputs: Inputs,
    /// What helm has expanded and the store lacks.
    fresh: Vec<Release>,
}

impl Charts {
    /// Only what the store has, for workers at each of these versions.
    pub async fn stored(
        state: &ClusterState,
        cluster: &Cluster,
        identity: Identity,
        versions: &[Version],
    ) -> Result<Self> {
        let mut inputs = Inputs::new(identity);
        let releases: Vec<_> = versions.iter().map(|it| addons::releases(cluster, *it, &inputs)).try_collect()?;
        let hashes = releases.iter().flatten().map(|release| release.hash(&inputs.identity.id)).unique();
        let read = async |hash: String| anyhow::Ok(state.expansion(&hash).await?.map(|found| (hash, found)));
        inputs.expansions = try_join_all(hashes.map(read)).await?.into_iter().flatten().collect();
        Ok(Self { inputs, fresh: Vec::new() })
    }

    /// All of them. Changes nothing.
    pub async fn expand(
        state: &ClusterState,
        cluster: &Cluster,
        identity: Identity,
        versions: &[Version],
    ) -> Result<Self> {
        let mut charts = Self::stored(state, cluster, identity, versions).await?;
        for &version in versions {
            for release in addons::releases(cluster, version, &charts.inputs)? {
                let hash = release.hash(&charts.inputs.identity.id);
                if !charts.inputs.expansions.contains_key(&hash) {
                    let (source, name) = (&release.chart.source, &release.name);
                    let api_versions = addons::api_versions(cluster, version, &charts.inputs)?;
                    let expansion = expand(state, &release, &api_versions).await.with_context(|| {
                        format!("cannot expand the chart {} {} of the add-on `{name}`", source.name, source.version)
                    })?;
                    charts.inputs.expansions.insert(hash, expansion);
                    charts.fresh.push(release);
                }
            }
        }
        Ok(charts)
    }

    /// The add-ons whose charts helm has just expanded.
    pub fn fresh(&self) -> Vec<&str> {
        self.fresh.iter().map(|release| release.name.as_str()).unique().collect()
    }

    /// Stores what is fresh, and gives the inputs as the store has them.
    pub async fn keep(&self, state: &ClusterState) -> Result<Inputs> {
        let mut inputs = self.inputs.clone();
        for release in &self.fresh {
            let hash = release.hash(&inputs.identity.id);
            state.keep_chart_digest(&release.chart.source, &inputs.expansions[&hash].digest).await?;
            let kept = state.keep_expansion(&hash, &inputs.expansions[&hash]).await?;
            inputs.expansions.insert(hash, kept);
        }
        Ok(inputs)
    }
}

async fn expand(state: &ClusterState, release: &Release, api_versions: &[String]) -> Result<Expansion> {
    let source = &release.chart.source;
    let (package, known) = futures::try_join!(Package::fetch(source), state.chart_digest(source))?;
    if let Some((known, key)) = known.filter(|(known, _)| *known != package.digest) {
        let fix = match source.repository() {
            Some(_) => format!(
                "find out who changed it, and use another version; to accept it, remove {}/{key}",
                state.location()
            ),
            None => "raise the `version` in its Chart.yaml".into(),
        };
        bail!("this version had the digest sha256:{known}, and now has sha256:{}\n  fix: {fix}", package.digest);
    }
    let printed = package.expand(release, api_versions).await?;
    Ok(Expansion::read(release, package.digest, &printed)?)
}
