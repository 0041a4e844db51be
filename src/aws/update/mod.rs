//! `update cluster`: reading all that a plan depends on, and applying the plan in an order that disturbs nothing.

mod agent;
mod execute;
mod handover;
mod upgrade;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use futures::future::try_join_all;

use self::agent::Agents;
use super::clients::Clients;
use super::observe::{Observer, Scope};
use super::{images, shared};
use crate::config::{GroupConfig, Live};
use crate::model::{self, Aws, Cluster, Image};
use crate::plan::names::Identity;
use crate::plan::{self, Inventory, Plan, Situation, StoreContents};
use crate::state::{Applied, ClusterState, StoredSpec};
use crate::ui::Ui;

/// A plan, with all that applying it needs.
pub struct Update<'a> {
    pub plan: Plan,
    aws: Clients,
    state: &'a ClusterState,
    spec: StoredSpec,
    cluster: Cluster,
    applied: Option<Applied>,
    situation: Situation,
    agents: Agents,
}

/// Where a plan's images and agents come from.
enum Sources<'a> {
    Fresh { agent_binaries: &'a [PathBuf] },
    AsApplied,
}

fn aws_of(cluster: &Cluster) -> Result<&Aws> {
    cluster.aws().with_context(|| {
        format!(
            "{} has `cloudProvider: none`, so keelson makes no machines for it\n  \
             fix: install each host from `keelson export node NAME`",
            cluster.name
        )
    })
}

/// What earlier updates have left in the store.
struct Records {
    applied: Option<Applied>,
    live: Option<Live>,
    agent_hashes: BTreeSet<String>,
    config_hashes: BTreeSet<String>,
}

impl Records {
    async fn read(state: &ClusterState) -> Result<Self> {
        let (applied, live, agent_hashes, config_hashes) =
            futures::try_join!(state.applied(), state.live(), state.agent_hashes(), state.config_hashes())?;
        Ok(Self { applied, live, agent_hashes, config_hashes })
    }
}

/// Plans the stored spec. Changes nothing.
pub async fn prepare<'a>(state: &'a ClusterState, agent_binaries: &[PathBuf]) -> Result<Update<'a>> {
    let spec = state.spec().await?;
    let cluster = state.model(&spec)?;
    let (aws, records) = futures::try_join!(Clients::new(&aws_of(&cluster)?.region), Records::read(state))?;
    Box::pin(observe_and_plan(&aws, state, spec, cluster, records, Sources::Fresh { agent_binaries })).await
}

/// Lets workers and add-ons follow the API servers to their version, as the applied spec asks. The caller holds the
/// lock. Nothing else is touched: a drift is for an update to show first.
pub async fn converge_applied(aws: &Clients, state: &ClusterState, ui: &Ui) -> Result<()> {
    let records = Records::read(state).await?;
    let (Some(applied), Some(live)) = (&records.applied, &records.live) else { return Ok(()) };
    let (spec, cluster) = (applied.spec.clone(), state.model(&applied.spec)?);
    if live.version == cluster.version {
        return Ok(());
    }
    let update = Box::pin(observe_and_plan(aws, state, spec, cluster, records, Sources::AsApplied)).await?;
    Box::pin(update.release_workers(ui)).await
}

