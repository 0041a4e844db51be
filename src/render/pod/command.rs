//! Reading and changing the flags of a pod's main container.

use serde_json::Value;

use super::static_pod::{LISTS, StaticPod};
use crate::objects::items;
use crate::placeholder::NODE_ADDRESS;
use crate::render::flags;
use crate::render::listener::{Host, Listener};

impl StaticPod {
    /// Every flag in order. One without a value reads as `true`.
    pub fn flags(&self) -> Vec<(String, String)> {
        let arguments = LISTS.iter().flat_map(|list| items(&self.container()[list])).filter_map(Value::as_str);
        arguments.filter_map(flags::split).map(|(name, value)| (name, value.unwrap_or("true").into())).collect()
    }

    /// The value that the program ends up with, once the kubelet has expanded `$(VARIABLE)`.
    pub fn flag(&self, name: &str) -> Option<String> {
        let (_, mut value) = self.flags().into_iter().rfind(|(found, _)| found == name)?;
        for variable in items(&self.container()["env"]) {
            let field = variable["valueFrom"]["fieldRef"]["fieldPath"].as_str();
            let is_address = matches!(field, Some("status.podIP" | "status.hostIP"));
            let meaning = if is_address { Some(NODE_ADDRESS) } else { variable["value"].as_str() };
            if let Some((name, meaning)) = variable["name"].as_str().zip(meaning) {
                value = value.replace(&format!("$({name})"), meaning);
            }
        }
        Some(value)
    }

    /// Where a Kubernetes program serves. Without `--bind-address` that is every address, the node's among them.
    pub fn secure_listener(&self, default_port: u16) -> Option<Listener> {
        let host = self.flag("bind-address").map_or(Some(Host::Node), |address| Host::parse(&address))?;
        let port = self.flag("secure-port").map_or(Some(default_port), |port| port.parse().ok())?;
        Some(Listener::https(host, port))
    }

    /// Sets a flag, unless the user has set or removed it.
    pub fn derive(&mut self, name: &str, value: &str) {
        if !self.is_users(name) {
            self.set_flag(name, value);
        }
    }

    /// Sets a flag at its place among the sorted ones.
    pub fn set_flag(&mut self, name: &str, value: &str) {
        let argument = Value::from(format!("--{name}={value}"));
        let container = self.container_mut();
        let list =
            if items(&container["command"]).iter().any(|item| name_of(item).is_some()) { "command" } else { "args" };
        let mut arguments = items(&container[list]).to_vec();
        match arguments.iter().position(|item| name_of(item).as_deref() == Some(name)) {
            Some(index) => arguments[index] = argument,
            None => {
                let later = arguments.iter().position(|item| name_of(item).is_some_and(|other| *other > *name));
                arguments.insert(later.unwrap_or(arguments.len()), argument);
            }
        }
        container[list] = arguments.into();
    }

    /// Gives a flag that the pod has one more value, after its others, unless it has that value.
    pub fn repeat_flag(&mut self, name: &str, value: &str) {
        let argument = Value::from(format!("--{name}={value}"));
        let mut is_needed = !self.flags().contains(&(name.into(), value.into()));
        for list in LISTS.iter().rev() {
            if let Some(Value::Array(arguments)) = self.container_mut().get_mut(list).filter(|_| is_needed)
                && let Some(last) = arguments.iter().rposition(|item| name_of(item).as_deref() == Some(name))
            {
                arguments.insert(last + 1, argument.clone());
                is_needed = false;
            }
        }
    }

    pub fn remove_flag(&mut self, name: &str) {
        self.each_list(|arguments| arguments.retain(|item| name_of(item).as_deref() != Some(name)));
    }

    /// Leaves each flag that keelson knows as one `--name=value`: the last, which is the one that counts.
    pub(super) fn tidy_flags(&mut self) {
        let known = self.known_flags.clone();
        self.each_list(|arguments| join_values(arguments, |name| known.contains(name)));
        let mut remaining: Vec<String> = self.flags().into_iter().map(|(name, _)| name).collect();
        self.each_list(|arguments| {
            arguments.retain(|item| {
                let Some(name) = name_of(item) else { return true };
                remaining.remove(0);
                !known.contains(&name) || flags::is_additive(&name) || !remaining.contains(&name)
            });
        });
    }

    fn each_list(&mut self, mut change: impl FnMut(&mut Vec<Value>)) {
        for list in LISTS {
            if let Some(Value::Array(arguments)) = self.container_mut().get_mut(list) {
                change(arguments);
            }
        }
    }
}

fn name_of(argument: &Value) -> Option<String> {
    flags::split(argument.as_str()?).map(|(name, _)| name)
}

/// Rewrites `--name value` and `--na_me=value` as `--name=value`.
fn join_values(arguments: &mut Vec<Value>, is_known: impl Fn(&str) -> bool) {
    let mut rest = std::mem::take(arguments).into_iter().peekable();
    while let Some(item) = rest.next() {
        let joined =
            item.as_str().and_then(flags::split).filter(|(name, _)| is_known(name)).and_then(|(name, value)| {
                let is_value = |next: &Value| next.as_str().is_some_and(|text| !text.starts_with('-'));
                let next = if value.is_none() { rest.next_if(is_value) } else { None };
                let value = value.or(next.as_ref().and_then(Value::as_str))?;
                Some(Value::from(format!("--{name}={value}")))
            });
        arguments.push(joined.unwrap_or(item));
    }
}
