//! When two spellings are one hardware value: in sheets, filters and constraints alike.

use itertools::Itertools;

use crate::words::fold;

/// The spelling under which values match: `Zen 2` is `zen2` and `500.0` is `500`, but `-5` is not `5`.
pub(crate) fn key(value: &str) -> String {
    let value = value.trim();
    if let Some(number) = whole(value) {
        return number.to_string();
    }
    let sign = if value.starts_with('-') { "-" } else { "" };
    if value.contains(char::is_alphabetic) {
        return format!("{sign}{}", fold(value));
    }
    // Between bare numbers a separator counts: firmware `1-12` is not `11-2`.
    let pieces = value.split(|c: char| c.is_whitespace() || c == '-' || c == '_');
    format!("{sign}{}", pieces.filter(|piece| !piece.is_empty()).format("-"))
}

/// The whole number that `value` spells. Leading zeros mark a code, such as firmware `0402`.
pub(crate) fn whole(value: &str) -> Option<i64> {
    let (digits, fraction) = value.split_once('.').unwrap_or((value, "0"));
    let padded = digits.trim_start_matches(['-', '+']).strip_prefix('0').is_some_and(|rest| !rest.is_empty());
    let zeros = !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    digits.parse().ok().filter(|_| zeros && !padded)
}
