//! Reads `testdata/spec/field-samples.yaml`, and makes the spec in which a field is tried.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::schema::formats::Format;
use crate::yaml;

pub const FILE: &str = "testdata/spec/field-samples.yaml";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Samples {
    bases: BTreeMap<String, Value>,
    texts: Vec<String>,
    values: BTreeMap<String, Vec<Value>>,
    preconditions: BTreeMap<String, BTreeMap<String, Value>>,
    changes_nothing: Vec<String>,
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let text = std::fs::read_to_string(format!("{}/{FILE}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    serde_json::from_value(yaml::documents(FILE, &text).unwrap()[0].to_json()).unwrap()
});

/// A field that holds values and no further honoured fields.
#[derive(Clone, Default)]
pub struct Leaf {
    /// The spec to set it in: a `cloudProvider`, or `kubeadm`.
    pub base: &'static str,
    /// The base, the document's kind and the fields on the way: `aws.Cluster.spec.subnets.cidr`.
    pub name: String,
    /// Where a value goes: `/Cluster/spec/subnets/0/cidr`.
    pub pointer: String,
    /// The mapping that has the field: `/Cluster/spec/subnets/0`.
    pub parent: String,
    pub is_only_on_aws: bool,
    pub values: Vec<Value>,
    /// A value for each required field of the mappings on the way, by pointer.
    pub required: Vec<(String, Value)>,
}

pub fn covers(row: &str, field: &str) -> bool {
    format!(".{field}.").contains(&format!(".{row}."))
}

pub fn rows() -> impl Iterator<Item = &'static String> {
    SAMPLES.values.keys().chain(SAMPLES.preconditions.keys()).chain(&SAMPLES.changes_nothing)
}

pub fn changes_nothing(field: &str) -> bool {
    SAMPLES.changes_nothing.iter().any(|row| covers(row, field))
}

pub fn texts(format: &Format) -> impl Iterator<Item = &'static str> {
    SAMPLES.texts.iter().map(String::as_str).filter(|text| (format.accepts)(text))
}

pub fn values(field: &str) -> Option<Vec<Value>> {
    let rows = SAMPLES.values.iter().filter(|(row, _)| covers(row, field));
    rows.max_by_key(|(row, _)| row.len()).map(|(_, values)| values.clone())
}

/// The documents to set the field in.
pub fn baseline(leaf: &Leaf) -> Value {
    let mut documents = SAMPLES.bases[leaf.base].clone();
    for (_, settings) in SAMPLES.preconditions.iter().filter(|(row, _)| covers(row, &leaf.name)) {
        for (key, value) in settings {
            let pointer = if key.starts_with('/') { key.clone() } else { format!("{}/{key}", leaf.parent) };
            *slot(&mut documents, &pointer) = value.clone();
        }
    }
    // Without its mapping in the baseline, a field would get the credit for what an empty `mixedInstancesPolicy` does.
    for (pointer, value) in leaf.required.iter().chain([&(leaf.parent.clone(), json!({}))]) {
        if documents.pointer(pointer).is_none() {
            *slot(&mut documents, pointer) = value.clone();
        }
    }
    let api_version = if leaf.base == "kubeadm" { "kubeadm.k8s.io/v1beta4" } else { "keelson/v1" };
    for (kind, document) in documents.as_object_mut().unwrap() {
        document["apiVersion"] = api_version.into();
        document.as_object_mut().unwrap().entry("kind").or_insert(kind.as_str().into());
    }
    documents
}

/// The place at `pointer`, made if need be. The step `0` is a list's first item.
pub fn slot<'a>(documents: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(documents, |value, step| match step {
        "0" if value.is_null() => {
            *value = json!([null]);
            &mut value[0]
        }
        "0" => &mut value[0],
        key => &mut value[key],
    })
}
