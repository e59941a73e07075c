//! IPOG (Lei et al. 2007): covers a group one position at a time.
//!
//! Horizontal growth gives each row the value that covers most. Vertical growth places the rest.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::drafts::Drafts;
use super::layout::Layout;
use super::table::{Meeting, Table};
use super::{Column, Watcher, vertical};
use crate::model::{BLANK, Cell};

/// Extends `drafts` until they hold every possible tuple of `layout`.
pub fn cover(drafts: &mut Drafts, layout: &Layout, columns: &[Column], watcher: &dyn Watcher) {
    // A position costs about as much as it has tuples.
    let effort = |position: usize| (position as f64 / layout.len() as f64).powi(layout.strength as i32);
    for position in layout.strength - 1..layout.len() {
        watcher.progress("constructing", (1000.0 * effort(position)) as u64, 1000);
        let mut table = Table::new(layout, position);
        let column = &columns[layout.parameters[position]];
        dispatch!(Level::new(), simd => grow_horizontally(simd, drafts, layout, position, column, &mut table));
        if table.uncovered > 0 {
            dispatch!(Level::new(), simd => vertical::grow(simd, drafts, layout, position, &table));
        }
    }
}

#[simd]
fn grow_horizontally<S: Simd>(
    simd: S,
    drafts: &mut Drafts,
    layout: &Layout,
    position: usize,
    column: &Column,
    table: &mut Table,
) {
    let parameter = layout.parameters[position];
    let mut meeting = Meeting::default();
    for row in &drafts.rows {
        if let Some(cell) = layout.cell(row, position) {
            table.meet(row, &mut meeting);
            table.cover(&meeting, cell, |_, _| {});
        }
    }
    // Among equally good values, the one that has had the least of its share goes in.
    let mut shares = vec![0_u64; layout.sizes[position]];
    for index in 0..drafts.rows.len() {
        if table.uncovered == 0 {
            return;
        }
        if drafts.rows[index][parameter] != BLANK {
            continue;
        }
        table.score(simd, &drafts.rows[index], &mut meeting);
        while let Some(cell) = best(&meeting.scores, &shares) {
            if drafts.put(index, &[(parameter, cell as Cell)]) {
                table.cover(&meeting, cell, |_, _| {});
                shares[cell] += u64::from(u32::MAX / column.weight(cell as Cell).max(1));
                break;
            }
            meeting.scores[cell] = 0;
        }
    }
}

/// The value that covers most. One that covers nothing leaves the cell free for vertical growth.
#[inline(always)]
fn best(scores: &[u64], shares: &[u64]) -> Option<usize> {
    let most = scores.iter().copied().max().filter(|&most| most > 0)?;
    let share = |(&score, &share): (&u64, &u64)| if score == most { share } else { u64::MAX };
    let least = scores.iter().zip(shares).map(share).min()?;
    scores.iter().zip(shares).map(share).position(|share| share == least)
}
