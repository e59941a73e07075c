//! Matching and wording that every message shares.

use itertools::Itertools;

/// The spelling under which names match: no case, spaces, hyphens or underscores.
///
/// ```
/// assert_eq!(rigplan::words::fold("Cpu-Uarch"), rigplan::words::fold("cpu_uarch"));
/// ```
pub fn fold(text: &str) -> String {
    let kept = text.chars().filter(|&c| !c.is_whitespace() && c != '-' && c != '_');
    kept.flat_map(char::to_lowercase).collect()
}

/// The candidate that `word` most resembles, if any is close enough to suggest.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = fold(word);
    let likeness = |candidate: &T| strsim::jaro_winkler(&word, &fold(candidate.as_ref()));
    let scored = candidates.into_iter().map(|candidate| (likeness(&candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.75).min_by(|a, b| b.0.total_cmp(&a.0)).map(|best| best.1)
}

/// Help for an unknown `word`: the nearest candidate, or else the first few.
pub fn suggest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> String {
    let candidates = candidates.into_iter().collect_vec();
    match nearest(word, &candidates) {
        Some(near) => format!("did you mean `{}`?", near.as_ref()),
        None if candidates.is_empty() => String::new(),
        None => format!("use one of: {}", first_few(&candidates, 12)),
    }
}

/// Up to `most` items with commas between them, and a count of the rest.
pub fn first_few<T: AsRef<str>>(items: &[T], most: usize) -> String {
    let shown = items.iter().take(most).map(AsRef::as_ref).join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        rest => format!("{shown} and {} more", grouped(rest)),
    }
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// A number with its noun, such as `1 run` or `1,200 runs`.
pub fn counted(number: impl ToString, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// `part` of `whole` with one decimal, rounded down so that it never overstates.
///
/// ```
/// assert_eq!(rigplan::words::percent(9_999, 10_000), "99.9%");
/// ```
pub fn percent(part: u64, whole: u64) -> String {
    let tenths = (u128::from(part) * 1000).checked_div(whole.into()).unwrap_or(1000);
    format!("{}.{}%", tenths / 10, tenths % 10)
}
