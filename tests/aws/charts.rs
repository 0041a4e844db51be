//! Charts, expanded by the real helm.

use serde_json::{Value, json};

use crate::support::{Keelson, Moto, Repository, edited, greeter};
use crate::{Cluster, SMALL, addon_objects, one, with};

fn with_chart(chart: &Value, values: &str) -> String {
    with(SMALL, &format!("addons: [{{chart: {chart}, namespace: greetings, values: {{{values}}}}}]"))
}

fn published(repository: &Repository, version: &str) -> Value {
    json!({"repository": repository.url(), "name": "greeter", "version": version})
}

fn generated_key(moto: &Moto) -> Value {
    one(&addon_objects(moto, "greeter"), "Secret", "greeter")["stringData"]["generated"].clone()
}

#[test]
fn a_chart_is_expanded_once_for_each_chart_values_and_version() {
    let moto = Moto::start();
    let repository = Repository::start(&Keelson::on(&moto));
    repository.publish("1.0.0", "a");
    let first = with_chart(&published(&repository, "1.0.0"), "password: hunter2");
    let cluster = Cluster::create(&repository.keelson, "prod.example.test", &first);
    cluster.0.sh("check -f cluster.yaml").succeeds();
    cluster.0.sh("render -f cluster.yaml --out out").succeeds();
    assert_eq!(repository.requests(), 0, "create, check and render are offline");

    let preview = cluster.0.sh("update cluster").succeeds().prints("+ add-on greeter: 9 objects of greeter 1.0.0\n");
    assert!(!preview.stdout.contains("Greeting"), "{preview}");
    cluster.apply();
    let (objects, key, requests) = (addon_objects(&moto, "greeter"), generated_key(&moto), repository.requests());
    assert_eq!(one(&objects, "Greeting", "greeter")["kubernetes"], "v1.34.3");
    one(&objects, "Namespace", "greetings");
    for kind in ["Secret", "Greeting", "Deployment"] {
        assert_eq!(one(&objects, kind, "greeter")["metadata"]["namespace"], "greetings", "{kind}");
    }
    assert_eq!(one(&objects, "ClusterRole", "greeter-greets")["metadata"].get("namespace"), None);
    let jobs = objects.iter().filter(|object| object["kind"] == "Job").map(|job| &job["metadata"]["name"]);
    assert_eq!(jobs.collect::<Vec<_>>(), ["greeter-after", "greeter-before"]);

    // Neither helm nor the repository is needed for a change of something else.
    let without_helm = Cluster(cluster.0.env("PATH", "/nowhere"));
    without_helm.replace(&edited(&first, "maxSize: 2", "maxSize: 3")).apply();
    without_helm.roll();
    assert_eq!((generated_key(&moto), repository.requests()), (key.clone(), requests));

    cluster.replace(&with_chart(&published(&repository, "1.0.0"), "password: hunter3, greeting: hi"));
    let preview = cluster.0.sh("update cluster").succeeds().prints("-text: hello\n").prints("+text: hi\n");
    let preview = preview.prints("~ Secret greetings/greeter: its hidden values change\n");
    let shown = [preview, cluster.0.sh("update cluster -o json").succeeds(), cluster.apply()].map(|it| it.to_string());
    for text in shown.iter().chain(cluster.0.tree("out").values()) {
        assert!(!text.contains("hunter") && !text.contains("generated-"), "{text}");
    }
    assert_ne!(generated_key(&moto), key);
    let instances = cluster.0.sh("get instances -o json").succeeds().json();
    assert!(instances.as_array().unwrap().iter().all(|instance| instance["needsUpdate"] == false), "{instances}");

    without_helm.0.sh("rollback cluster --yes").succeeds();
    without_helm.apply();
    assert_eq!(generated_key(&moto), key);
    cluster.replace(SMALL).0.sh("update cluster").succeeds().prints("- add-on greeter: 9 objects of greeter 1.0.0\n");
}

