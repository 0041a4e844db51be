//! What a roll sets out to replace: the value that the preview prints and `--yes` carries out.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::Serialize;

use super::decide::Standing;
use super::limits::limits;
use super::readings;
use super::scope::Scope;
use super::survey::Survey;
use crate::config::Health;
use crate::files::sha256_hex;
use crate::fleet::{Instance, Phase};
use crate::model::{Cluster, Group, Role};

/// The flags that choose machines.
pub struct Selection {
    pub groups: Vec<String>,
    pub roles: Vec<Role>,
    pub force: bool,
}

#[derive(Default, Serialize)]
pub struct Plan {
    /// In the order in which they would go.
    pub machines: Vec<Planned>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub scope: Scope,
    #[serde(skip)]
    pub forced: Option<Forced>,
}

/// What `--force` chose. It is tagged before the first change, so that an interrupted roll does not start over.
#[derive(Clone)]
pub struct Forced {
    pub ids: Vec<String>,
    pub mark: String,
}

#[derive(Serialize)]
pub struct Planned {
    pub id: String,
    pub group: String,
    pub role: Role,
    pub reasons: Vec<String>,
}

impl Selection {
    pub fn groups_in<'a>(&self, cluster: &'a Cluster) -> Result<Vec<&'a Group>> {
        if let Some(unknown) = self.groups.iter().find(|name| cluster.group(name).is_none()) {
            let known = cluster.groups.iter().map(|group| &group.name).join(", ");
            bail!("{} has no instance group `{unknown}`\n  fix: name one of {known}", cluster.name);
        }
        let named = |group: &Group| self.groups.is_empty() || self.groups.contains(&group.name);
        let cast = |group: &Group| self.roles.is_empty() || self.roles.contains(&group.role);
        let groups: Vec<&Group> = cluster.groups.iter().filter(|group| named(group) && cast(group)).collect();
        if groups.is_empty() {
            bail!(
                "no instance group of {} is selected\n  fix: check --instance-group and --instance-group-roles",
                cluster.name
            );
        }
        Ok(groups)
    }
}

impl Plan {
    pub fn retiring(ids: &[String]) -> Self {
        Self { scope: Scope { ids: ids.iter().cloned().collect(), ..Scope::default() }, ..Self::default() }
    }

    pub fn new(
        cluster: &Cluster,
        groups: &[&Group],
        force: bool,
        survey: &Survey,
        health: &[Health],
        held: bool,
    ) -> Self {
        let names: BTreeSet<String> = groups.iter().map(|group| group.name.clone()).collect();
        let selected = |instance: &&Instance| names.contains(&instance.group);
        // The same selection makes the same mark, which tells a second run that it is resuming the first.
        let mark = sha256_hex(names.iter().join(",").as_bytes())[..12].to_owned();
        let force = force && survey.fleet.instances.iter().all(|instance| instance.forced.as_ref() != Some(&mark));
        let behind = |instance: &Instance| instance.version.filter(|&version| version < cluster.version);
        let blocks_release =
            |instance: &Instance| instance.role.serves_api() && behind(instance).is_some() && !selected(&instance);
        let releases = held && !survey.fleet.live().any(blocks_release);

        let mut scope = Scope { groups: names.clone(), workers_held: held, ..Scope::default() };
        let mut machines = Vec::new();
        for instance in survey.fleet.live().filter(selected) {
            let mut reasons = survey.reasons(instance);
            if force && reasons.is_empty() {
                reasons.push("--force".into());
            }
            if !reasons.is_empty() {
                scope.ids.insert(instance.id.clone());
            }
            if let Some(version) = behind(instance).filter(|_| releases && instance.role == Role::Node) {
                reasons.push(format!("kubernetesVersion: {version} -> {}, after the API servers", cluster.version));
            }
            if !reasons.is_empty() {
                machines.push(Planned {
                    id: instance.id.clone(),
                    group: instance.group.clone(),
                    role: instance.role,
                    reasons,
                });
            }
        }
        sort(&mut machines, survey, health);

        let mut warnings = warnings(cluster, groups, &machines, survey);
        if held && !releases {
            warnings.push(format!("workers stay at their version until every API server runs {}", cluster.version));
        }
        let forced = force.then(|| Forced { ids: scope.ids.iter().cloned().collect(), mark });
        Self { machines, warnings, scope, forced }
    }
}

/// The fleet is in the order of roles and groups already. Masters go by their health, and leftovers first.
fn sort(machines: &mut [Planned], survey: &Survey, health: &[Health]) {
    let reports: BTreeMap<_, _> =
        health.iter().map(|health| (&health.instance, readings::report(health, survey.now))).collect();
    let detached: BTreeSet<&String> =
        survey.fleet.live().filter(|instance| instance.phase == Phase::Detached).map(|instance| &instance.id).collect();
    machines.sort_by_cached_key(|machine| {
        let standing = (machine.role == Role::Master).then(|| Standing::at_a_glance(reports.get(&machine.id)));
        (machine.role, standing, machine.group.clone(), !detached.contains(&machine.id))
    });
}

fn warnings(cluster: &Cluster, groups: &[&Group], machines: &[Planned], survey: &Survey) -> Vec<String> {
    let mut warnings = Vec::new();
    for group in groups {
        let name = &group.name;
        let Some(found) = survey.fleet.group(name).filter(|found| found.config_hash.is_some()) else {
            warnings.push(format!("{name} is not fully built; run `keelson update cluster --yes`"));
            continue;
        };
        if machines.iter().all(|machine| &machine.group != name) {
            continue;
        }
        let limits = limits(group.role, group.rolling_update, found.desired);
        if !limits.terminate {
            warnings.push(format!("{name} has drainAndTerminate: false, so its outdated machines will stay"));
        } else if group.role == Role::Master && cluster.groups_of(Role::Master).count() == 1 {
            warnings.push(format!(
                "{name} is the sole Master: expect downtime of the API until its replacement has booted"
            ));
        } else if group.role == Role::ApiServer && limits.unavailable >= found.desired {
            warnings.push(format!(
                "{name} may have all its API servers down at once; raise maxSurge or lower maxUnavailable"
            ));
        }
    }
    warnings
}
