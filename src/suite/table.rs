//! The uncovered tuples that end at one position of a layout, as bits.
//!
//! A tuple is a *tail* (its value at the lowest position), a *middle*, and a value of the table's
//! own position. Each middle has a block: for each word of tails, one lane for each own value.
//! A row then meets one block for each middle that it holds, and a vector AND with its bitset
//! and a population count score every own value against 64 tails at once.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use fearless_simd_macros::simd;

use super::layout::{Layout, below, ones};
use crate::model::Cell;

pub struct Table<'a> {
    layout: &'a Layout,
    position: usize,
    /// The own values, rounded up to divide or fill vectors.
    lanes: usize,
    /// `above[r][p]` counts the tuples of `r` values at positions past `p`. Those come first in
    /// the numbering, so it is also the number of the first tuple whose lowest position is `p`.
    above: Vec<Vec<usize>>,
    /// Runs of blocks whose middles have the same lowest position, highest position first.
    shelves: Vec<Shelf>,
    bits: Vec<u64>,
    /// How many bits are set.
    pub uncovered: u64,
}

#[derive(Clone, Copy)]
struct Shelf {
    /// The lowest position of its middles. Tails lie before it.
    pivot: usize,
    start: usize,
    words: usize,
}

/// The blocks that one row meets.
#[derive(Default)]
pub struct Meeting {
    /// For each length, the numbers of the row's tuples among the positions seen so far.
    numbers: Vec<Vec<u32>>,
    blocks: Vec<u32>,
    /// For each run of blocks with equally many words, that count and where the run ends.
    runs: Vec<(usize, usize)>,
    tails: Vec<u64>,
    /// How many uncovered tuples each own value would cover.
    pub scores: Vec<u64>,
}

impl<'a> Table<'a> {
    pub fn new(layout: &'a Layout, position: usize) -> Table<'a> {
        let size = layout.sizes[position];
        let lanes = if size < 8 { size.next_power_of_two() } else { size.next_multiple_of(8) };
        let mut above = vec![vec![1; position]];
        for _ in 3..layout.strength {
            let mut counts = vec![0; position];
            for at in (1..position).rev() {
                counts[at - 1] = counts[at] + layout.sizes[at] * above[above.len() - 1][at];
            }
            above.push(counts);
        }
        let mut table = Table { layout, position, lanes, above, shelves: Vec::new(), bits: Vec::new(), uncovered: 0 };
        match layout.strength {
            // At strength 1 there is no tail, and one bit that every row has stands in.
            1 => table.add_shelf(0, 1, 1),
            2 => table.add_shelf(position, layout.offsets[position], 1),
            _ => {
                for pivot in (1..position).rev() {
                    let middles = layout.sizes[pivot] * table.above[layout.strength - 3][pivot];
                    table.add_shelf(pivot, layout.offsets[pivot], middles);
                }
            }
        }
        // Vector loads reach past the last block.
        table.bits.extend([0; 8]);
        table
    }

    fn add_shelf(&mut self, pivot: usize, tails: usize, middles: usize) {
        if middles == 0 {
            return;
        }
        let (size, words, start) = (self.layout.sizes[self.position], tails.div_ceil(64), self.bits.len());
        self.shelves.push(Shelf { pivot, start, words });
        let block =
            (0..words * self.lanes).map(|at| if at % self.lanes < size { below(tails, at / self.lanes) } else { 0 });
        self.bits.extend(block);
        let end = start + middles * words * self.lanes;
        while self.bits.len() < end {
            let more = (self.bits.len() - start).min(end - self.bits.len());
            self.bits.extend_from_within(start..start + more);
        }
        self.uncovered += (middles * tails * size) as u64;
    }

    /// Finds the blocks that `row` meets.
    #[inline(always)]
    pub fn meet(&self, row: &[Cell], meeting: &mut Meeting) {
        let Meeting { numbers, blocks, runs, tails, .. } = meeting;
        let layout = self.layout;
        blocks.clear();
        runs.clear();
        tails.clear();
        tails.resize(layout.words(self.position).max(1), 0);
        if layout.strength <= 2 {
            tails[0] = u64::from(layout.strength == 1);
            blocks.push(0);
            runs.push((self.shelves[0].words, 1));
        }
        if layout.strength == 1 {
            return;
        }
        numbers.resize_with(self.above.len(), Vec::new);
        numbers.iter_mut().for_each(Vec::clear);
        numbers[0].push(0);
        // Middles need room above their lowest position, so the highest positions have no shelf.
        let first_shelved = if layout.strength > 2 { self.shelves[0].pivot } else { 0 };
        for at in (0..self.position).rev() {
            let Some(cell) = layout.cell(row, at) else { continue };
            super::layout::set(tails, layout.offsets[at] + cell);
            if (1..=first_shelved).contains(&at) {
                let (shelf, longest) = (self.shelves[first_shelved - at], self.above.len() - 1);
                let step = shelf.words * self.lanes;
                let first = (shelf.start + cell * self.above[longest][at] * step) as u32;
                blocks.extend(numbers[longest].iter().map(|&number| first + number * step as u32));
                match runs.last_mut() {
                    Some((words, end)) if *words == shelf.words => *end = blocks.len(),
                    _ => runs.push((shelf.words, blocks.len())),
                }
            }
            for length in (1..self.above.len()).rev() {
                let first = (self.above[length][at] + cell * self.above[length - 1][at]) as u32;
                let (shorter, longer) = numbers.split_at_mut(length);
                longer[0].extend(shorter[length - 1].iter().map(|&number| first + number));
            }
        }
    }

    /// Finds the blocks that `row` meets, and scores each own value.
    #[simd]
    pub fn score<S: Simd>(&self, simd: S, row: &[Cell], meeting: &mut Meeting) {
        self.meet(row, meeting);
        let Meeting { blocks, runs, tails, scores, .. } = meeting;
        scores.clear();
        scores.resize(self.lanes.max(8), 0);
        let mut start = 0;
        for &(words, end) in runs.iter() {
            let blocks = &blocks[std::mem::replace(&mut start, end)..end];
            if self.lanes <= 8 {
                let shift = self.lanes.ilog2();
                for offset in (0..words << shift).step_by(8) {
                    let mask = u64x8::from_fn(simd, |lane| *tails[..words].get((offset + lane) >> shift).unwrap_or(&0));
                    self.count(simd, blocks, offset, mask, scores);
                }
                continue;
            }
            for (word, &tail) in tails[..words].iter().enumerate().filter(|(_, tail)| **tail != 0) {
                for lane in (0..self.lanes).step_by(8) {
                    self.count(simd, blocks, word * self.lanes + lane, u64x8::splat(simd, tail), &mut scores[lane..]);
                }
            }
        }
        for lane in (self.lanes..8).rev() {
            scores[lane - self.lanes] += scores[lane];
        }
        scores.truncate(self.layout.sizes[self.position]);
    }

    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, blocks: &[u32], offset: usize, mask: u64x8<S>, scores: &mut [u64]) {
        let (bits, scores) = (&self.bits[offset..], &mut scores[..8]);
        let mut sum = u64x8::from_slice(simd, scores);
        for &block in blocks {
            sum += (u64x8::from_slice(simd, &bits[block as usize..block as usize + 8]) & mask).count_ones();
        }
        sum.store_slice(scores);
    }