#[test]
fn a_version_that_has_other_content_is_refused() {
    for scheme in ["https", "oci"] {
        let moto = Moto::start();
        let repository = Repository::start(&Keelson::on(&moto));
        let spec = |version: &str, values: &str| {
            let mut chart = published(&repository, version);
            if scheme == "oci" {
                chart["repository"] = format!("{}/charts", repository.url().replace("https", scheme)).into();
            }
            with_chart(&chart, values)
        };
        repository.publish("1.0.0", "a");
        let cluster = Cluster::create(&repository.keelson, "prod.example.test", &spec("1.0.0", ""));
        cluster.apply();
        let before = addon_objects(&moto, "greeter");

        repository.publish("1.0.0", "b");
        cluster.replace(&spec("1.0.0", "greeting: hi"));
        let refusal = cluster.0.sh("update cluster --yes").exits(1).says("the chart greeter 1.0.0 of the add-on");
        refusal.says("this version had the digest sha256:").says("fix: find out who changed it");
        cluster.replace(&spec("1.0.1", "")).0.sh("update cluster --yes").exits(1).says("`helm pull` failed");
        assert_eq!(addon_objects(&moto, "greeter"), before);

        repository.publish("1.0.1", "b");
        cluster.apply();
        assert_ne!(addon_objects(&moto, "greeter"), before);
    }
}

#[test]
fn a_stored_spec_needs_its_charts_folder_no_more() {
    let moto = Moto::start();
    let keelson = Keelson::on(&moto);
    assert!(keelson.program("cp").args(["-r", &greeter(), "chart"]).status().unwrap().success());
    let spec = with_chart(&json!({"path": "chart"}), "");
    let cluster = Cluster::create(&keelson, "prod.example.test", &spec);
    std::fs::rename(keelson.path("chart"), keelson.path("away")).unwrap();
    let refusal = cluster.0.env("PATH", "/nowhere").sh("update cluster").exits(1);
    refusal.says("helm is not on PATH").says("fix: install helm");
    cluster.apply();
    cluster.replace(&cluster.0.sh("get clusters --with-groups -o yaml").succeeds().stdout);
    cluster.0.sh("update cluster --exit-code").succeeds();

    std::fs::rename(keelson.path("away"), keelson.path("chart")).unwrap();
    keelson.write("chart/templates/broken.yaml", "{{ fail \"no greeting\" }}");
    cluster.replace(&spec).0.sh("update cluster").exits(1).says("fix: raise the `version` in its Chart.yaml");
    keelson.write("chart/Chart.yaml", edited(&keelson.read("chart/Chart.yaml"), "1.0.0", "1.0.1"));
    cluster.replace(&spec).0.sh("update cluster").exits(1).says("`helm template` failed").says("no greeting");
}

#[test]
fn a_chart_sees_the_definitions_of_those_before_it() {
    let (moto, chart) = (Moto::start(), json!({"path": greeter()}));
    let addons = json!([{"name": "first", "chart": chart}, {"name": "second", "chart": chart}]);
    Cluster::stored(&moto, &with(SMALL, &format!("addons: {addons}"))).apply();
    for (name, is_first) in [("first", true), ("second", false)] {
        let objects = addon_objects(&moto, name);
        assert_eq!(one(&objects, "Greeting", name)["followsAnother"], !is_first);
        assert_eq!(objects.iter().any(|object| object["kind"] == "CustomResourceDefinition"), is_first);
    }
}

#[test]
fn an_upgrade_expands_for_the_new_version_before_the_roll_needs_it() {
    let moto = Moto::start();
    let spec =
        edited(&with_chart(&json!({"path": greeter()}), ""), "- name: main", "- name: main\n      version: 3.6.6");
    let version = || one(&addon_objects(&moto, "greeter"), "Greeting", "greeter")["kubernetes"].clone();
    let cluster = Cluster::stored(&moto, &edited(&spec, "1.34.3", "1.33.4"));
    cluster.apply();
    cluster.replace(&spec).apply();
    assert_eq!(version(), "v1.33.4");
    Cluster(cluster.0.env("PATH", "/nowhere")).roll();
    assert_eq!(version(), "v1.34.3");
}
