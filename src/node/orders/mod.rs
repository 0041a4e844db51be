//! Changes in place. An order is believed only as it stands in the store, where no machine can write one.

mod listen;
mod update;

use std::time::Duration;

use jiff::Timestamp;

pub use listen::run as listen;
pub use update::run as update;

/// `written` is by the store's clock.
fn is_younger_than(lifetime: Duration, written: Timestamp) -> bool {
    written + lifetime > Timestamp::now()
}
