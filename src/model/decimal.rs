//! Exact decimal numbers, so that `2.5` can be compared and added with whole-number terms.

use super::Value;

/// `units` divided by ten to the power of `places`. No two of them are the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Decimal {
    pub units: i64,
    pub places: u32,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Decimal> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = whole.strip_prefix(['-', '+']).unwrap_or(whole);
        let all_digits = digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        if !all_digits || digits.len() + fraction.len() == 0 {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let sign = if whole.starts_with('-') { -1 } else { 1 };
        let mut all = digits.bytes().chain(fraction.bytes());
        let units =
            all.try_fold(0i64, |sum, digit| sum.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0')))?;
        Some(Decimal { units, places: fraction.len().try_into().ok()? })
    }

    pub fn of(value: &Value) -> Option<Decimal> {
        match value {
            Value::Boolean(_) => None,
            Value::Integer(units) => Some(Decimal { units: *units, places: 0 }),
            Value::Text(text) => Decimal::parse(text),
        }
    }

    /// Its units when written with `places`, which are at least its own.
    pub fn units_at(self, places: u32) -> Option<i64> {
        self.units.checked_mul(10i64.checked_pow(places - self.places)?)
    }
}

/// The truth that a word names, in any letter case.
pub(super) fn boolean(text: &str) -> Option<bool> {
    [("true", true), ("false", false)].iter().find(|(word, _)| text.eq_ignore_ascii_case(word)).map(|found| found.1)
}
