//! A program's flags, built up in layers.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::diagnostics::Origins;
use crate::model::{FlagChange, FlagEdit, canonical_flag};

/// Of one program, and of the items of one flag that keep their places.
pub const MOST: usize = 2000;

/// Flags whose repeats add up. For the others that keelson writes, the last value wins.
const ADDITIVE: [&str; 13] = [
    "authorization-mode",
    "controllers",
    "enable-admission-plugins",
    "etcd-servers",
    "etcd-servers-overrides",
    "feature-gates",
    "kubelet-preferred-address-types",
    "requestheader-allowed-names",
    "requestheader-extra-headers-prefix",
    "requestheader-group-headers",
    "requestheader-username-headers",
    "service-account-issuer",
    "service-account-key-file",
];

pub fn is_additive(name: &str) -> bool {
    ADDITIVE.contains(&name)
}

/// The name of `--name[=value]`, and its value if it has one.
pub fn split(argument: &str) -> Option<(String, Option<&str>)> {
    let flag = argument.strip_prefix("--")?;
    Some(flag.split_once('=').map_or((canonical_flag(flag), None), |(name, value)| (canonical_flag(name), Some(value))))
}

/// A switch's value, in any of Go's spellings.
pub fn boolean(value: &str) -> Option<bool> {
    match value {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => Some(true),
        "false" | "False" | "FALSE" | "f" | "F" | "0" => Some(false),
        _ => None,
    }
}

#[derive(Default)]
pub struct Flags {
    values: BTreeMap<String, Vec<String>>,
    pub origins: Origins,
}

impl Flags {
    pub fn new<'a>(defaults: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut flags = Self::default();
        defaults.into_iter().for_each(|(name, value)| flags.set(name, value));
        flags
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.insert(name.into(), vec![value.to_string()]);
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.values.keys()
    }

    /// Applies one layer of the user's edits.
    pub fn edit<'a>(&mut self, layer: impl IntoIterator<Item = &'a FlagEdit>) {
        let mut set_here = Vec::new();
        for edit in layer {
            let name = canonical_flag(&edit.name);
            let values = self.values.entry(name.clone()).or_default();
            match &edit.change {
                FlagChange::Remove => values.clear(),
                FlagChange::Append(items) => {
                    let list = values.pop().unwrap_or_default();
                    values.push(
                        list.split(',').chain(items.split(',')).filter(|item| !item.is_empty()).unique().join(","),
                    );
                }
                FlagChange::Set(value) => {
                    if !set_here.contains(&name) {
                        values.clear();
                        set_here.push(name.clone());
                    }
                    values.push(value.clone());
                }
            }
            if let FlagChange::Set(list) | FlagChange::Append(list) = &edit.change {
                for part in list.split(',').filter_map(|item| item.split('=').next()).take(MOST) {
                    self.origins.insert(format!("{name}.{part}"), edit.parts.get(part).unwrap_or(&edit.origin).clone());
                }
            }
            self.origins.insert(name, edit.origin.clone());
        }
    }

    /// By name, with each flag's repeats in the user's order.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        self.values.iter().flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")))
    }
}
