//! A JSON Schema for editors. It knows names and shapes; `keelson check` knows the rest.

use serde_json::{Map, Value, json};

use super::markdown::{kind, meaning};
use crate::schema::{Effect, Field, Shape, Tables, rows};
use crate::spec::{API_VERSION, fields};

const SCALAR: [&str; 3] = ["string", "number", "boolean"];
/// Fields that have one shape wherever they occur, each with its name in `definitions`.
const SHARED: [(&str, &str); 8] = [
    ("containerd", "containerd"),
    ("extraArgs", "extraArgs"),
    ("extraVolumes", "extraVolumes"),
    ("fileAssets", "fileAssets"),
    ("hooks", "hooks"),
    ("kubelet", "kubelet"),
    ("masterKubelet", "kubelet"),
    ("resources", "resources"),
];

pub fn schema() -> Value {
    let of_kind = |kind: &str, tables: Tables| json!({ "if": { "properties": { "kind": { "const": kind } }, "required": ["kind"] }, "then": object(tables) });
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A keelson Cluster or InstanceGroup",
        "type": "object",
        "required": ["apiVersion", "kind"],
        "properties": { "apiVersion": { "const": API_VERSION }, "kind": { "enum": ["Cluster", "InstanceGroup"] } },
        "allOf": [of_kind("Cluster", fields::cluster::DOCUMENT), of_kind("InstanceGroup", fields::group::DOCUMENT)],
    });
    let mut definitions = Map::new();
    share(&mut schema, &mut definitions);
    schema["definitions"] = definitions.into();
    schema
}

/// Moves the fields that occur in many places into `definitions`.
fn share(schema: &mut Value, definitions: &mut Map<String, Value>) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| share(item, definitions)),
        Value::Object(entries) => {
            for (name, inner) in entries {
                share(inner, definitions);
                let shared = SHARED.iter().find(|(field, _)| field == name).map(|(_, definition)| *definition);
                if let (Some(definition), Some(inner)) = (shared, inner.as_object_mut()) {
                    let description = inner.remove("description");
                    let body = Value::Object(std::mem::take(inner));
                    assert_eq!(*definitions.entry(definition).or_insert_with(|| body.clone()), body, "{name}");
                    inner.insert("allOf".into(), json!([{ "$ref": format!("#/definitions/{definition}") }]));
                    inner.extend(description.map(|text| ("description".into(), text)));
                }
            }
        }
        _ => {}
    }
}

/// Only today's names of supported fields, so that an editor offers no others.
fn object(tables: Tables) -> Value {
    let offered = || rows(tables).filter(|field| !matches!(field.effect, Effect::Renamed(_) | Effect::Unsupported));
    let properties: Value = offered().map(|field| (field.name, property(field))).collect();
    let mut object = json!({ "type": "object", "additionalProperties": false, "properties": properties });
    let required: Vec<&str> =
        offered().filter(|field| field.required && field.provider.is_none()).map(|field| field.name).collect();
    if !required.is_empty() {
        object["required"] = json!(required);
    }
    object
}

fn property(field: &Field) -> Value {
    let mut property = match field.effect {
        Effect::Only(values) => {
            let typed = |value: &&str| serde_json::from_str(value).unwrap_or_else(|_| json!(value));
            json!({ "enum": values.iter().map(typed).collect::<Value>() })
        }
        _ => value(&field.shape),
    };
    match (field.effect, meaning(field)) {
        (Effect::None, why) => property["description"] = json!(format!("{}. {why}", kind(field))),
        (_, text) if !text.is_empty() => property["description"] = json!(text),
        _ => {}
    }
    property
}

fn value(shape: &Shape) -> Value {
    match shape {
        Shape::Text | Shape::Formatted(_) => json!({ "type": SCALAR }),
        Shape::Bool => json!({ "enum": [true, false, "true", "false"] }),
        Shape::Number(least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
        Shape::Choice(words) => json!({ "enum": words }),
        Shape::List(item) => json!({ "type": "array", "items": value(item) }),
        Shape::Map(_, values) => json!({ "type": "object", "additionalProperties": value(values) }),
        Shape::Object(tables) => object(tables),
        Shape::Either(shapes) => json!({ "anyOf": shapes.iter().map(value).collect::<Value>() }),
        Shape::Passed(section) => {
            let keys = crate::facts::KUBERNETES.all_names(section).filter(|key| !key.contains('.'));
            json!({ "type": "object", "properties": keys.map(|key| (key, json!({}))).collect::<Value>() })
        }
        Shape::Any => json!({}),
    }
}
