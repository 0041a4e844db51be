//! An add-on on its way to a file, and its objects.

use serde_json::Value;

use super::charts::{Expansion, Release};
use crate::catalog::Context;
use crate::diagnostics::Origin;
use crate::layout::addons::HOOK_ANNOTATION;
use crate::yaml;

pub struct Part<'a> {
    pub order: u8,
    pub name: &'a str,
    pub owner: Owner<'a>,
    pub release: Option<Release>,
    pub expansion: Option<&'a Expansion>,
    pub objects: Vec<Value>,
}

pub enum Owner<'a> {
    Keelson,
    BuiltIn(Context<'a>),
    User(&'a Origin),
}

pub fn is_hook(object: &Value) -> bool {
    object["metadata"]["annotations"][HOOK_ANNOTATION].is_string()
}

/// API group, kind, namespace and name.
pub type ObjectName = [String; 4];

pub fn identity(object: &Value) -> ObjectName {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let group = text("/apiVersion").split_once('/').map_or("", |(group, _)| group);
    let namespace = Some(text("/metadata/namespace")).filter(|given| !given.is_empty()).unwrap_or("default");
    [group, text("/kind"), namespace, text("/metadata/name")].map(String::from)
}

pub fn text(objects: &[Value]) -> String {
    objects.iter().map(yaml::to_string).collect::<Vec<_>>().join("---\n")
}
