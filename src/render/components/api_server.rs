use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use serde_json::json;

use super::anonymous;
use super::etcd::Storage;
use crate::diagnostics::Diagnostics;
use crate::layout::{self, pki, subjects};
use crate::model::{Component, Etcd, PatchTarget, PodNetworkAccess, Role};
use crate::placeholder::NODE_ADDRESS;
use crate::render::context::Context;
use crate::render::document::Document;
use crate::render::flags::Flags;
use crate::render::listener::{Host, Listener};
use crate::render::pod::{Blueprint, Health, Mount, Program, StaticPod};
use crate::render::versions::kubernetes_image;

const NAME: &str = "kube-apiserver";
const ISSUER: &str = "service-account-issuer";
const EGRESS_CONFIG: &str = "/etc/kubernetes/egress-selector.yaml";
/// After its delay, a stopping server gives requests in flight the request timeout, 60 s, and then needs a moment.
const TIME_TO_FINISH: Duration = Duration::from_secs(65);

struct ApiServer<'a> {
    context: &'a Context<'a>,
    storage: &'a Storage,
}

/// The pod and its configuration files, where local clients reach it, and its issuers.
pub fn render(context: &Context, storage: &Storage, found: &mut Diagnostics) -> (Vec<Document>, Listener, Vec<String>) {
    let program = ApiServer { context, storage };
    let mut pod = StaticPod::render(&program, context, found);
    let listener = program.health_listener(&pod).unwrap_or(Listener::https(Host::Node, layout::API_PORT));
    review(&pod, listener, found);
    let mut documents = Vec::from_iter(anonymous::keep_health_paths_open(context, &mut pod, found));
    if pod.flag("egress-selector-config-file").as_deref() == Some(EGRESS_CONFIG) {
        documents.push(egress_selector());
    }
    if let Etcd::External(_) = context.cluster.etcd {
        for (flag, path) in program.etcd_files() {
            pod.mount(&Mount::file(flag, path));
        }
    }
    let issuers = pod.flags().into_iter().filter(|(name, _)| name == ISSUER).map(|(_, issuer)| issuer).collect();
    documents.push(pod.into_document(None));
    (documents, listener.dialled(), issuers)
}

impl ApiServer<'_> {
    fn uses_gateway(&self) -> bool {
        self.context.cluster.network.pod_access == PodNetworkAccess::Gateway
    }

    fn etcd_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let paths = match &self.context.cluster.etcd {
            Etcd::Local(_) => [pki::ETCD_CA_CERT, pki::API_ETCD_CLIENT.cert, pki::API_ETCD_CLIENT.key].map(Some),
            Etcd::External(etcd) => [&etcd.ca_file, &etcd.cert_file, &etcd.key_file].map(Option::as_deref),
        };
        ["etcd-cafile", "etcd-certfile", "etcd-keyfile"]
            .into_iter()
            .zip(paths)
            .filter_map(|(flag, path)| Some((flag, path?)))
    }

    fn flags(&self) -> Flags {
        let cluster = self.context.cluster;
        let mut flags = Flags::new([
            ("advertise-address", NODE_ADDRESS),
            ("allow-privileged", "true"),
            ("authorization-mode", "Node,RBAC"),
            ("client-ca-file", pki::CA.cert),
            ("enable-admission-plugins", "NodeRestriction"),
            ("endpoint-reconciler-type", "lease"),
            ("etcd-servers", &self.storage.main.join(",")),
            ("kubelet-certificate-authority", pki::CA.cert),
            ("kubelet-client-certificate", pki::API_KUBELET_CLIENT.cert),
            ("kubelet-client-key", pki::API_KUBELET_CLIENT.key),
            ("kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname"),
            ("proxy-client-cert-file", pki::FRONT_PROXY_CLIENT.cert),
            ("proxy-client-key-file", pki::FRONT_PROXY_CLIENT.key),
            ("requestheader-allowed-names", subjects::FRONT_PROXY_CLIENT),
            ("requestheader-client-ca-file", pki::FRONT_PROXY_CA_CERT),
            ("requestheader-extra-headers-prefix", "X-Remote-Extra-"),
            ("requestheader-group-headers", "X-Remote-Group"),
            ("requestheader-username-headers", "X-Remote-User"),
            ("secure-port", &layout::API_PORT.to_string()),
            (ISSUER, &format!("https://kubernetes.default.svc.{}", cluster.network.dns_domain)),
            ("service-account-key-file", pki::SERVICE_ACCOUNT_PUBLIC_KEY),
            ("service-account-signing-key-file", pki::SERVICE_ACCOUNT_KEY),
            ("service-cluster-ip-range", &cluster.network.services.iter().join(",")),
            ("shutdown-delay-duration", &format!("{}s", layout::API_SHUTDOWN_DELAY.as_secs())),
            // Without this, open watches hold a stopping server for the whole request timeout.
            ("shutdown-watch-termination-grace-period", "5s"),
            ("tls-cert-file", pki::API_SERVER.cert),
            ("tls-private-key-file", pki::API_SERVER.key),
        ]);
        self.etcd_files().for_each(|(flag, path)| flags.set(flag, path));
        if !self.storage.events.is_empty() {
            flags.set("etcd-servers-overrides", format!("/events#{}", self.storage.events.join(";")));
        }
        if let Some(discovery) = cluster.aws().and_then(|aws| aws.discovery.as_ref()) {
            flags.set(ISSUER, &discovery.url);
        }
        if cluster.encrypt_secrets {
            flags.set("encryption-provider-config", pki::ENCRYPTION_CONFIG);
        }
        if self.context.group.role == Role::ApiServer {
            flags.set("goaway-chance", "0.001");
        }
        // Without kube-proxy on this node, Service addresses lead nowhere, so the server dials endpoints itself.
        if !self.context.runs_kube_proxy() {
            flags.set("enable-aggregator-routing", true);
        }
        if self.uses_gateway() {
            flags.set("egress-selector-config-file", EGRESS_CONFIG);
        }
        flags
    }
}