async fn observe_and_plan<'a>(
    aws: &Clients,
    state: &'a ClusterState,
    spec: StoredSpec,
    cluster: Cluster,
    records: Records,
    sources: Sources<'_>,
) -> Result<Update<'a>> {
    let aws_spec = aws_of(&cluster)?;
    let identity = Identity { name: cluster.name.clone(), id: spec.id.clone() };
    let Records { applied, live, agent_hashes, config_hashes } = records;
    let spec_is_applied = applied.as_ref().is_some_and(|applied| applied.spec.text == spec.text);
    let previous = match &applied {
        Some(_) if spec_is_applied => Some(cluster.clone()),
        applied => applied.as_ref().map(|applied| state.model(&applied.spec)).transpose()?,
    };
    if let Some(previous) = &previous {
        model::refusals(previous, &cluster).into_result()?;
    }
    let pinned = match (&applied, &previous, &sources) {
        (Some(applied), _, Sources::AsApplied) => applied.images.clone(),
        (Some(applied), Some(previous), _) => pinned_images(&applied.images, previous, &cluster),
        _ => BTreeMap::new(),
    };

    let changed = previous.as_ref().filter(|_| !spec_is_applied);
    let ((inventory, public_zone), mut shared, images) = futures::try_join!(
        observe(aws, &identity, &cluster, changed),
        shared::look_up(aws, &cluster, aws_spec),
        images::resolve(aws, &cluster, &pinned),
    )?;
    shared.public_zone = public_zone;
    upgrade::check(&inventory.machines, cluster.version)?;

    let architectures = images.values().map(|image| image.architecture.as_str()).collect();
    let agents = Agents::choose(&architectures, &sources, applied.as_ref(), &agent_hashes)?;
    let configs = plan::configs(&cluster, aws_spec, &identity.id, &images, &inventory)?;
    let outgoing = outgoing_configs(state, &configs, &inventory).await?;
    let store = StoreContents {
        location: state.location().clone(),
        applied: previous,
        spec_is_applied,
        live,
        agent_hashes,
        config_hashes,
        outgoing,
    };
    let situation = Situation { identity, inventory, shared, images, agents: agents.hashes.clone(), store };
    let mut plan = plan::plan(&cluster, aws_spec, &configs, &situation)?;
    plan.warnings.extend(agents.unfit.iter().map(|reason| format!("--yes will be refused: {reason}")));
    Ok(Update { plan, aws: aws.clone(), state, spec, cluster, applied, situation, agents })
}

/// Also gives the id of the zone for the API's public name.
async fn observe(
    aws: &Clients,
    identity: &Identity,
    cluster: &Cluster,
    previous: Option<&Cluster>,
) -> Result<(Inventory, Option<String>)> {
    let api = &aws_of(cluster)?.api;
    let published = shared::public_name(aws, cluster).await?;
    if let (None, Some(name), Some(zone)) = (&published, &api.public_name, &api.dns_zone) {
        bail!("cannot publish {name}: the account has no hosted zone {zone}; check dnsZone");
    }
    let mut observer = Observer::new(aws, identity, cluster, Scope::Update);
    observer.public_names.extend(published.clone());
    if let Some(previous) = previous {
        observer.public_names.extend(shared::public_name(aws, previous).await?);
        observer.public_names.dedup();
    }
    Ok((observer.inventory().await?, published.map(|(zone, _)| zone)))
}

/// The default image is taken anew only with a new Kubernetes version or machine type, when the machines have to be
/// replaced anyway. Otherwise each release of it would roll the whole cluster.
fn pinned_images(applied: &BTreeMap<String, String>, old: &Cluster, new: &Cluster) -> BTreeMap<String, String> {
    let default_for = |cluster: &Cluster, group: &str| {
        let machines = cluster.group(group)?.machines().filter(|machines| machines.image == Image::Default)?;
        Some((cluster.version, machines.machine_type.clone()))
    };
    let mut pinned = applied.clone();
    pinned.retain(|group, _| default_for(new, group).is_some_and(|new| Some(new) == default_for(old, group)));
    pinned
}

async fn outgoing_configs(
    state: &ClusterState,
    configs: &[GroupConfig],
    inventory: &Inventory,
) -> Result<BTreeMap<String, GroupConfig>> {
    let reads = configs.iter().filter_map(|config| {
        let hash = inventory.launched_config(&config.group).filter(|hash| **hash != config.hash())?;
        Some(state.config(config.role, hash))
    });
    Ok(try_join_all(reads).await?.into_iter().flatten().map(|config| (config.group.clone(), config)).collect())
}
