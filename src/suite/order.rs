//! Puts the rows that add most first, so that a user can stop early.
//!
//! Each row's gain is kept exact: when a row is chosen, the tuples that it newly covers are taken
//! from the gains of the other rows that hold them.

use fearless_simd::{Level, dispatch};
use itertools::Itertools;

use super::layout::{Layout, ones, products, worth};
use super::table::{Meeting, Table};
use super::tally::Tally;
use super::{Column, Problem, gains, size};
use crate::model::{Cell, Row};

/// Ordering takes time in the square of the rows, so more than this many keep their order.
pub const MOST_ORDERED_ROWS: usize = 200_000;

/// Orders `rows`: the first `kept` stay, then comes each time the row that adds most.
/// Gives each row's position in `rows` and the (weighted) tuples that it adds.
pub fn best_first(problem: &Problem, rows: &[Row], kept: usize) -> Vec<(usize, u64)> {
    if rows.len() > MOST_ORDERED_ROWS || !size::is_searchable(problem, rows.len()) {
        return gains(problem, rows).into_iter().enumerate().collect();
    }
    let layouts = Layout::all(&problem.columns, &problem.groups);
    let whole = |row: &Row| {
        layouts.iter().map(|layout| whole_worth(layout, &problem.columns, row)).fold(0, u64::saturating_add)
    };
    let mut tally = Tally::new(&problem.sizes(), rows, &rows.iter().map(whole).collect_vec());
    let tables = |layout| Layout::ends(layout).map(|position| Table::new(layout, position, 0, 1)).collect_vec();
    let mut tables = layouts.iter().map(tables).collect_vec();
    let (mut meeting, mut fresh, mut stem, weighted) = (Meeting::default(), Vec::new(), Vec::new(), problem.weighted());
    let choose = |step: usize| {
        let index = if step < kept { step } else { dispatch!(Level::new(), simd => tally.top(simd)) };
        let (gain, row) = (tally.take(index), &rows[index]);
        for (layout, tables) in layouts.iter().zip(&mut tables).filter(|_| gain > 0) {
            for (table, position) in tables.iter_mut().zip(layout.ends()).filter(|(table, _)| table.uncovered > 0) {
                let Some(cell) = layout.cell(row, position) else { continue };
                dispatch!(Level::new(), simd => table.meet(simd, row, &mut meeting));
                table.cover(&meeting, cell, |address, word| fresh.push((address, word)));
                for (address, word) in fresh.drain(..) {
                    let word_index = table.stem(address, &mut stem);
                    for tail in table.tails(word_index, word) {
                        let values = tail.iter().chain(&stem).map(|&bit| layout.values[bit]);
                        for level in ones(0, weighted.map_or(1, |columns| worth(columns, values.clone()))) {
                            tally.lose(level, values.clone());
                        }
                    }
                }
            }
        }
        tally.settle();
        (index, gain)
    };
    (0..rows.len()).map(choose).collect()
}

/// The worth of all the tuples that a row holds.
fn whole_worth(layout: &Layout, columns: &[Column], row: &[Cell]) -> u64 {
    let weights = layout.bits(row).map(|bit| worth(columns, [layout.values[bit]]).into());
    products(weights, layout.strength).try_into().unwrap_or(u64::MAX)
}
