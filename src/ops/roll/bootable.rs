//! A roll takes no machine away while the store could not boot its successor.

use anyhow::{Result, bail};

use crate::fleet::Fleet;
use crate::layout::keys::{self, LIVE, TRUST};
use crate::record::unless_damaged;
use crate::state::{ClusterState, Keys};

pub async fn check(state: &ClusterState, cluster_id: &str, fleet: &Fleet, rolls: impl Fn(&str) -> bool) -> Result<()> {
    let ledger = async { unless_damaged(state.ledger(cluster_id).await) };
    let (applied, ledger, contents, authorities) =
        futures::try_join!(state.applied(), ledger, state.contents(), state.keys())?;
    let agents = applied.iter().flat_map(|applied| applied.agents.values()).map(|hash| keys::agent(hash));
    let groups = fleet.groups.iter().filter(|group| rolls(&group.group));
    let configs = groups.filter_map(|group| Some(keys::config(&group.role.slug(), group.config_hash.as_ref()?)));
    let mut lacking: Vec<String> = agents.chain(configs).collect();
    let found = state.check_boot_files(lacking.clone(), &contents, &ledger.unwrap_or_default().verified).await?;
    lacking.retain(|key| !found.sound.contains_key(key));
    lacking.extend(matches!(authorities, Keys::Unpublished(_)).then(|| TRUST.into()));
    lacking.extend((applied.is_some() && contents.entry(LIVE).is_none()).then(|| LIVE.into()));
    match lacking.first() {
        None => Ok(()),
        Some(key) => bail!(
            "{}/{key} is missing or damaged, so no new machine could boot\n  \
             fix: write it again with `keelson update cluster --yes`",
            state.location()
        ),
    }
}
