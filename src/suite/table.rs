//! The uncovered tuples that end at one position of a layout, as bits.
//!
//! A tuple is a *tail* (its value at the lowest position), a *middle*, and a value of the table's
//! own position. Each middle has a block: for each word of tails, one lane for each own value.
//! A row then meets one block for each middle that it holds, and a vector AND with its bitset
//! and a population count score every own value against 64 tails at once.

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

use super::layout::{Layout, below, ones, set};
use crate::model::Cell;

pub struct Table<'a> {
    layout: &'a Layout,
    position: usize,
    /// The own values, rounded up to divide or fill vectors.
    lanes: usize,
    /// `above[r][p]` counts the tuples of `r` values at positions past `p`. Those come first in
    /// the numbering, so it is also the number of the first tuple whose lowest position is `p`.
    /// Only tuples that leave room below them for the rest of a middle and a tail are numbered.
    above: Vec<Vec<usize>>,
    /// Runs of blocks whose middles have the same lowest position, highest position first.
    shelves: Vec<Shelf>,
    /// The same by that position.
    shelf_at: Vec<Option<Shelf>>,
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
    /// The row's positions that have a value, highest first.
    present: Vec<Present>,
    /// The numbers of its tuples of one length, and room for those of the next. Both have slack at the end.
    blocks: Vec<u32>,
    longer: Vec<u32>,
    /// For each run of blocks with equally many words, that count and where the run ends.
    runs: Vec<(usize, usize)>,
    tails: Vec<u64>,
    /// How many uncovered tuples each own value would cover, then padding.
    pub scores: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Present {
    position: usize,
    cell: usize,
    /// How many of the numbered tuples lie wholly above it.
    above: usize,
}

