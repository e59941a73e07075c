//! Rows that can be changed a cell at a time, telling which tuples hang on each cell.
//!
//! No count is kept for each tuple: there can be a billion. Each value has a bitset of the rows
//! that hold it, and the holders of a tuple are counted when asked, eight tuples to a vector.

use std::ops::Index;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use fearless_simd_macros::simd;
use itertools::Itertools;

use super::layout::{Layout, below, clear, ones, set};
use super::{Problem, size};
use crate::model::{BLANK, Cell, Row};

/// The highest strength at which rows are improved after construction.
pub const MOST_STRENGTH: usize = 6;

/// A tuple that can be hashed and copied: its values in parameter order, then padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u32; MOST_STRENGTH]);

impl Key {
    const EMPTY: Key = Key([u32::MAX; MOST_STRENGTH]);

    /// The tuple with one more value.
    #[inline(always)]
    fn with(self, parameter: usize, cell: Cell) -> Key {
        let mut carried = (parameter as u32) << Cell::BITS | u32::from(cell);
        Key(self.0.map(|value| {
            let lower = value.min(carried);
            carried = value.max(carried);
            lower
        }))
    }

    #[inline(always)]
    pub fn values(&self) -> impl Iterator<Item = (usize, Cell)> + Clone {
        self.0
            .iter()
            .take_while(|&&value| value != u32::MAX)
            .map(|&value| ((value >> Cell::BITS) as usize, value as Cell))
    }
}

/// A tuple that at most one other row holds, and that row.
pub type Rare = (Key, Option<u32>);

#[derive(Clone)]
pub struct Grid {
    pub rows: Vec<Row>,
    /// The same cells by parameter.
    pub columns: Vec<Vec<Cell>>,
    /// For each parameter and counted value, the rows that hold it.
    holders: Vec<Vec<Vec<u64>>>,
    layouts: Vec<Layout>,
    /// For each parameter, the layouts that have it.
    memberships: Vec<Vec<usize>>,
    scan: Scan,
}

/// The scratch space of one look at a cell.
#[derive(Clone, Default)]
struct Scan {
    /// The row's other values, and for each word of rows, those that hold each of them.
    others: Vec<(usize, Cell)>,
    matrix: Vec<u64>,
    /// For each depth, the rows that hold the values picked so far: a place in the matrix and a word.
    levels: [Vec<(usize, u64)>; MOST_STRENGTH],
    /// The index of each word of rows in the matrix.
    words: Vec<usize>,
    found: Vec<Rare>,
    work: u64,
}

impl Index<(usize, Cell)> for Grid {
    type Output = [u64];

    /// The rows that hold a counted value.
    #[inline]
    fn index(&self, (parameter, cell): (usize, Cell)) -> &[u64] {
        &self.holders[parameter][usize::from(cell)]
    }
}

impl Grid {
    /// `None` if the problem is too strong or too large to be searched.
    pub fn new(problem: &Problem, rows: &[Row]) -> Option<Grid> {
        let layouts = Layout::all(&problem.columns, &problem.groups);
        if layouts.iter().any(|layout| layout.strength > MOST_STRENGTH) || !size::is_searchable(problem, rows.len()) {
            return None;
        }
        let mut memberships = vec![Vec::new(); problem.columns.len()];
        for (index, layout) in layouts.iter().enumerate() {
            layout.parameters.iter().for_each(|&parameter| memberships[parameter].push(index));
        }
        let mut grid = Grid {
            rows: vec![vec![BLANK; memberships.len()]; rows.len()],
            columns: vec![vec![BLANK; rows.len()]; memberships.len()],
            holders: problem
                .columns
                .iter()
                .map(|column| vec![vec![0; rows.len().div_ceil(64)]; column.counted])
                .collect(),
            layouts,
            memberships,
            scan: Scan::default(),
        };
        for (index, row) in rows.iter().enumerate() {
            row.iter().enumerate().for_each(|(parameter, &cell)| grid.set(index, parameter, cell));
        }
        Some(grid)
    }

    pub fn layouts(&self) -> &[Layout] {
        &self.layouts
    }

    #[inline]
    pub fn set(&mut self, row: usize, parameter: usize, cell: Cell) {
        let before = std::mem::replace(&mut self.rows[row][parameter], cell);
        self.columns[parameter][row] = cell;
        if let Some(holders) = self.holders[parameter].get_mut(usize::from(before)) {
            clear(holders, row);
        }
        if let Some(holders) = self.holders[parameter].get_mut(usize::from(cell)) {
            set(holders, row);
        }
    }

    /// Drops a row. The last one takes its place.
    pub fn swap_remove(&mut self, row: usize) {
        let last = self.rows.len() - 1;
        for parameter in 0..self.columns.len() {
            self.set(row, parameter, self.rows[last][parameter]);
            self.set(last, parameter, BLANK);
            self.columns[parameter].pop();
        }
        self.rows.pop();
    }

