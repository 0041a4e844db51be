//! Probes, and keeping them aimed at the program's listener.

use k8s_openapi::api::core::v1::{HTTPGetAction, Probe};
use serde_json::Value;

use super::static_pod::{StaticPod, main_container, main_index};
use crate::model::Patch;
use crate::render::listener::Listener;
use crate::render::patch;

pub const PORT_NAME: &str = "probe-port";
const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
const AIM: [&str; 3] = ["host", "port", "scheme"];

/// The paths that the probes ask for.
pub struct Health {
    pub liveness: &'static str,
    pub readiness: Option<&'static str>,
    pub startup: &'static str,
}

impl Health {
    /// kubeadm's timings, so that a patch that changes one of the numbers means the same here.
    pub(super) fn probes(&self) -> [Option<Probe>; 3] {
        let probe = |path: &str, initial_delay_seconds, period, failures| Probe {
            http_get: Some(HTTPGetAction { path: Some(path.into()), ..Default::default() }),
            initial_delay_seconds,
            period_seconds: Some(period),
            timeout_seconds: Some(15),
            failure_threshold: Some(failures),
            ..Default::default()
        };
        [
            Some(probe(self.liveness, Some(10), 10, 8)),
            self.readiness.map(|path| probe(path, None, 1, 3)),
            Some(probe(self.startup, Some(10), 10, 24)),
        ]
    }
}

impl StaticPod {
    pub(super) fn aim_probes(&mut self, listener: Listener) {
        let aim: [Value; 3] = [
            listener.host.to_string().into(),
            listener.port.into(),
            if listener.tls { "HTTPS" } else { "HTTP" }.into(),
        ];
        let pinned = self.pinned.clone();
        let container = self.container_mut();
        for probe in PROBES {
            let Some(action) = container.pointer_mut(&format!("/{probe}/httpGet")) else { continue };
            let is_pinned = |field: &str| pinned.contains(&pointer(probe, field));
            // A probe that a patch sent to another port, such as a sidecar's, takes nothing from this listener.
            let elsewhere = is_pinned("port") && action["port"] != aim[1] && action["port"] != PORT_NAME;
            for (field, value) in AIM.into_iter().zip(&aim) {
                if action.get(field).map_or(!elsewhere, |_| !is_pinned(field)) {
                    action[field] = value.clone();
                }
            }
        }
        if let Some(Value::Array(ports)) = container.get_mut("ports") {
            for port in ports.iter_mut().filter(|port| port["name"] == PORT_NAME) {
                port["containerPort"] = listener.port.into();
                if let Some(host_port) = port.get_mut("hostPort") {
                    *host_port = listener.port.into();
                }
            }
        }
    }

    /// Notes the probe fields that the patch sets. To see those that it sets to the value they had, it is also
    /// tried on a copy in which they hold a mark.
    pub(super) fn pin_probe_fields(&mut self, patch: &Patch, patched: &Value) {
        let mark = Value::from("\0");
        let fields = || PROBES.into_iter().flat_map(|probe| AIM.map(|field| (probe, pointer(probe, field))));
        let mut marked = self.pod.clone();
        let index = main_index(&marked, self.program).unwrap_or_default();
        for (_, field) in fields() {
            if let Some(value) = marked["spec"]["containers"][index].pointer_mut(&field) {
                *value = mark.clone();
            }
        }
        // A `test` operation may fail on the mark; then only changed values tell.
        let marked = patch::change(patch, &mut marked).is_ok().then_some(marked);
        for (probe, field) in fields() {
            let read = |pod: &Value| main_container(pod, self.program).pointer(&field).cloned();
            let is_set = match &marked {
                Some(marked) => read(marked).is_some_and(|value| value != mark),
                None => read(patched).is_some() && read(patched) != read(&self.pod),
            };
            if read(patched).is_none() {
                self.pinned.remove(&field);
            } else if is_set {
                self.pinned.insert(field);
                self.origins.insert(probe.into(), patch::origin_of(patch, probe));
            }
        }
    }
}

fn pointer(probe: &str, field: &str) -> String {
    format!("/{probe}/httpGet/{field}")
}
