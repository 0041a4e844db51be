//! Whatever dials this node reaches a listener: probes, kubeconfigs, the API server, and those told an address.

use std::net::{IpAddr, SocketAddr};

use itertools::Itertools;
use serde_json::Value;

use super::finding::{Finding, Setting};
use super::listeners::{Listener, Url, foreign, unreadable};
use super::rendered_node::{Program, RenderedNode};
use crate::objects::items;

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
const PROBE_FIX: &str = "take the probe's host, port and scheme out of the patch: they follow the flags by themselves";

struct Clients<'a> {
    node: IpAddr,
    listeners: &'a [Listener<'a>],
}

pub fn check(rendered: &RenderedNode, listeners: &[Listener], findings: &mut Vec<Finding>) {
    let clients = Clients { node: rendered.node.address, listeners };
    for program in &rendered.programs {
        findings.extend(PROBES.iter().filter_map(|probe| clients.probe(program, probe)));
        match program.name.as_str() {
            "etcd" => findings.extend(clients.etcd_member(program)),
            "kube-apiserver" => {
                findings.extend(clients.own_address(program, "advertise-address"));
                findings.extend(rendered.program("etcd").and_then(|_| clients.etcd_servers(program)));
            }
            "kubelet" => findings.extend(clients.own_address(program, "node-ip")),
            "kube-proxy" => findings.extend(clients.own_address(program, "bindAddress")),
            _ => {}
        }
    }
    // Without an API server here, a local address can only be the user's own proxy.
    if let Some(api) = rendered.program("kube-apiserver") {
        findings.extend(rendered.kubeconfigs.iter().filter_map(|(path, config)| clients.kubeconfig(api, path, config)));
    }
}

