//! An instance's keys and certificates. A Master makes its own, and the others ask the issuer.

use anyhow::Result;
use jiff::Timestamp;

use super::install::Install;
use super::{BOOT_TIMEOUT, issuer};
use crate::config::MachineConfig;
use crate::files::File;
use crate::model::{Node, Role};
use crate::pki::{self, Profile};
use crate::state::ClusterState;
use crate::wait::Wait;

/// A new certificate restarts what reads it, so without `renew` each one that still fits is kept.
pub async fn get(install: &Install<'_>, state: &ClusterState, region: &str, renew: bool) -> Result<Vec<File>> {
    let MachineConfig { node, config, .. } = &install.machine;
    let old = install.running.as_ref().map_or(&config.certificates, |running| &running.config.certificates);
    match install.credentials()?.filter(|_| !renew) {
        Some(had) if *old == config.certificates => Ok(had),
        had => {
            let issued = issue(&install.machine, state, region).await?;
            Ok(keep_what_fits(issued, &had.unwrap_or_default(), [old, &config.certificates], node))
        }
    }
}

async fn issue(
    MachineConfig { node, config, .. }: &MachineConfig,
    state: &ClusterState,
    region: &str,
) -> Result<Vec<File>> {
    match &config.agent.issuer {
        Some(host) => issuer::request(state, config, node, region, host).await,
        None if config.role == Role::Master => {
            let authorities =
                Wait::new("the cluster's authorities", BOOT_TIMEOUT).retry(|| state.authorities()).await?;
            pki::issue_all(&authorities, &config.certificates, node, Timestamp::now())
        }
        None => Ok(Vec::new()),
    }
}

fn keep_what_fits(issued: Vec<File>, had: &[File], [old, new]: [&Profile; 2], node: &Node) -> Vec<File> {
    let fitting = new.purposes().into_iter().filter(|&purpose| new.keeps(old, purpose, node));
    let paths: Vec<&str> = fitting.flat_map(|purpose| [purpose.paths().cert, purpose.paths().key]).collect();
    let kept = |path: &str| had.iter().find(|file| file.path == path && paths.contains(&path)).cloned();
    issued.into_iter().map(|file| kept(&file.path).unwrap_or(file)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::pki::API_SERVER;

    #[test]
    fn a_new_name_of_the_api_renews_only_its_certificate() {
        let node = Node { name: "i-1".into(), address: [10, 0, 0, 1].into() };
        let profile = |name: &str| Profile {
            role: Role::Master,
            api_names: vec![name.into()],
            etcd_names: Vec::new(),
            own_etcd: true,
            encrypt_secrets: false,
        };
        let (old, new) = (profile("a.test"), profile("b.test"));
        let files = |text: &str| -> Vec<File> {
            let paths = new.purposes().into_iter().flat_map(|purpose| [purpose.paths().cert, purpose.paths().key]);
            paths.map(|path| File::new(path, text)).collect()
        };
        let mut found = keep_what_fits(files("new"), &files("old"), [&old, &new], &node);
        found.retain(|file| file.text() == "new");
        assert_eq!(found.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), [API_SERVER.cert, API_SERVER.key]);
    }
}
