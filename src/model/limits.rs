//! How large a model may be. Past these, reading it fails at once.

use crate::words::grouped;
use crate::{Mistake, Result};

/// The size of a model's text.
pub const MOST_BYTES: u64 = 32 << 20;

/// Parameters in one model.
pub const MOST_PARAMETERS: usize = 20_000;

/// Values of one parameter. A cell has 16 bits, and a few of its states are not values.
pub const MOST_VALUES: usize = 65_000;

/// Values of all parameters together.
pub const MOST_VALUES_IN_ALL: usize = 2_000_000;

/// Levels of parentheses and operators inside each other, in one constraint.
pub const MOST_NESTING: usize = 500;

/// Levels of elements in an XML model. ACTS writes five.
pub const MOST_XML_NESTING: usize = 50;

/// The memory that the constraints take once each comparison lists the values that satisfy it.
pub const MOST_CONSTRAINT_BYTES: usize = 256 << 20;

/// Mistakes after which a reader gives up.
pub const MOST_MISTAKES: usize = 200;

/// Refuses a text of so many bytes, if that is too many.
pub fn check_bytes(name: &str, bytes: u64) -> Result<()> {
    (bytes <= MOST_BYTES).ok_or_else(|| {
        let cause = format!("a model may have at most {} bytes", grouped(MOST_BYTES));
        Mistake::new(cause).at(name).help("check that this is the model's file").into()
    })
}
