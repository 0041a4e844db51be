//! The add-ons that `render` shows. The lab's scenarios apply and run them.

#[path = "../support/mod.rs"]
mod support;

mod built_in;
mod hosts;

use serde::Deserialize;
use serde_json::{Value, json};
use support::{Keelson, case_text, edited};

/// A case with more lines in its Cluster's spec.
fn spec(case: &str, lines: &str) -> String {
    let version = "  kubernetesVersion: 1.34.3\n";
    edited(&case_text(case), version, &format!("{version}  {}\n", lines.replace('\n', "\n  ")))
}

fn addon(name: &str, manifest: &str) -> Value {
    json!({"name": name, "manifest": format!("{manifest}\n")})
}

struct Rendered(Vec<Value>);

impl Rendered {
    fn of(spec: &str) -> Self {
        let keelson = Keelson::new();
        keelson.write("cluster.yaml", spec);
        keelson.sh("render -f cluster.yaml --out out").succeeds();
        let mut objects = Vec::new();
        for (path, text) in keelson.tree("out") {
            if ["cp-1", "master-a"].iter().any(|node| path.contains(&format!("{node}/etc/keelson/addons/"))) {
                let documents = serde_yaml::Deserializer::from_str(&text);
                objects.extend(documents.map(|document| Value::deserialize(document).unwrap()));
            }
        }
        Self(objects)
    }

    fn one(&self, kind: &str, name: &str) -> &Value {
        let found: Vec<_> =
            self.0.iter().filter(|each| each["kind"] == kind && each["metadata"]["name"] == name).collect();
        assert_eq!(found.len(), 1, "{kind} {name}");
        found[0]
    }

    fn pod(&self, kind: &str, name: &str) -> &Value {
        &self.one(kind, name)["spec"]["template"]["spec"]
    }

    fn pods(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter_map(|object| object.pointer("/spec/template/spec"))
    }
}

#[test]
fn behind_gateways_each_pod_is_on_workers_or_needs_no_pod_network() {
    let rendered = Rendered::of(&spec("four-roles.yaml", "podNetworkAccess: Gateway"));
    let (on_workers, on_masters): (Vec<_>, Vec<_>) =
        rendered.pods().partition(|pod| pod["nodeSelector"].get("node-role.kubernetes.io/node").is_some());
    assert_eq!((on_workers.len(), on_masters.len()), (3, 2));
    let api = json!({"name": "KUBERNETES_SERVICE_HOST", "value": "api.prod.example.test.keelson.internal"});
    for pod in on_masters {
        assert_eq!(pod["nodeSelector"], json!({"node-role.kubernetes.io/control-plane": ""}));
        assert_eq!((&pod["hostNetwork"], &pod["dnsPolicy"]), (&json!(true), &json!("Default")));
        assert!(
            pod["containers"].as_array().unwrap().iter().all(|each| each["env"].as_array().unwrap().contains(&api))
        );
    }
}

#[test]
fn every_image_comes_from_the_mirror() {
    let rendered = Rendered::of(&spec("four-roles.yaml", "assets: {containerRegistry: mirror.example.test}"));
    let containers: Vec<_> = rendered.pods().flat_map(|pod| pod["containers"].as_array().unwrap()).collect();
    assert_eq!(containers.len(), 9);
    for container in containers {
        assert!(container["image"].as_str().unwrap().starts_with("mirror.example.test/"), "{container}");
    }
}

#[test]
fn coredns_keeps_to_workers_and_spreads_where_it_can() {
    let spread = |pod: &Value| pod["topologySpreadConstraints"][0]["whenUnsatisfiable"].clone();
    let three_workers = Rendered::of(&case_text("four-roles.yaml"));
    assert_eq!(spread(three_workers.pod("Deployment", "coredns")), "DoNotSchedule");
    assert_eq!(three_workers.pod("Deployment", "coredns")["tolerations"], json!([]));

    let one_worker = case_text("bare-metal.yaml");
    assert_eq!(spread(Rendered::of(&one_worker).pod("Deployment", "coredns")), "ScheduleAnyway");

    let all_tainted =
        Rendered::of(&edited(&one_worker, "  role: Node\n", "  role: Node\n  taints: [\"gpu:NoSchedule\"]\n"));
    let tolerations = all_tainted.pod("Deployment", "coredns")["tolerations"].as_array().unwrap();
    assert!(tolerations.contains(&json!({"key": "gpu", "operator": "Exists"})), "{tolerations:?}");
}

#[test]
fn a_patch_changes_the_coredns_deployment() {
    let rendered =
        Rendered::of(&spec("bare-metal.yaml", "patches: [{target: corednsdeployment, patch: {spec: {replicas: 5}}}]"));
    assert_eq!(rendered.one("Deployment", "coredns")["spec"]["replicas"], 5);
}

#[test]
fn the_kube_proxy_probe_follows_its_health_address() {
    for (address, probe) in [
        ("127.0.0.1:1256", json!({"path": "/livez", "host": "127.0.0.1", "port": 1256})),
        ("[::1]:1256", json!({"path": "/livez", "host": "::1", "port": 1256})),
        ("::1", json!({"path": "/livez", "host": "::1", "port": 10256})),
        ("$NODE_IP_ADDRESS:1256", json!({"path": "/livez", "port": 1256})),
    ] {
        for (list, key) in [("config", "healthzBindAddress"), ("extraArgs", "healthz-bind-address")] {
            let settings = format!("kubeProxy: {{{list}: {{{key}: '{address}'}}}}");
            let rendered = Rendered::of(&spec("bare-metal.yaml", &settings));
            let container = &rendered.pod("DaemonSet", "kube-proxy")["containers"][0];
            assert_eq!(container["readinessProbe"]["httpGet"], probe, "{settings}");
        }
    }
}

#[test]
fn a_users_object_replaces_the_built_in_one_and_its_text_stays_text() {
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system}, \
                    data: {Corefile: '{{ domain }} $NODE_IP_ADDRESS', flag: 'on'}}";
    let rendered = Rendered::of(&spec("bare-metal.yaml", &format!("addons: [{}]", addon("dns", manifest))));
    let config_map = rendered.one("ConfigMap", "coredns");
    assert_eq!(config_map["data"], json!({"Corefile": "{{ domain }} $NODE_IP_ADDRESS", "flag": "on"}));
    assert_eq!(config_map["metadata"]["labels"], json!({"keelson.io/addon": "dns"}));
}

#[test]
fn no_secret_is_shown() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {copy: hunter2}}, \
                  data: {a: hunter2=}, stringData: {b: hunter2}}";
    for manifest in [secret.to_owned(), format!("{{apiVersion: v1, kind: List, items: [{secret}]}}")] {
        let rendered = Rendered::of(&spec("bare-metal.yaml", &format!("addons: [{}]", addon("keys", &manifest))));
        assert_eq!(rendered.one("Secret", "s")["stringData"], json!({"b": "(hidden)"}));
        assert!(!json!(rendered.0).to_string().contains("hunter2"));
    }
}

#[test]
fn two_add_ons_cannot_have_the_same_object() {
    let first = addon("first", "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}");
    let second = addon("second", "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared, namespace: default}}");
    let keelson = Keelson::new();
    keelson.write("cluster.yaml", spec("bare-metal.yaml", &format!("addons:\n- {first}\n- {second}")));
    let refusal = keelson.sh("check -f cluster.yaml").exits(1);
    refusal.says("cluster.yaml:11: add-on `second` has the ConfigMap `shared`, which `first` already has");
}
