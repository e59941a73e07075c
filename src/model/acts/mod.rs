//! The formats of NIST's ACTS.

mod expression;
mod text;
mod values;

pub(super) use text::{read_rules, read_text};
