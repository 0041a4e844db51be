use crate::layout::pki;
use crate::model::Cluster;
use crate::render::flags::Flags;
use crate::render::listener::metrics_host;

/// The flags with which the controller-manager and the scheduler reach the API and serve their metrics.
pub fn client_flags(cluster: &Cluster, kubeconfig: &str, serving: pki::Pair) -> Flags {
    Flags::new([
        ("authentication-kubeconfig", kubeconfig),
        ("authorization-kubeconfig", kubeconfig),
        ("bind-address", &metrics_host(cluster).to_string()),
        ("kubeconfig", kubeconfig),
        ("leader-elect", "true"),
        ("tls-cert-file", serving.cert),
        ("tls-private-key-file", serving.key),
    ])
}
