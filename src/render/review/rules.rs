//! What a single value must be, beyond its type.

use itertools::Itertools;

use super::gates;
use super::settings::Setting;

/// Each for all that is set at its path. Durations count in seconds.
pub type Rules = [(&'static str, Rule)];

#[derive(Clone, Copy)]
pub enum Rule {
    AtLeast(f64),
    Above(f64),
    Within(f64, f64),
    /// Zero stands for the default.
    ZeroOrWithin(f64, f64),
    OneOf(&'static [&'static str]),
    /// For a map.
    KeysOf(&'static [&'static str]),
    /// A test of the text, and what completes "write …".
    Is(fn(&str) -> bool, &'static str),
    /// A noun, and the table's section that has the names.
    Named(&'static str, &'static str),
    /// For an object.
    Has(&'static [&'static str]),
    /// A value other than Go's zero needs this feature gate.
    Gated(&'static str),
}

pub const NOT_NEGATIVE: Rule = Rule::AtLeast(0.0);
pub const POSITIVE: Rule = Rule::Above(0.0);
pub const HTTPS: Rule = Rule::Is(|text| url::Url::parse(text).is_ok_and(|url| url.scheme() == "https"), "an https URL");

impl Setting<'_> {
    pub fn hold_to(&self, rules: &Rules) {
        for (path, rule) in rules {
            let settings = if path.is_empty() { vec![self.clone()] } else { self.each(path) };
            let is_judged = |it: &&Setting| !it.value.is_null() && (*it.value != "" || matches!(rule, Rule::Named(..)));
            settings.iter().filter(is_judged).for_each(|setting| setting.apply(*rule));
        }
    }

    fn apply(&self, rule: Rule) {
        let (amount, unit) = (self.amount().unwrap_or_default(), if self.value.is_string() { "s" } else { "" });
        let wanted = match rule {
            Rule::AtLeast(least) if amount < least => format!("{least}{unit} or more"),
            Rule::Above(bound) if amount <= bound => format!("more than {bound}{unit}"),
            Rule::ZeroOrWithin(..) if amount == 0.0 => return,
            Rule::Within(least, most) | Rule::ZeroOrWithin(least, most) if !(least..=most).contains(&amount) => {
                if most == f64::MAX {
                    format!("{least}{unit} or more")
                } else {
                    format!("{least}{unit} to {most}{unit}")
                }
            }
            Rule::OneOf(choices) if !choices.contains(&self.text()) => format!("one of {}", choices.iter().join(", ")),
            Rule::Is(accepts, wanted) if !accepts(self.text()) => wanted.into(),
            Rule::KeysOf(keys) => {
                for entry in self.members().iter().filter(|entry| !keys.contains(&entry.key)) {
                    entry.refuse(format_args!("cannot have `{}`", entry.key), &format!("use {}", keys.join(", ")));
                }
                return;
            }
            Rule::Has(fields) => {
                let is_reported = |name: &str| self.value.get(name).is_some_and(serde_json::Value::is_null);
                for field in fields
                    .iter()
                    .filter(|name| !is_reported(name))
                    .map(|name| self.get(name))
                    .filter(|field| !field.is_set())
                {
                    field.refuse("is missing", "add it");
                }
                return;
            }
            Rule::Named(noun, section) => return self.check_name(noun, self.text(), &[section]),
            Rule::Gated(gate) if self.is_set() && *self.value != false && self.amount() != Some(0.0) => {
                return gates::require(self, gate);
            }
            _ => return,
        };
        self.refuse_value(wanted);
    }
}
