//! Pulls the images that a change needs, while the old programs still run.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use regex::Regex;

use crate::config::StaticPod;
use crate::files::File;
use crate::layout::paths::{CONTAINERD_DIR, CREDENTIAL_PROVIDERS, REGISTRY_CREDENTIALS};
use crate::model::Proxy;
use crate::node::system::{self, QUICK};

pub async fn pull_new(before: &[File], after: &[File], proxy: Option<&Proxy>) -> Result<()> {
    let (had, wanted) = (named_in(before), named_in(after));
    let pulled = try_join_all(wanted.difference(&had).map(|image| pull(image, proxy))).await;
    let has_logins = after.iter().any(|file| [REGISTRY_CREDENTIALS, CREDENTIAL_PROVIDERS].contains(&&*file.path));
    match pulled {
        // If the kubelet cannot pull it either, the switch is taken back.
        Err(error) if has_logins => tracing::warn!("left to the kubelet, which has credentials: {error:#}"),
        pulled => drop(pulled?),
    }
    Ok(())
}

fn named_in(files: &[File]) -> BTreeSet<String> {
    let sandbox = Regex::new(r#"(?m)^\s*sandbox(?:_image)?\s*=\s*["'](.+)["']"#).expect("the pattern is valid");
    let runtime = files.iter().filter(|file| file.path == format!("{CONTAINERD_DIR}/config.toml"));
    let sandboxes = runtime.filter_map(|file| Some(sandbox.captures(&file.text())?[1].to_owned()));
    let of_pods = StaticPod::all_in(files).into_iter().flat_map(|pod| pod.images);
    of_pods.chain(sandboxes).map(|image| in_full(&image)).collect()
}

async fn pull(image: &str, proxy: Option<&Proxy>) -> Result<()> {
    let present = system::run("ctr", &["--namespace=k8s.io", "images", "list", "--quiet"], QUICK).await?;
    if present.lines().any(|line| line == image) {
        return Ok(());
    }
    tracing::info!("pulling {image}");
    let mirrors = format!("--hosts-dir={CONTAINERD_DIR}/certs.d");
    let pulled =
        system::run_through(proxy, "ctr", &["--namespace=k8s.io", "images", "pull", &mirrors, "--", image]).await;
    pulled.map(drop).with_context(|| format!("cannot pull {image}"))
}

/// The name under which the kubelet finds an image. `ctr` fills in no registry or tag.
fn in_full(image: &str) -> String {
    let (name, digest) = image.split_once('@').map_or((image, None), |(name, digest)| (name, Some(digest)));
    let (name, tag) = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, "latest"));
    let registry = match name.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => "",
        Some(_) => "docker.io/",
        None => "docker.io/library/",
    };
    digest.map_or_else(|| format!("{registry}{name}:{tag}"), |digest| format!("{registry}{name}@{digest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_named_as_the_kubelet_names_it() {
        for (short, full) in [
            ("busybox", "docker.io/library/busybox:latest"),
            ("team/tool:1", "docker.io/team/tool:1"),
            ("mirror:5000/etcd", "mirror:5000/etcd:latest"),
            ("registry.k8s.io/etcd:3.6.5-0", "registry.k8s.io/etcd:3.6.5-0"),
            ("registry.k8s.io/etcd:3.6.5-0@sha256:ab", "registry.k8s.io/etcd@sha256:ab"),
        ] {
            assert_eq!(in_full(short), full);
        }
    }

    #[test]
    fn the_sandbox_image_counts_in_both_of_containerds_formats() {
        for line in ["  sandbox_image = \"r.test/pause:3\"", "sandbox = 'r.test/pause:3'"] {
            let files = [File::new("/etc/containerd/config.toml", format!("version = 3\n{line}\n"))];
            assert_eq!(named_in(&files), ["r.test/pause:3".to_owned()].into());
        }
    }
}
