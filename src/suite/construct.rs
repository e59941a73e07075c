//! IPOG (Lei et al. 2007): covers a group one position at a time.
//!
//! Horizontal growth gives each row the value that covers most. Vertical growth places the rest.

use std::collections::VecDeque;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use itertools::Itertools;
use rayon::prelude::*;

use super::drafts::Drafts;
use super::layout::{Layout, products};
use super::sieve::Sieve;
use super::table::{Meeting, Table};
use super::{Column, Watcher, vertical};
use crate::model::{BLANK, Cell};

/// A table is split among cores once a row meets so many blocks in each part. With fewer,
/// handing a row over costs more than scoring it. Threads have no say, so results repeat.
const BLOCKS_PER_PART: u128 = 3_000;
const MOST_PARTS: u128 = 8;

/// Whether some table of the layout is worth splitting among cores.
pub fn is_wide(layout: &Layout) -> bool {
    parts(layout, layout.len() - 1) > 1
}

fn parts(layout: &Layout, position: usize) -> usize {
    let blocks = products(std::iter::repeat_n(1, position), layout.strength.saturating_sub(2));
    1 << (blocks / BLOCKS_PER_PART).clamp(1, MOST_PARTS).ilog2()
}

/// Extends `drafts` until they hold every possible tuple of `layout`.
pub fn cover(drafts: &mut Drafts, layout: &Layout, columns: &[Column], watcher: &dyn Watcher) {
    let mut sieve = Sieve::new(layout);
    for position in layout.ends() {
        // The positions so far have cost about their share of the tuples.
        let done = (position as f64 / layout.len() as f64).powi(layout.strength as i32);
        watcher.progress("Constructing", (1000.0 * done) as u64, 1000);
        let count = parts(layout, position);
        let part = |part| Part { table: Table::new(layout, position, part, count), meeting: Meeting::default() };
        let mut growth = Growth { layout, position, parts: (0..count).map(part).collect_vec(), chosen: None };
        dispatch!(Level::new(), simd => growth.grow(simd, drafts, &columns[layout.parameters[position]]));
        let tables = growth.parts.iter().map(|part| &part.table).filter(|table| table.uncovered > 0).collect_vec();
        dispatch!(Level::new(), simd => vertical::grow(simd, drafts, layout, position, &tables, &mut sieve));
    }
}

/// Horizontal growth at one position.
struct Growth<'a> {
    layout: &'a Layout,
    position: usize,
    parts: Vec<Part<'a>>,
    /// The value that the last row took. Its tuples are covered on the way to scoring the next.
    chosen: Option<usize>,
}

// Parts are written by different cores, and must not share a cache line.
#[repr(align(128))]
struct Part<'a> {
    table: Table<'a>,
    meeting: Meeting,
}

impl Growth<'_> {
    #[simd]
    fn grow<S: Simd>(&mut self, simd: S, drafts: &mut Drafts, column: &Column) {
        let parameter = self.layout.parameters[self.position];
        for row in &drafts.rows {
            if let Some(cell) = self.layout.cell(row, self.position) {
                self.advance(simd, Some(row));
                self.chosen = Some(cell);
            }
        }
        // Among equally good values, the one that has had the least of its share goes in.
        let mut shares = vec![0_u64; column.counted];
        let (rows, mut deferred, mut usual) = (drafts.rows.len(), VecDeque::new(), 0);
        for turn in 0.. {
            let Some(index) = (turn < rows).then_some(turn).or_else(|| deferred.pop_front()) else { break };
            if self.parts.iter().all(|part| part.table.uncovered == 0) {
                break;
            }
            if drafts.rows[index][parameter] != BLANK {
                continue;
            }
            self.advance(simd, Some(&drafts.rows[index]));
            let scores = &mut self.parts[0].meeting.scores[..shares.len()];
            let Some(cell) = best(scores, &shares) else { continue };
            // A row that gains well under the usual waits for the others, and may then keep its blank.
            usual = usual - usual / 8 + 2 * scores[cell];
            if turn < rows && 16 * scores[cell] < usual * 7 / 10 {
                deferred.push_back(index);
                continue;
            }
            self.chosen = put_best(drafts, index, parameter, cell, scores, &shares);
            if let Some(cell) = self.chosen {
                shares[cell] += u64::from(u32::MAX / column.weight(cell as Cell).max(1));
            }
        }
        self.advance(simd, None);
    }

    /// Covers what the last row took, and leaves the scores of `row` with the first part.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, row: Option<&[Cell]>) {
        let chosen = self.chosen.take();
        if let [only] = &mut self.parts[..] {
            return only.advance(simd, chosen, row);
        }
        self.parts.par_iter_mut().for_each(|part| part.advance(simd, chosen, row));
        let (first, others) = self.parts.split_at_mut(1);
        for other in others {
            first[0].meeting.scores.iter_mut().zip(&other.meeting.scores).for_each(|(sum, score)| *sum += score);
        }
    }
}

impl Part<'_> {
    #[simd]
    fn advance<S: Simd>(&mut self, simd: S, chosen: Option<usize>, row: Option<&[Cell]>) {
        if let Some(cell) = chosen {
            self.table.cover(&self.meeting, cell, |_, _| {});
        }
        if let Some(row) = row {
            self.table.score(simd, row, &mut self.meeting);
        }
    }
}

/// Puts `cell` into a row or, if that is refused, the best value that is not.
#[inline(always)]
fn put_best(
    drafts: &mut Drafts,
    index: usize,
    parameter: usize,
    mut cell: usize,
    scores: &mut [u64],
    shares: &[u64],
) -> Option<usize> {
    let (mut refusals, patience) = (0, drafts.patience());
    while !drafts.put(index, &[(parameter, cell as Cell)]) {
        scores[cell] = 0;
        refusals += 1;
        if refusals == 2 {
            drafts.refused(index, parameter).for_each(|cell| _ = scores.get_mut(cell).map(|score| *score = 0));
        }
        cell = best(scores, shares).filter(|_| refusals <= 2 || drafts.judge.work() < patience)?;
    }
    Some(cell)
}

/// The value that covers most. One that covers nothing leaves the cell free for vertical growth.
#[inline(always)]
fn best(scores: &[u64], shares: &[u64]) -> Option<usize> {
    let rank = |(cell, (&score, &share)): (usize, (&u64, &u64))| {
        u128::from(score) << 80 | u128::from(!share) << 16 | u128::from(!(cell as Cell))
    };
    let top = scores.iter().zip(shares).enumerate().map(rank).fold(0, u128::max);
    (top >> 80 > 0).then_some(usize::from(!(top as Cell)))
}