    /// Roughly the nanoseconds spent so far, counted so that they repeat.
    pub fn work(&self) -> u64 {
        self.scan.work
    }

    /// The tuples through one cell that at most one other row holds.
    pub fn rare(&mut self, row: usize, parameter: usize) -> &[Rare] {
        self.scan.found.clear();
        dispatch!(Level::new(), simd => self.find_rare(simd, row, parameter));
        &self.scan.found
    }

    #[simd]
    fn find_rare<S: Simd>(&mut self, simd: S, row: usize, parameter: usize) {
        let (cells, scan) = (&self.rows[row], &mut self.scan);
        let Some(holders) = self.holders[parameter].get(usize::from(cells[parameter])) else { return };
        for layout in self.memberships[parameter].iter().map(|&index| &self.layouts[index]) {
            scan.others.clear();
            scan.others.extend(layout.bits(cells).map(|bit| layout.values[bit]).filter(|value| value.0 != parameter));
            let stride = scan.others.len();
            scan.words.clear();
            scan.levels[0].clear();
            for (index, &word) in holders.iter().enumerate() {
                let word = word & !(u64::from(index == row / 64) << (row % 64));
                if word != 0 {
                    scan.levels[0].push((scan.words.len() * stride, word));
                    scan.words.push(index);
                }
            }
            // Vector loads reach past the last word.
            scan.matrix.resize(scan.words.len() * stride + 8, 0);
            for (at, &(other, cell)) in scan.others.iter().enumerate() {
                let holders = &self.holders[other][usize::from(cell)];
                scan.words
                    .iter()
                    .enumerate()
                    .for_each(|(place, &index)| scan.matrix[place * stride + at] = holders[index]);
            }
            scan.work += (40 + stride * (2 + scan.words.len()) + holders.len()) as u64;
            let key = Key::EMPTY.with(parameter, cells[parameter]);
            if layout.strength == 1 {
                let rows = scan.levels[0].iter().zip(&scan.words).flat_map(|(level, &index)| ones(index, level.1));
                scan.found.extend(rows.at_most_one().ok().map(|other| (key, other.map(|other| other as u32))));
            } else {
                scan.pick(simd, key, 0, layout.strength - 1, 0);
            }
        }
    }
}

impl Scan {
    /// Tries each way to add `wanted` more of the other values, from `first` on, to `key`.
    #[simd]
    fn pick<S: Simd>(&mut self, simd: S, key: Key, depth: usize, wanted: usize, first: usize) {
        if wanted == 1 {
            return self.count(simd, depth, first, || key);
        }
        for at in first..(self.others.len() + 1).saturating_sub(wanted) {
            let (done, next) = self.levels.split_at_mut(depth + 1);
            let (words, next) = (&done[depth], &mut next[0]);
            next.resize(words.len(), (0, 0));
            let mut kept = 0;
            for &(place, word) in words {
                let word = word & self.matrix[place + at];
                next[kept] = (place, word);
                kept += usize::from(word != 0);
            }
            next.truncate(kept);
            self.work += 4 + words.len() as u64;
            let (parameter, cell) = self.others[at];
            if wanted == 2 {
                self.count(simd, depth + 1, at + 1, || key.with(parameter, cell));
            } else {
                self.pick(simd, key.with(parameter, cell), depth + 1, wanted - 1, at + 1);
            }
        }
    }

    /// Counts the holders of each tuple that adds one of the other values, from `first` on, to `key`.
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, depth: usize, first: usize, key: impl Fn() -> Key) {
        let (words, others, matrix) = (&self.levels[depth][..], self.others.len(), &self.matrix[..]);
        let mut work = 0;
        for start in (first..others).step_by(8) {
            let mut counts = u64x8::splat(simd, 0);
            let mut rare = below(others - start, 0) & 0xff;
            for some in words.chunks(4) {
                for &(place, word) in some {
                    counts += (u64x8::from_slice(simd, &matrix[place + start..][..8]) & word).count_ones();
                }
                work += 2;
                rare &= counts.simd_lt(2).to_bitmask();
                if rare == 0 {
                    break;
                }
            }
            for lane in ones(0, rare) {
                let at = start + lane;
                let holders = words.iter().map(|&(place, word)| (place, word & matrix[place + at]));
                let other = holders.take(words.len() * counts[lane] as usize).find(|holder| holder.1 != 0);
                let other = other.map(|(place, word)| 64 * self.words[place / others] as u32 + word.trailing_zeros());
                self.found.push((key().with(self.others[at].0, self.others[at].1), other));
                work += 30 + words.len() as u64 / 2;
            }
        }
        self.work += work;
    }
}
