//! Puts the rows that add most first, so that a user can stop early.
//!
//! Each row's gain is kept exact: when a row is chosen, the tuples that it newly covers are taken
//! from the gains of the other rows that hold them.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use itertools::Itertools;

use super::layout::{Layout, clear, ones, products, set, worth};
use super::table::{Meeting, Table};
use super::{Column, Problem, gains};
use crate::model::{Cell, Row};

/// Ordering takes time in the square of the rows, so more than this many keep their order.
pub const MOST_ORDERED_ROWS: usize = 200_000;

/// Orders `rows`: the first `kept` stay, then comes each time the row that adds most.
/// Gives each row's position in `rows` and the (weighted) tuples that it adds.
pub fn best_first(problem: &Problem, rows: &[Row], kept: usize) -> Vec<(usize, u64)> {
    if rows.len() > MOST_ORDERED_ROWS {
        return gains(problem, rows).into_iter().enumerate().collect();
    }
    let layouts = Layout::all(&problem.columns, &problem.groups);
    let mut ledgers = layouts.iter().map(|layout| Ledger::new(layout, rows, problem.weighted())).collect_vec();
    let mut gains = rows
        .iter()
        .map(|row| layouts.iter().map(|layout| whole_worth(layout, &problem.columns, row)).fold(0, u64::saturating_add))
        .collect_vec();
    let mut order = Vec::with_capacity(rows.len());
    let mut choose = |row: usize, gains: &mut [u64]| {
        order.push((row, gains[row]));
        for ledger in &mut ledgers {
            dispatch!(Level::new(), simd => ledger.choose(simd, row, &rows[row], gains));
        }
    };
    let mut waiting = (0..rows.len()).collect_vec();
    waiting.drain(..kept.min(rows.len())).for_each(|row| choose(row, &mut gains));
    // Gains only fall, so one pass takes every row that is still at the top when its turn comes.
    while let Some(most) = waiting.iter().map(|&row| gains[row]).max() {
        waiting.retain(|&row| {
            gains[row] < most || {
                choose(row, &mut gains);
                false
            }
        });
    }
    order
}

/// The worth of all the tuples that a row holds.
fn whole_worth(layout: &Layout, columns: &[Column], row: &[Cell]) -> u64 {
    let weights = layout.bits(row).map(|bit| worth(columns, [layout.values[bit]]).into());
    products(weights, layout.strength).try_into().unwrap_or(u64::MAX)
}

/// What is still uncovered in one group, and which waiting rows hold it.
struct Ledger<'a> {
    layout: &'a Layout,
    weighted: Option<&'a [Column]>,
    /// By position, from the first that ends a tuple.
    tables: Vec<Table<'a>>,
    /// For each value, the waiting rows that have it.
    holders: Vec<Vec<u64>>,
    bitsets: Vec<u64>,
    meeting: Meeting,
}

impl<'a> Ledger<'a> {
    fn new(layout: &'a Layout, rows: &[Row], weighted: Option<&'a [Column]>) -> Ledger<'a> {
        let mut holders = vec![vec![0; rows.len().div_ceil(64)]; layout.values.len()];
        for (index, row) in rows.iter().enumerate() {
            layout.bits(row).for_each(|bit| set(&mut holders[bit], index));
        }
        let tables = (layout.strength - 1..layout.len()).map(|position| Table::new(layout, position)).collect();
        Ledger { layout, weighted, tables, holders, bitsets: layout.bitsets(rows), meeting: Meeting::default() }
    }

    #[simd]
    fn choose<S: Simd>(&mut self, _: S, index: usize, row: &[Cell], gains: &mut [u64]) {
        let layout = self.layout;
        layout.bits(row).for_each(|bit| clear(&mut self.holders[bit], index));
        let (mut fresh, mut stem, mut values, mut others) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (table, position) in self.tables.iter_mut().zip(layout.strength - 1..) {
            let Some(cell) = layout.cell(row, position).filter(|_| table.uncovered > 0) else { continue };
            table.meet(row, &mut self.meeting);
            table.cover(&self.meeting, cell, |address, word| fresh.push((address, word)));
            for (address, word) in fresh.drain(..) {
                let word_index = table.stem(address, &mut stem);
                // A lone tail joins the stem, which leaves only the rows that lose something.
                let lone = word.is_power_of_two();
                stem.extend(table.tails(word_index, word).flatten().take(usize::from(lone)));
                values.clear();
                values.extend(stem.iter().map(|&bit| layout.values[bit]));
                others.clone_from(&self.holders[stem[0]]);
                for &bit in &stem[1..] {
                    others.iter_mut().zip(&self.holders[bit]).for_each(|(rows, holders)| *rows &= holders);
                }
                let bitsets = &self.bitsets[word_index * gains.len()..][..gains.len()];
                let whole = self.weighted.map_or(1, |columns| worth(columns, values.iter().copied()));
                for (chunk, words) in
                    others.chunks(8).enumerate().filter(|(_, words)| words.iter().fold(0, |any, word| any | word) != 0)
                {
                    for (at, &rows) in words.iter().enumerate() {
                        for other in ones(8 * chunk + at, rows) {
                            let lost = if lone {
                                whole
                            } else {
                                layout.worth(self.weighted, &values, word_index, word & bitsets[other])
                            };
                            gains[other] = gains[other].saturating_sub(lost);
                        }
                    }
                }
            }
        }
    }
}