impl Program for ApiServer<'_> {
    fn blueprint(&self) -> Blueprint {
        let cluster = self.context.cluster;
        let mut mounts: Vec<_> =
            Mount::system_certificates().chain([Mount::directory("k8s-certs", pki::DIR)]).collect();
        if self.uses_gateway() {
            // The folder, since the socket is made anew whenever the agent starts.
            let folder = Path::new(layout::EGRESS_SOCKET).parent().and_then(Path::to_str).unwrap_or_default();
            mounts.extend([Mount::file("egress-selector", EGRESS_CONFIG), Mount::directory("egress-socket", folder)]);
        }
        Blueprint {
            name: NAME,
            program: NAME,
            image: kubernetes_image(cluster, NAME),
            flags: self.flags(),
            consumed_field: None,
            mounts,
            requests: &[("cpu", "250m")],
            health: Health { liveness: "/livez", readiness: Some("/readyz"), startup: "/livez" },
            grace_period: Some(layout::API_SHUTDOWN_DELAY + TIME_TO_FINISH),
        }
    }

    fn settings(&self) -> &Component {
        &self.context.cluster.api_server
    }

    fn patch_target(&self) -> Option<PatchTarget> {
        Some(PatchTarget::ApiServer)
    }

    fn health_listener(&self, pod: &StaticPod) -> Option<Listener> {
        pod.secure_listener(layout::API_PORT)
    }

    fn derive_flags(&self, pod: &mut StaticPod) {
        let cluster = self.context.cluster;
        // The first signs. Without any, the server does not start, which the checker says.
        if let Some((_, signer)) = pod.flags().into_iter().find(|(name, _)| name == ISSUER) {
            cluster.additional_issuers.iter().for_each(|issuer| pod.repeat_flag(ISSUER, issuer));
            if cluster.aws().is_some_and(|aws| aws.discovery.is_some()) {
                pod.derive(
                    "service-account-jwks-uri",
                    &format!("{}/{}", signer.trim_end_matches('/'), layout::discovery::KEYS),
                );
            }
        }
        // The server refuses to start with both.
        if pod.flag("authorization-config").is_some() && !pod.is_users("authorization-mode") {
            pod.remove_flag("authorization-mode");
        }
    }
}

fn egress_selector() -> Document {
    let connection = json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": layout::EGRESS_SOCKET}}});
    let body = json!({
        "apiVersion": "apiserver.k8s.io/v1beta1",
        "kind": "EgressSelectorConfiguration",
        "egressSelections": [{"name": "cluster", "connection": connection}],
    });
    Document::new(EGRESS_CONFIG, body)
}

/// Refuses or warns of final flags that undo what the rest of keelson relies on.
fn review(pod: &StaticPod, listener: Listener, found: &mut Diagnostics) {
    let flag = "endpoint-reconciler-type";
    if let Some(kind) = pod.flag(flag).filter(|kind| kind != "lease") {
        let message = format!("with --{flag}={kind}, a dead API server stays in the kubernetes Service");
        found.error(&pod.origin_of(flag), message, "remove the flag: keelson always uses `lease`");
    }
    if pod.flag("apiserver-count").is_some() {
        let fix = "remove it: --endpoint-reconciler-type=lease, which keelson sets, needs no count";
        found.error(&pod.origin_of("apiserver-count"), "--apiserver-count is deprecated", fix);
    }
    if listener.host.is_loopback() {
        let message = format!("{NAME} binds {}, so no other machine and no pod can reach it", listener.host);
        found.warning(&pod.origin_of("bind-address"), message, "use bindToNodeAddress: true");
    }
    let flags = pod.flags();
    let lists = |flag: &str, item: &str| {
        flags.iter().any(|(name, list)| name == flag && list.split(',').any(|listed| listed == item))
    };
    let flag = "enable-admission-plugins";
    if !lists(flag, "NodeRestriction") {
        let message = format!("--{flag} lacks NodeRestriction, so a kubelet may change other nodes and their pods");
        found.warning(&pod.origin_of(flag), message, "list it too, or append to the flag instead of setting it");
    }
    let flag = "authorization-mode";
    if pod.flag("authorization-config").is_none() {
        if pod.flag(flag).is_none() || lists(flag, "AlwaysAllow") {
            let message = "kube-apiserver will let everyone whom it can identify do everything";
            found.warning(&pod.origin_of(flag), message, format!("leave --{flag} at Node,RBAC"));
        } else if let Some(mode) = ["Node", "RBAC"].into_iter().find(|mode| !lists(flag, mode)) {
            let message = format!("--{flag} lacks {mode}, through which kubelets and controllers get their rights");
            found.warning(&pod.origin_of(flag), message, "list it too, or append to the flag instead of setting it");
        }
    }
    if pod.flag("audit-log-path").is_some() && pod.flag("audit-policy-file").is_none() {
        found.warning(
            &pod.origin_of("audit-log-path"),
            "without a policy, the audit log stays empty",
            "set auditPolicyFile",
        );
    }
}
