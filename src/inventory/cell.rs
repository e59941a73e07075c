//! What the text of a cell means.

use crate::model::Value;
use crate::words::fold;

/// In an `accepts_*` cell: every value.
pub const ANY: &str = "*";

/// The values in a cell that lists several.
pub fn listed(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('|').map(str::trim).filter(|value| !value.is_empty())
}

/// The spelling under which values match: `Zen 2` is `zen2` and `500.0` is `500`, but `-5` is not `5`.
pub fn key(value: &str) -> String {
    let value = value.trim();
    if let Some(number) = whole(value) {
        return number.to_string();
    }
    match value.strip_prefix('-') {
        Some(rest) => format!("-{}", fold(rest)),
        None => fold(value),
    }
}

/// The whole number that `value` spells. Leading zeros mark a code, such as firmware `0402`.
pub fn whole(value: &str) -> Option<i64> {
    let (digits, fraction) = value.split_once('.').unwrap_or((value, "0"));
    let padded = digits.trim_start_matches(['-', '+']).strip_prefix('0').is_some_and(|rest| !rest.is_empty());
    let zeros = !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    digits.parse().ok().filter(|_| zeros && !padded)
}

/// The values of one column, in the narrowest type that holds them all.
pub fn typed(values: &[&str]) -> Vec<Value> {
    let all = |read: fn(&str) -> Option<Value>| values.iter().map(|value| read(value)).collect::<Option<Vec<_>>>();
    all(|value| whole(value).map(Value::Integer))
        .or_else(|| all(|value| value.to_lowercase().parse().ok().map(Value::Boolean)))
        .unwrap_or_else(|| values.iter().map(|&value| Value::Text(value.to_owned())).collect())
}