    /// Covers the tuples that the row of `meeting` holds with `cell` as its own value.
    /// `fresh` hears of each word of them that was uncovered: where it is, and its bits.
    #[inline(always)]
    pub fn cover(&mut self, meeting: &Meeting, cell: usize, mut fresh: impl FnMut(usize, u64)) {
        let (mut start, mut covered) = (0, 0);
        for &(words, end) in &meeting.runs {
            let blocks = &meeting.blocks[std::mem::replace(&mut start, end)..end];
            for (word, &tail) in meeting.tails[..words].iter().enumerate() {
                let offset = word * self.lanes + cell;
                let bits = &mut self.bits[offset..];
                for &block in blocks {
                    let found = bits[block as usize] & tail;
                    bits[block as usize] ^= found;
                    covered += u64::from(found.count_ones());
                    if found != 0 {
                        fresh(offset + block as usize, found);
                    }
                }
            }
        }
        self.uncovered -= covered;
    }

    /// Each word that still has uncovered tuples: where it is, and its bits.
    pub fn leftovers(&self) -> impl Iterator<Item = (usize, u64)> {
        self.bits.iter().copied().enumerate().filter(|word| word.1 != 0)
    }

    /// Fills `stem` with the bits of the middle and own value that the word at `address` is about,
    /// by rising position. Returns which word of tails it is.
    pub fn stem(&self, address: usize, stem: &mut Vec<usize>) -> usize {
        let offsets = &self.layout.offsets;
        let shelf = self.shelves[self.shelves.partition_point(|shelf| shelf.start <= address) - 1];
        let (word, cell) = ((address - shelf.start) / self.lanes, (address - shelf.start) % self.lanes);
        let (mut number, mut at) = (word / shelf.words, shelf.pivot);
        stem.clear();
        for above in self.above.iter().rev().filter(|_| self.layout.strength > 2) {
            stem.push(offsets[at] + number / above[at]);
            number %= above[at];
            at += 1 + above[at + 1..].partition_point(|&first| first > number);
            number -= above.get(at).unwrap_or(&0);
        }
        stem.push(offsets[self.position] + cell);
        word % shelf.words
    }

    /// The tails in a word, as bits of the layout. At strength 1 the one tail is `None`.
    pub fn tails(&self, index: usize, word: u64) -> impl Iterator<Item = Option<usize>> {
        let real = self.layout.strength > 1;
        ones(index, word).map(move |bit| real.then_some(bit))
    }
}
