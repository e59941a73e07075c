//! Visits all tuples of a group with the rows that hold them, in time linear in the rows.
//!
//! Rows are sorted by value, position after position, down to each *stem*: a tuple without its
//! value at the lowest position. The rows' bitsets then tell about all of the stem's tails at once.

use rayon::prelude::*;

use super::layout::{Layout, below};
use crate::model::{Cell, Row};

pub struct Walk<'a> {
    layout: &'a Layout,
    rows: usize,
    /// By position, then row. A value that does not count is the position's size.
    cells: Vec<Vec<Cell>>,
    bitsets: Vec<u64>,
}

/// The tuples that share all values but the one at the lowest position.
pub struct Stem<'a> {
    /// Its values, as bits of the layout.
    pub bits: &'a [usize],
    /// The rows that hold those values, in order.
    pub rows: &'a [u32],
    /// How many bits of the layout are tails of it.
    tails: usize,
    walk: &'a Walk<'a>,
}

/// What a walk does on its way.
pub trait Visitor {
    fn visit(&mut self, stem: &Stem);

    /// Whether to go on below the values with these bits, which no row holds.
    fn wants_unheld(&mut self, _bits: &[usize]) -> bool {
        false
    }
}

impl<F: FnMut(&Stem)> Visitor for F {
    fn visit(&mut self, stem: &Stem) {
        self(stem);
    }
}

impl Stem<'_> {
    /// Each word of tails: its index, and the bits that are tails.
    pub fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        (0..self.tails.div_ceil(64)).map(|index| (index, below(self.tails, index)))
    }

    /// The word at `index` of each row's bitset.
    #[inline]
    pub fn held(&self, index: usize) -> impl Iterator<Item = (usize, u64)> {
        let bitsets = &self.walk.bitsets[index * self.walk.rows..][..self.walk.rows];
        self.rows.iter().map(|&row| (row as usize, bitsets[row as usize]))
    }

    /// The tails in the word at `index` that some row holds.
    pub fn covered(&self, index: usize) -> u64 {
        self.held(index).fold(0, |covered, (_, word)| covered | word)
    }
}

impl<'a> Walk<'a> {
    pub fn new(layout: &'a Layout, rows: &[Row]) -> Walk<'a> {
        let column = |position: usize| {
            rows.iter().map(|row| layout.cell(row, position).unwrap_or(layout.sizes[position]) as Cell).collect()
        };
        Walk { layout, rows: rows.len(), cells: (0..layout.len()).map(column).collect(), bitsets: layout.bitsets(rows) }
    }

    /// The parts of the walk, which can be taken side by side.
    pub fn parts(&self) -> impl IndexedParallelIterator<Item = usize> {
        let first = if self.layout.strength == 1 { self.layout.len().max(1) - 1 } else { self.layout.strength - 1 };
        (first..self.layout.len().max(first)).into_par_iter().rev().with_max_len(1)
    }

    /// Takes one part of the walk: the stems whose highest position is `part`.
    pub fn take(&self, part: usize, visitor: &mut impl Visitor) {
        let rows = Vec::from_iter(0..self.rows as u32);
        if self.layout.strength == 1 {
            return visitor.visit(&Stem { bits: &[], rows: &rows, tails: self.layout.values.len(), walk: self });
        }
        let mut buffers = vec![(vec![0; self.rows], Vec::new()); self.layout.strength - 1];
        self.split(part, &rows, &mut Vec::new(), &mut buffers, visitor);
    }

    /// `buffers` has room for sorting at each level that is still to come.
    fn split(
        &self,
        position: usize,
        rows: &[u32],
        bits: &mut Vec<usize>,
        buffers: &mut [(Vec<u32>, Vec<usize>)],
        visitor: &mut impl Visitor,
    ) {
        let Some(((sorted, ends), deeper)) = buffers.split_first_mut() else { return };
        sort(rows, &self.cells[position], self.layout.sizes[position], sorted, ends);
        let mut start = 0;
        for (cell, &end) in ends[..self.layout.sizes[position]].iter().enumerate() {
            let rows = &sorted[std::mem::replace(&mut start, end)..end];
            bits.push(self.layout.offsets[position] + cell);
            if !rows.is_empty() || visitor.wants_unheld(bits) {
                if deeper.is_empty() {
                    visitor.visit(&Stem { bits, rows, tails: self.layout.offsets[position], walk: self });
                } else {
                    (deeper.len()..position).for_each(|lower| self.split(lower, rows, bits, deeper, visitor));
                }
            }
            bits.pop();
        }
    }
}

/// A stable counting sort. `ends` gets where each value's rows end.
fn sort(rows: &[u32], cells: &[Cell], size: usize, sorted: &mut [u32], ends: &mut Vec<usize>) {
    ends.clear();
    if size <= 4 {
        // With so few values, a pass for each beats counters that wait for one another.
        let mut end = 0;
        for cell in 0..size as Cell {
            for &row in rows {
                if let Some(next) = sorted.get_mut(end) {
                    *next = row;
                }
                end += usize::from(cells[row as usize] == cell);
            }
            ends.push(end);
        }
        return;
    }
    ends.resize(size + 2, 0);
    rows.iter().for_each(|&row| ends[usize::from(cells[row as usize]) + 1] += 1);
    (1..=size).for_each(|cell| ends[cell] += ends[cell - 1]);
    for &row in rows {
        let end = &mut ends[usize::from(cells[row as usize])];
        sorted[*end] = row;
        *end += 1;
    }
}
