//! Parameters, typed constraints, and the readers of each model format.

mod condition;
mod value;

pub use condition::{BLANK, Cell, Comparison, Condition, Operator, Row, Term};
pub use value::Value;
