//! Refuses jobs that would not fit in memory, before any work is done.

use super::Problem;
use super::layout::{Layout, products};
use crate::words::grouped;
use crate::{Mistake, Result};

/// The most tuples that a problem may ask for. Each takes about a bit.
pub const MOST_TUPLES: u128 = 8_000_000_000;
/// The most tuples that one set of parameters may have. Each takes a row, if it is possible.
pub const MOST_ROWS: u128 = 10_000_000;
/// The most cells that those rows may have.
pub const MOST_CELLS: u128 = 200_000_000;

/// The most tuples of one value fewer. Each takes at least a word, which counts where the strength is very high.
pub const MOST_STEMS: u128 = 500_000_000;
/// The most that the values of all parameters times the rows may be. Each value has a bit for each row.
pub const MOST_MARKS: u128 = 1 << 35;

/// Whether the bits that tell which rows have which value are few enough to hold several copies.
pub fn is_searchable(problem: &Problem, rows: usize) -> bool {
    values(problem) * rows as u128 <= MOST_MARKS / 16
}

fn values(problem: &Problem) -> u128 {
    problem.columns.iter().map(|column| column.size as u128).sum()
}

/// The tuples that a problem asks for, possible or not.
pub fn tuples(problem: &Problem) -> u128 {
    shorter_tuples(problem, 0)
}

fn shorter_tuples(problem: &Problem, fewer: usize) -> u128 {
    let count =
        |layout: &Layout| products(layout.sizes[fewer..].iter().map(|&size| size as u128), layout.strength - fewer);
    Layout::all(&problem.columns, &problem.groups).iter().map(count).fold(0, u128::saturating_add)
}

/// Refuses a problem that is too large to generate or measure, with its size and a way out.
pub fn check_size(problem: &Problem) -> Result<()> {
    let largest = |layout: &Layout| {
        layout.sizes[..layout.strength].iter().map(|&size| size as u128).fold(1, u128::saturating_mul)
    };
    let rows = Layout::all(&problem.columns, &problem.groups).iter().map(largest).max().unwrap_or(0);
    let (tuples, most_rows) = (
        tuples(problem),
        MOST_ROWS.min(MOST_CELLS / problem.columns.len().max(1) as u128).min(MOST_MARKS / values(problem).max(1)),
    );
    let most_tuples = if shorter_tuples(problem, 1) > MOST_STEMS { MOST_STEMS } else { MOST_TUPLES };
    if tuples <= most_tuples && rows <= most_rows && problem.columns.len() < usize::from(u16::MAX) {
        return Ok(());
    }
    let caveat = if problem.conditions.is_empty() { "" } else { ", before constraints" };
    let cause = format!("the job is too large: {} tuples and at least {} rows{caveat}", rounded(tuples), grouped(rows));
    let help = format!(
        "choose a lower strength, or fewer values for the largest parameters; here the limits are {} tuples and {} rows",
        rounded(most_tuples),
        grouped(most_rows)
    );
    Err(Mistake::new(cause).help(help).into())
}

fn rounded(number: u128) -> String {
    match number {
        ..1_000_000_000 => grouped(number),
        1_000_000_000..1_000_000_000_000 => format!("{:.1} billion", number as f64 / 1e9),
        _ => format!("{:.1e}", number as f64),
    }
}
