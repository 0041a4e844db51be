//! The kubelet's credential provider for ECR, which is the agent's own program.

use serde_json::json;

use crate::files::File;
use crate::layout::{self, paths};
use crate::model::{Cluster, Group};
use crate::yaml;

const FOLDER: &str = "/etc/kubernetes/credential-providers";
const NAME: &str = "keelson-ecr";
const CONFIG_FLAG: &str = "image-credential-provider-config";

pub const KUBELET_FLAGS: [(&str, &str); 2] =
    [(CONFIG_FLAG, paths::CREDENTIAL_PROVIDERS), ("image-credential-provider-bin-dir", FOLDER)];

/// A kubelet has one list of providers, so the user's takes the place of keelson's.
pub fn is_provided(cluster: &Cluster, group: &Group) -> bool {
    cluster.aws().is_some_and(|aws| aws.iam.allow_container_registry)
        && !group.kubelet.extra_args.iter().any(|edit| edit.is_of(CONFIG_FLAG))
}

pub fn files() -> [File; 2] {
    let hosts = ["*.dkr.ecr.*.amazonaws.com", "*.dkr.ecr.*.amazonaws.com.cn", "*.dkr.ecr-fips.*.amazonaws.com"];
    let config = json!({
        "apiVersion": "kubelet.config.k8s.io/v1",
        "kind": "CredentialProviderConfig",
        "providers": [{
            "name": NAME,
            "apiVersion": "credentialprovider.kubelet.k8s.io/v1",
            "matchImages": hosts,
            // Half of a token's life.
            "defaultCacheDuration": "6h",
        }],
    });
    let script =
        format!("#!/bin/sh\nset -a\n. {}\nexec {} node ecr-credentials\n", paths::ENVIRONMENT, layout::AGENT_BINARY);
    [
        File::new(paths::CREDENTIAL_PROVIDERS, yaml::to_string(&config)),
        File { mode: 0o755, ..File::new(format!("{FOLDER}/{NAME}"), script) },
    ]
}
