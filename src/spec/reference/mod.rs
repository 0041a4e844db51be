//! The files that are generated from the field tables, and the tests that they are current.

mod json_schema;
mod markdown;

use itertools::Itertools;

use super::fields;
use crate::golden;
use crate::schema::{Effect, Field, Shape, Tables, rows};

/// The fields inside a value of this shape, and what a path adds to reach them.
fn inside(shape: &Shape) -> Option<(Tables, &'static str)> {
    match shape {
        Shape::Object(tables) => Some((tables, "")),
        Shape::List(item) => inside(item).map(|(tables, _)| (tables, "[]")),
        Shape::Either(shapes) => shapes.iter().find_map(inside),
        _ => None,
    }
}

fn find(tables: Tables, path: &str) -> Option<&'static Field> {
    match path.split_once('.') {
        Some((first, rest)) => find(inside(&find(tables, first)?.shape)?.0, rest),
        None => rows(tables).find(|field| field.name == path),
    }
}

fn check_table(tables: Tables) {
    assert_eq!(rows(tables).map(|field| field.name).duplicates().collect_vec(), [""; 0]);
    for field in rows(tables) {
        match field.effect {
            Effect::Renamed(to) => assert!(find(tables, to).is_some(), "{} is renamed to nothing", field.name),
            Effect::Becomes(to) => assert!(find(fields::cluster::DOCUMENT, &format!("spec.{to}")).is_some(), "no {to}"),
            Effect::None | Effect::Unsupported | Effect::Only(_) => assert!(!field.doc.is_empty(), "{}", field.name),
            Effect::Honoured | Effect::Flag(_) => {}
            Effect::Config(_) | Effect::Value(_) => assert!(inside(&field.shape).is_none(), "{}", field.name),
        }
        if let Some((inner, _)) = inside(&field.shape) {
            check_table(inner);
        }
    }
}

#[test]
fn no_field_is_listed_twice_or_leads_nowhere() {
    let kubeadm = [fields::kubeadm::CLUSTER, fields::kubeadm::INIT, fields::kubeadm::JOIN];
    kubeadm.into_iter().chain([fields::cluster::DOCUMENT, fields::group::DOCUMENT]).for_each(check_table);
}

#[test]
fn the_field_reference_is_current() {
    golden::assert_golden("docs/fields.md", &markdown::page());
}

#[test]
fn the_json_schema_is_current() {
    golden::assert_golden("docs/keelson.schema.json", &format!("{:#}\n", json_schema::schema()));
}
