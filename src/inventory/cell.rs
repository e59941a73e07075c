//! What the text of a cell means.

use crate::model::{Value, whole};

/// In an `accepts_*` cell: every value.
pub const ANY: &str = "*";

/// The values in a cell that lists several.
pub fn listed(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('|').map(str::trim).filter(|value| !value.is_empty())
}

/// The values of one column, in the narrowest type that holds them all.
pub fn typed(values: &[&str]) -> Vec<Value> {
    let all = |read: fn(&str) -> Option<Value>| values.iter().map(|value| read(value)).collect::<Option<Vec<_>>>();
    all(|value| whole(value).map(Value::Integer))
        .or_else(|| all(|value| value.to_lowercase().parse().ok().map(Value::Boolean)))
        .unwrap_or_else(|| values.iter().map(|&value| Value::Text(value.to_owned())).collect())
}
