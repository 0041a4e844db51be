//! The add-ons that a field switches on, as far as `render` shows them. `scripts/test charts` expands their charts.

use serde_json::{Value, json};

use crate::support::{Keelson, assert_golden, project};
use crate::{Rendered, addon, spec};

impl Rendered {
    fn charts(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(|shown| shown.get("chart").is_some())
    }

    fn chart(&self, name: &str) -> &Value {
        self.charts().find(|shown| shown["chart"]["name"] == name).unwrap_or_else(|| panic!("no chart {name}"))
    }
}

fn refusal(lines: &str) -> crate::support::Output {
    let keelson = Keelson::new();
    keelson.write("cluster.yaml", spec("small.yaml", lines));
    keelson.sh("check -f cluster.yaml").exits(1)
}

#[test]
fn each_sample_gives_these_charts_and_values() {
    let samples = std::fs::read_to_string(project("testdata/spec/addon-samples.yaml")).unwrap();
    let mut shown = String::new();
    for (name, fields) in serde_yaml::from_str::<Value>(&samples).unwrap().as_object().unwrap() {
        let lines: Vec<_> = fields.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}")).collect();
        for chart in Rendered::of(&spec("small.yaml", &lines.join("\n"))).charts() {
            shown += &format!("--- # {name}\n{}", serde_yaml::to_string(chart).unwrap());
        }
    }
    assert_golden("testdata/spec/addon-values.yaml", &shown);
}

#[test]
fn a_pod_network_is_installed_unless_the_spec_brings_it() {
    let workload = |name: &str, image: &str| {
        let pod = json!({"spec": {"containers": [{"name": "main", "image": image}]}});
        json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name}, "spec": {"template": pod}})
    };
    let fork = json!({"name": "net", "chart": {"repository": "https://r.test", "name": "cilium", "version": "1.0.0"}});
    for (settings, own, is_installed) in [
        ("{}", json!([]), true),
        ("{}", json!([addon("logs", &workload("logs", "r.test/logs:1").to_string())]), true),
        ("{}", json!([addon("net", &workload("cilium", "r.test/agent:1").to_string())]), false),
        ("{}", json!([addon("net", &workload("agent", "r.test/cilium/cilium:v1@sha256:0").to_string())]), false),
        ("{}", json!([fork]), false),
        ("{managed: false}", json!([]), false),
    ] {
        let rendered = Rendered::of(&spec("small.yaml", &format!("networking: {{cilium: {settings}}}\naddons: {own}")));
        let installs = rendered.charts().any(|shown| shown["chart"]["repository"] == "https://helm.cilium.io");
        assert_eq!(installs, is_installed, "{settings} {own}");
    }
    refusal(&format!("networking: {{cilium: {{managed: true}}}}\naddons: [{fork}]")).says("`net` brings the plugin");
}

#[test]
fn cilium_takes_the_place_of_kube_proxy() {
    for lines in
        ["networking: {cilium: {enableNodePort: true}}", "networking: {cilium: {}}\nkubeProxy: {enabled: false}"]
    {
        let rendered = Rendered::of(&spec("small.yaml", lines));
        assert_eq!(rendered.chart("cilium")["values"]["kubeProxyReplacement"], true);
        assert!(rendered.0.iter().all(|object| object["metadata"]["name"] != "kube-proxy"), "{lines}");
    }
    refusal("networking: {calico: {}}\nkubeProxy: {enabled: false}").says("nothing would serve Services");
}

#[test]
fn an_entry_of_a_built_ins_name_amends_it() {
    let entry =
        "{name: metrics-server, namespace: watch, chart: {version: 3.0.0}, values: {replicas: 5, token: hunter2}}";
    let rendered = Rendered::of(&spec("small.yaml", &format!("metricsServer: {{enabled: true}}\naddons: [{entry}]")));
    let shown = rendered.chart("metrics-server");
    assert_eq!(rendered.charts().count(), 1);
    assert_eq!((&shown["chart"]["version"], &shown["namespace"]), (&json!("3.0.0"), &json!("watch")));
    assert_eq!(shown["values"]["replicas"], 5);
    assert_eq!(shown["values"]["podDisruptionBudget"]["enabled"], true);
    assert!(!["hunter2", "insecure"].iter().any(|word| shown.to_string().contains(word)), "{shown}");
    refusal("addons: [{name: metrics-server, values: {a: 1}}]")
        .says("install the built-in add-on with `metricsServer`");
    refusal("podIdentityWebhook: {enabled: true}").says("`podIdentityWebhook` needs `certManager`");
}