impl<'a> Table<'a> {
    /// A table with every tuple uncovered. Of `parts` tables, each of which takes its `part`, one has each tuple.
    pub fn new(layout: &'a Layout, position: usize, part: usize, parts: usize) -> Table<'a> {
        let size = layout.sizes[position];
        let lanes = if size < 8 { size.next_power_of_two() } else { size.next_multiple_of(8) };
        let mut above = vec![vec![1; position]];
        for length in 1..layout.strength.saturating_sub(2) {
            let mut counts = vec![0; position];
            for at in (1..position).rev() {
                let has_room = at + length + 1 >= layout.strength;
                counts[at - 1] = counts[at] + if has_room { layout.sizes[at] * above[length - 1][at] } else { 0 };
            }
            above.push(counts);
        }
        let mut table = Table {
            layout,
            position,
            lanes,
            above,
            shelves: Vec::new(),
            shelf_at: vec![None; position + 1],
            bits: Vec::new(),
            uncovered: 0,
        };
        match layout.strength {
            // At strength 1 there is no tail, and one bit that every row has stands in.
            1 => table.add_shelf(0, 1, 1),
            2 => table.add_shelf(position, layout.offsets[position], 1),
            _ => {
                for pivot in (1..position).rev().filter(|pivot| pivot % parts == part) {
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
        self.shelf_at[pivot] = Some(*self.shelves.push_mut(Shelf { pivot, start, words }));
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
    pub fn meet<S: Simd>(&self, simd: S, row: &[Cell], meeting: &mut Meeting) {
        let Meeting { present, blocks, longer, runs, tails, .. } = meeting;
        let layout = self.layout;
        if tails.len() != layout.words(self.position).max(1) || blocks.is_empty() {
            *tails = vec![0; layout.words(self.position).max(1)];
            for numbers in [&mut *blocks, &mut *longer] {
                numbers.resize(numbers.len().max(16), 0);
            }
        }
        present.clear();
        runs.clear();
        tails.iter_mut().for_each(|word| *word = 0);
        blocks[0] = 0;
        if layout.strength == 1 {
            tails[0] = 1;
            return runs.push((1, 1));
        }
        for position in (0..self.position).rev() {
            if let Some(cell) = layout.cell(row, position) {
                set(tails, layout.offsets[position] + cell);
                present.push(Present { position, cell, above: 1 });
            }
        }
        if layout.strength == 2 {
            return runs.push((tails.len(), 1));
        }
        // The tuples whose lowest position is p are those above p, one shorter, each with p's value.
        for ([shorter, own], length) in self.above.array_windows().zip(1..) {
            let mut count = 0;
            for Present { position, cell, above } in present.iter_mut() {
                let first = own[*position] + *cell * shorter[*position];
                let added = if *position + length + 1 >= layout.strength { *above } else { 0 };
                append(simd, longer, count, blocks, added, first, 1);
                (*above, count) = (count, count + added);
            }
            std::mem::swap(blocks, longer);
        }
        let (longest, mut count) = (&self.above[self.above.len() - 1], 0);
        for &Present { position, cell, above } in present.iter() {
            let Some(shelf) = self.shelf_at[position] else { continue };
            let step = shelf.words * self.lanes;
            append(simd, longer, count, blocks, above, shelf.start + cell * longest[position] * step, step);
            count += above;
            match runs.last_mut() {
                Some((words, end)) if *words == shelf.words => *end = count,
                _ => runs.push((shelf.words, count)),
            }
        }
        std::mem::swap(blocks, longer);
    }

    /// Finds the blocks that `row` meets, and scores each own value.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, row: &[Cell], meeting: &mut Meeting) {
        self.meet(simd, row, meeting);
        let Meeting { blocks, runs, tails, scores, .. } = meeting;
        scores.resize(self.lanes.max(8), 0);
        let shift = self.lanes.ilog2();
        for (vector, scores) in scores.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let (mut sum, mut start) = (u64x8::splat(simd, 0), 0);
            for &(words, end) in runs.iter() {
                let (blocks, tails) = (&blocks[std::mem::replace(&mut start, end)..end], &tails[..words]);
                if self.lanes >= 8 {
                    for (word, &tail) in tails.iter().enumerate().filter(|(_, tail)| **tail != 0) {
                        sum += self.count(simd, blocks, word * self.lanes + 8 * vector, u64x8::splat(simd, tail));
                    }
                    continue;
                }
                // With few own values, a vector spans several words.
                let word_of_lane = u64x8::from_fn(simd, |lane| lane as u64) >> shift;
                for (chunk, tails) in tails.chunks(8 >> shift).enumerate() {
                    let mut mask = u64x8::splat(simd, 0);
                    for (word, &tail) in tails.iter().enumerate() {
                        mask = word_of_lane.simd_eq(word as u64).select(u64x8::splat(simd, tail), mask);
                    }
                    sum += self.count(simd, blocks, 8 * chunk, mask);
                }
            }
            if self.lanes <= 4 {
                sum += sum.rotate_elements_left::<4>();
            }
            if self.lanes <= 2 {
                sum += sum.rotate_elements_left::<2>();
            }
            if self.lanes == 1 {
                sum += sum.rotate_elements_left::<1>();
            }
            sum.store_array(scores);
        }
    }

    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, blocks: &[u32], offset: usize, mask: u64x8<S>) -> u64x8<S> {
        let (bits, mut sum) = (&self.bits[offset..], u64x8::splat(simd, 0));
        for &block in blocks {
            sum += (u64x8::from_slice(simd, &bits[block as usize..block as usize + 8]) & mask).count_ones();
        }
        sum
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
    /// The last come first: they have the parameters with most values, and are the hardest to place.
    pub fn leftovers(&self) -> impl Iterator<Item = (usize, u64)> {
        self.bits.iter().copied().enumerate().rev().filter(|word| word.1 != 0)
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

/// Writes the first `count` of `numbers` to `target` from `at` on, each times `step` plus `first`.
/// It works in whole vectors, so it also reads and writes some slack.
#[inline(always)]
fn append<S: Simd>(
    simd: S,
    target: &mut Vec<u32>,
    at: usize,
    numbers: &[u32],
    count: usize,
    first: usize,
    step: usize,
) {
    if target.len() < at + count + 16 {
        target.resize(2 * (at + count + 16), 0);
    }
    for start in (0..count).step_by(16) {
        let numbers = u32x16::from_slice(simd, &numbers[start..start + 16]);
        (numbers * step as u32 + first as u32).store_slice(&mut target[at + start..at + start + 16]);
    }
}
