use crate::support::project;
use crate::with_spec;

/// A page's YAML blocks are whole specs, or lines for the `spec` of the Cluster in the first block of `spec.md`.
/// One for another kind of document says so in its first line.
#[test]
fn the_examples_in_the_manual_are_valid() {
    let blocks = |page: &str| -> Vec<String> {
        let text = std::fs::read_to_string(project(page)).unwrap();
        text.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
    };
    let pages = ["spec", "migrating", "addons", "service-accounts", "company-networks"];
    let mut examples: Vec<_> = pages.iter().flat_map(|page| blocks(&format!("docs/{page}.md"))).collect();
    examples.retain(|example| !example.starts_with("# In "));
    assert!(examples.len() > 1);
    for example in &examples {
        let spec = match example.strip_prefix("spec:\n") {
            Some(lines) => examples[0].replacen("spec:\n", &format!("spec:\n{lines}"), 1),
            None => example.clone(),
        };
        let keelson = with_spec(spec);
        keelson.write("addons/quotas.yaml", "{apiVersion: v1, kind: ResourceQuota, metadata: {name: all}}");
        keelson.sh("check -f c.yaml").succeeds();
    }
}
