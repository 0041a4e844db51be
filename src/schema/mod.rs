//! The vocabulary of the field tables: what a field looks like, and what keelson does with it.

pub mod formats;
pub mod prelude;
mod readings;

use self::formats::Format;
pub use self::readings::{chart_values, typed_flags};

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub effect: Effect,
    /// What it does; why it has no effect; or what to do instead of using it.
    pub doc: &'static str,
    pub required: bool,
    /// The one `cloudProvider` under which it is supported.
    pub provider: Option<&'static str>,
    /// If this is unsupported, the rest of its list item makes no sense and goes with it.
    pub essential: bool,
    /// Left out it is off, so `enabled: false` or nothing under it asks for nothing.
    pub optional: bool,
    /// What to do about a key that its tables lack, which is then unsupported and not unknown.
    pub others: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Effect {
    Honoured,
    /// Honoured as this flag of the component.
    Flag(&'static str),
    /// Honoured as this key of the component's configuration file.
    Config(&'static str),
    /// Honoured as the value at this path of the add-on's chart.
    Value(&'static str),
    /// A kubeadm field, honoured as this field of the Cluster's spec.
    Becomes(&'static str),
    /// An older spelling of the field at this path.
    Renamed(&'static str),
    /// Honoured with these values, unsupported with any other.
    Only(&'static [&'static str]),
    None,
    /// Unless it is switched off or holds one of its shape's choices, which are defaults that ask for nothing.
    Unsupported,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Bool,
    /// A whole number in this range, both ends included.
    Number(u32, u32),
    Formatted(&'static Format),
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    List(&'static Shape),
    /// A mapping with keys of the user's choice.
    Map(&'static Format, &'static Shape),
    /// A mapping with the fields of these tables.
    Object(&'static [&'static [Field]]),
    /// The first of these whose node kind (scalar, list or mapping) the value has.
    Either(&'static [Shape]),
    /// A mapping that another program reads, with the section of `facts` that has its fields.
    Passed(#[cfg_attr(not(test), expect(dead_code))] &'static str),
    Any,
}

pub const fn field(name: &'static str, shape: Shape, doc: &'static str) -> Field {
    let effect = Effect::Honoured;
    Field { name, shape, effect, doc, required: false, provider: None, essential: false, optional: false, others: None }
}

const fn with_effect(name: &'static str, shape: Shape, effect: Effect, doc: &'static str) -> Field {
    Field { effect, ..field(name, shape, doc) }
}

pub const fn flag(name: &'static str, shape: Shape, flag: &'static str) -> Field {
    with_effect(name, shape, Effect::Flag(flag), "")
}

pub const fn config(name: &'static str, shape: Shape, key: &'static str) -> Field {
    with_effect(name, shape, Effect::Config(key), "")
}

pub const fn value(name: &'static str, shape: Shape, path: &'static str) -> Field {
    with_effect(name, shape, Effect::Value(path), "")
}

pub const fn becomes(name: &'static str, shape: Shape, path: &'static str) -> Field {
    with_effect(name, shape, Effect::Becomes(path), "")
}

/// Both names may be paths below the mapping that lists the row.
pub const fn renamed(name: &'static str, to: &'static str) -> Field {
    with_effect(name, Shape::Any, Effect::Renamed(to), "")
}

pub const fn only(name: &'static str, values: &'static [&'static str], why: &'static str) -> Field {
    with_effect(name, Shape::Text, Effect::Only(values), why)
}

pub const fn no_effect(name: &'static str, why: &'static str) -> Field {
    with_effect(name, Shape::Any, Effect::None, why)
}

pub const fn unsupported(name: &'static str, instead: &'static str) -> Field {
    with_effect(name, Shape::Any, Effect::Unsupported, instead)
}

impl Field {
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn aws(self) -> Self {
        Self { provider: Some("aws"), ..self }
    }

    pub const fn hosts(self) -> Self {
        Self { provider: Some("none"), ..self }
    }

    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn others(self, instead: &'static str) -> Self {
        Self { others: Some(instead), ..self }
    }

    pub const fn essential(self) -> Self {
        Self { essential: true, ..self }
    }
}

pub type Tables = &'static [&'static [Field]];

pub fn rows(tables: Tables) -> impl Iterator<Item = &'static Field> {
    tables.iter().copied().flatten()
}
