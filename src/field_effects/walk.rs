//! The honoured fields of every document, each with its place and its sample values.

use itertools::Itertools;
use serde_json::{Value, json};

use super::samples::{self, Leaf};
use crate::schema::{Effect, Field, Shape, Tables, rows};
use crate::spec::fields;

pub fn honoured_fields() -> Vec<Leaf> {
    let documents = [
        ("aws", "Cluster", fields::cluster::DOCUMENT),
        ("aws", "InstanceGroup", fields::group::DOCUMENT),
        ("aws", "SSHCredential", fields::cluster::SSH_CREDENTIAL),
        ("none", "Cluster", fields::cluster::DOCUMENT),
        ("none", "InstanceGroup", fields::group::DOCUMENT),
        ("kubeadm", "ClusterConfiguration", fields::kubeadm::CLUSTER),
        ("kubeadm", "InitConfiguration", fields::kubeadm::INIT),
        ("kubeadm", "JoinConfiguration", fields::kubeadm::JOIN),
    ];
    let leaves = documents.into_iter().flat_map(|(base, kind, tables)| {
        let (name, pointer) = (format!("{base}.{kind}"), format!("/{kind}"));
        in_mapping(tables, Leaf { base, name, pointer, ..Leaf::default() })
    });
    // A field that can be written in several forms is tried in the first.
    leaves.unique_by(|leaf| leaf.name.clone()).collect()
}

/// A flag or a configuration key is rendered alike under both providers, so one is enough.
fn is_tried_in(field: &Field, at: &Leaf) -> bool {
    let is_alike = matches!(field.effect, Effect::Flag(_) | Effect::Config(_) | Effect::Value(_));
    field.provider.map_or(!is_alike || at.base == "none" || at.is_only_on_aws, |only| only == at.base)
}

fn is_honoured(field: &&Field) -> bool {
    match field.effect {
        Effect::Honoured => !["apiVersion", "kind"].contains(&field.name),
        Effect::Flag(_) | Effect::Config(_) | Effect::Value(_) | Effect::Becomes(_) => true,
        // Any other such field only confirms what keelson always does.
        Effect::Only(_) => field.required,
        Effect::Renamed(_) | Effect::None | Effect::Unsupported => false,
    }
}

fn in_mapping(tables: Tables, mut at: Leaf) -> Vec<Leaf> {
    let mapping = at.clone();
    let honoured = || rows(tables).filter(is_honoured).filter(|field| is_tried_in(field, &mapping));
    for field in honoured().filter(|field| field.required) {
        let first = in_field(field, &at).into_iter().next();
        at.required.extend(first.and_then(|leaf| Some((leaf.pointer, leaf.values.into_iter().next()?))));
    }
    honoured().flat_map(|field| in_field(field, &at)).collect()
}

fn in_field(field: &Field, parent: &Leaf) -> Vec<Leaf> {
    let at = Leaf {
        name: format!("{}.{}", parent.name, field.name),
        pointer: format!("{}/{}", parent.pointer, field.name),
        parent: parent.pointer.clone(),
        is_only_on_aws: parent.is_only_on_aws || field.provider == Some("aws"),
        ..parent.clone()
    };
    match field.effect {
        Effect::Only(words) => in_value(&Shape::Choice(words), at),
        // All of these have one shape and one reader, whose fields are walked at the API server's.
        _ if at.name.ends_with("xtraArgs") && at.name != "none.Cluster.spec.kubeAPIServer.extraArgs" => {
            vec![Leaf { values: vec![json!({"v": "3"})], ..at }]
        }
        // Each Master group has one member, so no member can move alone: the samples are whole lists.
        _ if at.name.ends_with("etcdMembers.instanceGroup") => {
            in_value(&field.shape, Leaf { pointer: parent.pointer.trim_end_matches("/0").into(), ..at })
        }
        // A flag needs exactly one action, so the samples are whole actions.
        _ if at.name.ends_with("extraArgs.remove") => {
            in_value(&field.shape, Leaf { pointer: parent.pointer.clone(), ..at })
        }
        _ => in_value(&field.shape, at),
    }
}

fn in_value(shape: &Shape, at: Leaf) -> Vec<Leaf> {
    let below = |step: &str| Leaf { pointer: format!("{}/{step}", at.pointer), ..at.clone() };
    let by_type: Vec<Value> = match *shape {
        Shape::Object(tables) if rows(tables).any(|field| is_honoured(&field)) => return in_mapping(tables, at),
        Shape::List(item) => return in_value(item, below("0")),
        Shape::Map(keys, value) => match samples::texts(keys).next() {
            Some(key) => return in_value(value, below(key)),
            None => Vec::new(),
        },
        Shape::Either(shapes) => return shapes.iter().flat_map(|shape| in_value(shape, at.clone())).collect(),
        Shape::Object(_) => vec![json!({})],
        Shape::Text => vec![json!("one"), json!("two")],
        Shape::Bool => vec![json!(true), json!(false)],
        Shape::Number(least, _) => vec![json!(least + 1), json!(least + 2)],
        Shape::Formatted(format) => samples::texts(format).take(2).map(Value::from).collect(),
        Shape::Choice(words) => words.iter().copied().map(Value::from).collect(),
        Shape::Passed(_) | Shape::Any => Vec::new(),
    };
    vec![Leaf { values: samples::values(&at.name).unwrap_or(by_type), ..at }]
}