impl Clients<'_> {
    fn of<'b>(&'b self, program: &'b Program) -> impl Iterator<Item = &'b Listener<'b>> {
        self.listeners.iter().filter(move |listener| std::ptr::eq(listener.program, program))
    }

    fn is_local(&self, address: IpAddr) -> bool {
        address.is_loopback() || address.is_unspecified() || address == self.node
    }

    /// A DNS name is taken to lead to the node's address.
    fn reaches(&self, url: &Url, listener: &Listener) -> bool {
        listener.tls == url.tls
            && listener.answers(SocketAddr::new(url.address.unwrap_or(self.node), url.port), self.node)
    }

    fn probe(&self, program: &Program, name: &str) -> Option<Finding> {
        let probe = &program.container[name];
        let (action, tls) = match (probe.get("httpGet"), probe.get("tcpSocket").or(probe.get("grpc"))) {
            (Some(action), _) => (action, Some(action["scheme"] == "HTTPS")),
            (None, action) => (action?, None),
        };
        let fault = |cause: String, fix: &str| {
            let suspects = self.of(program).flat_map(|listener| listener.suspects.clone());
            let suspects = std::iter::once(program.setting(name)).chain(suspects);
            Some(Finding::new(suspects, format!("{}'s {name} {cause}", program.title()), fix))
        };
        let named = items(&program.container["ports"]).iter().find(|port| port["name"] == action["port"]);
        let port = named.map_or(&action["port"], |port| &port["containerPort"]);
        let address = match action["host"].as_str() {
            None | Some("") => Some(self.node),
            Some("localhost") => Some(IpAddr::from([127, 0, 0, 1])),
            Some(host) => host.parse().ok(),
        };
        let Some(destination) = address.zip(port.as_u64().and_then(|port| port.try_into().ok())).map(SocketAddr::from)
        else {
            return fault(format!("has host {} and port {port}, which lead to no listener", action["host"]), PROBE_FIX);
        };
        if self.is_local(destination.ip()) && is_sidecars(program, port) {
            return None;
        }
        let answers = |listener: &&Listener| {
            listener.answers(destination, self.node) && tls.is_none_or(|tls| tls == listener.tls)
        };
        match self.of(program).find(answers) {
            None => {
                let scheme = tls.map_or("", |tls| if tls { "https://" } else { "http://" });
                let urls = self.of(program).map(Listener::url).join(", ");
                fault(format!("dials {scheme}{destination}, but the program listens on {urls}"), PROBE_FIX)
            }
            Some(listener) if tls == Some(true) && wants_certificate(listener) => {
                let cause = format!("{}'s probes have no client certificate for {}", program.title(), listener.url());
                let suspects = [program.setting("listen-metrics-urls"), program.setting(name)];
                Some(Finding::new(
                    suspects,
                    cause,
                    "keep a plain URL, such as http://127.0.0.1:2381, in --listen-metrics-urls",
                ))
            }
            Some(_)
                if tls.is_some()
                    && program.name == "kube-apiserver"
                    && program.flag("anonymous-auth") == Some("false") =>
            {
                let cause = format!("{} rejects its probes", program.describe("anonymous-auth"));
                Some(Finding::new([program.setting("anonymous-auth")], cause, "write it as --anonymous-auth=false"))
            }
            Some(_) => None,
        }
    }

    /// A setting that tells others where the node is. Of a dual-stack pair, keelson knows one address.
    fn own_address(&self, program: &Program, source: &str) -> Option<Finding> {
        let text = program.value(source)?;
        let Ok(addresses) = text.split(',').map(str::parse).collect::<Result<Vec<IpAddr>, _>>() else {
            return Some(unreadable(program, source, &text, "an IP address"));
        };
        let is_own = |address: &IpAddr| address.is_unspecified() || *address == self.node;
        let is_harmless = program.name == "kube-proxy" && addresses[0].is_loopback();
        (!addresses.iter().any(is_own) && !is_harmless).then(|| foreign(program, source, addresses[0]))
    }

    fn etcd_member(&self, etcd: &Program) -> Vec<Finding> {
        let pairs =
            [("advertise-client-urls", "listen-client-urls"), ("initial-advertise-peer-urls", "listen-peer-urls")];
        let advertised = pairs.into_iter().flat_map(|(flag, source)| {
            etcd.flag(flag)
                .into_iter()
                .flat_map(|urls| urls.split(','))
                .filter_map(move |url| self.advertised(etcd, flag, source, url))
        });
        let mut findings: Vec<Finding> = advertised.collect();
        if findings.is_empty() {
            findings.extend(membership(etcd));
        }
        findings
    }

    fn advertised(&self, etcd: &Program, flag: &str, source: &str, text: &str) -> Option<Finding> {
        let Some(url) = Url::parse(text) else { return Some(unreadable(etcd, flag, text, "a URL with a port")) };
        if let Some(address) = url.address.filter(|address| !self.is_local(*address)) {
            return Some(foreign(etcd, flag, address));
        }
        (!self.of(etcd).any(|listener| listener.source == source && self.reaches(&url, listener))).then(|| {
            let cause = format!("{} is {text}, which no URL of --{source} serves", etcd.describe(flag));
            let fix = format!("add a URL on $NODE_IP_ADDRESS to --{source}, with the advertised scheme and port");
            Finding::new([etcd.setting(flag), etcd.setting(source)], cause, &fix)
        })
    }

    fn etcd_servers(&self, api: &Program) -> Option<Finding> {
        let members = || self.listeners.iter().filter(|listener| listener.source == "listen-client-urls");
        let flags = api.flags.iter().filter(|(flag, _)| matches!(&**flag, "etcd-servers" | "etcd-servers-overrides"));
        let mut urls = flags.flat_map(|(flag, urls)| urls.split([',', ';', '#']).map(move |url| (flag, url)));
        let (flag, text) = urls.find(|(_, text)| {
            let local = Url::parse(text).filter(|url| url.address.is_some_and(|address| self.is_local(address)));
            local.is_some_and(|url| !members().any(|listener| self.reaches(&url, listener)))
        })?;
        let cause = format!(
            "{} dials {text}, but etcd listens on {}",
            api.describe(flag),
            members().map(Listener::url).join(", ")
        );
        Some(Finding::new(
            [api.setting(flag)],
            cause,
            "remove the flag: it follows etcd's --listen-client-urls by itself",
        ))
    }

    fn kubeconfig(&self, api: &Program, path: &str, config: &Value) -> Option<Finding> {
        let server = config["clusters"][0]["cluster"]["server"].as_str()?;
        let url = Url::parse(server).filter(|url| url.address.is_some_and(|address| self.is_local(address)))?;
        (!self.of(api).any(|listener| self.reaches(&url, listener))).then(|| {
            let cause = format!(
                "{path} dials {server}, but the API server listens on {}",
                self.of(api).map(Listener::url).join(", ")
            );
            let suspects: Vec<Setting> = self.of(api).flat_map(|listener| listener.suspects.clone()).collect();
            Finding::new(
                suspects,
                cause,
                "give the API server's address and port as --bind-address=… and --secure-port=…",
            )
        })
    }
}

/// etcd does not start unless the initial cluster lists it as it describes itself.
fn membership(etcd: &Program) -> Option<Finding> {
    let (name, cluster) = (etcd.flag("name").unwrap_or("default"), etcd.flag("initial-cluster")?);
    let listed = cluster.split(',').filter_map(|member| member.strip_prefix(name)?.strip_prefix('=')).sorted();
    let own = etcd.flag("initial-advertise-peer-urls")?;
    (!listed.eq(own.split(',').sorted())).then(|| {
        let cause = format!("{} does not list this member, {name}={own}", etcd.describe("initial-cluster"));
        let suspects = ["initial-cluster", "name", "initial-advertise-peer-urls"].map(|flag| etcd.setting(flag));
        Finding::new(suspects, cause, "leave --name, --initial-cluster and --initial-advertise-peer-urls to keelson")
    })
}

fn wants_certificate(listener: &Listener) -> bool {
    let etcd = listener.program;
    etcd.name == "etcd" && (etcd.flag("client-cert-auth") == Some("true") || etcd.flag("trusted-ca-file").is_some())
}

fn is_sidecars(program: &Program, port: &Value) -> bool {
    let spec = &program.document["spec"];
    let containers = items(&spec["containers"]).iter().chain(items(&spec["initContainers"]));
    let sidecars = containers.filter(|container| container["name"] != *program.name);
    sidecars.flat_map(|container| items(&container["ports"])).any(|declared| declared["containerPort"] == *port)
}
