//! One shape for each kind of resource. The same value describes what is wanted and what was found.

mod access;
mod balancing;
mod compute;
mod events;
mod network;
mod storage;

pub use access::*;
pub use balancing::*;
pub use compute::*;
pub use events::*;
pub use network::*;
pub use storage::*;

use super::fields::Fields;
use super::{Inventory, Kind, for_each_kind};

pub trait Shape {
    /// Lists every setting that keelson keeps as it wants it, and every resource that this one needs.
    fn describe(&self, fields: &mut Fields);
}

macro_rules! resources {
    ($($(#[$attribute:meta])* $name:ident = $words:literal,)*) => {
        #[derive(Clone, Debug)]
        pub enum Resource {
            $($name(Box<$name>)),*
        }

        impl Resource {
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$name(_) => Kind::$name),*
                }
            }

            pub fn fields<'a>(&self, inventory: &'a Inventory) -> Fields<'a> {
                let mut fields = Fields::new(inventory);
                match self {
                    $(Self::$name(shape) => shape.describe(&mut fields)),*
                }
                fields
            }
        }

        $(
            impl From<$name> for Resource {
                fn from(shape: $name) -> Self {
                    Self::$name(Box::new(shape))
                }
            }

            impl Variant for $name {
                const KIND: Kind = Kind::$name;

                fn of(resource: &Resource) -> Option<&Self> {
                    match resource {
                        Resource::$name(shape) => Some(shape),
                        _ => None,
                    }
                }
            }
        )*
    };
}

/// Gets a shape back out of a `Resource`.
pub trait Variant: Shape + Into<Resource> {
    const KIND: Kind;

    fn of(resource: &Resource) -> Option<&Self>;
}

for_each_kind!(resources);

impl Resource {
    pub(super) fn linked_ids(&self) -> Vec<String> {
        self.fields(&Inventory::default()).foreign
    }

    /// Whether it is at work in a way that no other resource's link shows.
    pub(super) fn is_in_use(&self) -> bool {
        match self {
            Self::Volume(volume) => volume.attached,
            Self::InternetGateway(gateway) => gateway.vpc.is_some(),
            _ => false,
        }
    }
}

/// AWS's numbers are signed. Validation keeps a spec's far below the limit.
pub fn signed(number: u32) -> i32 {
    number.try_into().unwrap_or(i32::MAX)
}
