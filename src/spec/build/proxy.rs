//! The proxy through which machines leave a closed network.

use itertools::Itertools;

use crate::model::{Cluster, Endpoint, EnvVar, Group, Proxy};
use crate::schema::formats;
use crate::yaml::Node;

const ALWAYS_DIRECT: [&str; 4] = ["localhost", "127.0.0.1", "::1", ".svc"];
const INSTANCE_METADATA: &str = "169.254.169.254";

pub fn configure(spec: &Node, cluster: &mut Cluster) {
    cluster.proxy = build(spec, cluster);
    // For OIDC providers and webhooks outside. On hosts no range says which addresses are the kubelets'.
    let variables = cluster.proxy.iter().filter(|_| cluster.aws().is_some()).flat_map(Proxy::environment).collect_vec();
    let env = &mut cluster.api_server.env;
    for (name, value) in variables {
        if env.iter().all(|own| own.variable.name != name) {
            let variable = k8s_openapi::api::core::v1::EnvVar { name, value: Some(value), value_from: None };
            env.push(EnvVar { variable, origin: spec.origin_of("egressProxy").clone() });
        }
    }
}

fn build(spec: &Node, cluster: &Cluster) -> Option<Proxy> {
    let host = spec.text_at("egressProxy.httpProxy.host")?.trim_start_matches("http://");
    let endpoint: Endpoint = formats::endpoint(host, spec.parsed_at("egressProxy.httpProxy.port").unwrap_or(80))?;
    let network = &cluster.network;
    let mut excludes = Vec::from(ALWAYS_DIRECT.map(String::from));
    excludes.extend([format!(".{}", network.dns_domain), cluster.api_endpoint().host]);
    excludes.extend(network.pods.iter().chain(&network.services).map(ToString::to_string));
    if let Some(aws) = cluster.aws() {
        excludes.extend([INSTANCE_METADATA.into(), format!(".{}", cluster.private_zone())]);
        excludes.extend(std::iter::once(&aws.cidr).chain(&aws.additional_cidrs).map(ToString::to_string));
    }
    let servers = cluster.groups.iter().filter(|group| group.role.serves_api()).flat_map(Group::hosts);
    excludes.extend(servers.map(|host| host.node.address.to_string()));
    excludes.extend(
        spec.texts_at("externalEtcd.endpoints").filter_map(|url| Some(url::Url::parse(url).ok()?.host_str()?.into())),
    );
    let users = spec.text_at("egressProxy.excludes").unwrap_or_default().split([',', ' ']);
    excludes.extend(users.filter(|name| !name.is_empty()).map(String::from));
    let url = endpoint.url().replacen("https", "http", 1);
    Some(Proxy { url, excludes: excludes.into_iter().unique().collect() })
}
