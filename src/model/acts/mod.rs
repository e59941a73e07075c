//! The formats of NIST's ACTS.

mod expression;
mod text;
mod values;
mod xml;

pub(super) use text::{is_text, read_rules, read_text};
pub(super) use xml::read_xml;
