//! A gain for each row, stored by bit planes, so that one vector operation updates 512 rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use fearless_simd_macros::simd;

use super::layout::{clear, ones, set};
use crate::model::{Cell, Row};

/// One bit for each of 512 rows.
type Slice = [u64; 8];
const ROWS: usize = 512;
/// Losses are settled once this many values are queued, while they are still in the cache.
const MOST_QUEUED: usize = 8_192;

pub struct Tally {
    /// Where each parameter's values start among `holders`.
    offsets: Vec<usize>,
    blocks: Vec<Block>,
    /// Tuples whose holders are yet to lose 2^level, one after another, by level and strength.
    queues: Vec<Queue>,
}

struct Queue {
    level: usize,
    strength: usize,
    values: Vec<u32>,
}

struct Block {
    /// The rows that have not been taken.
    waiting: Slice,
    /// For each value, the rows that have it. The last, which pads queues, has none.
    holders: Vec<Slice>,
    /// The gains, lowest bit first.
    planes: Vec<Slice>,
}

impl Tally {
    pub fn new(sizes: &[usize], rows: &[Row], gains: &[u64]) -> Tally {
        let offsets = Vec::from_iter(sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))));
        let planes = gains.iter().max().map_or(0, |most| most.bit_width()) as usize;
        let block = |(rows, gains): (&[Row], &[u64])| {
            let holders = vec![[0; 8]; sizes.iter().sum::<usize>() + 1];
            let mut block = Block { waiting: [0; 8], holders, planes: vec![[0; 8]; planes] };
            for (index, (row, &gain)) in rows.iter().zip(gains).enumerate() {
                set(&mut block.waiting, index);
                ones(0, gain).for_each(|plane| set(&mut block.planes[plane], index));
                for (parameter, &cell) in
                    row.iter().enumerate().filter(|&(parameter, &cell)| usize::from(cell) < sizes[parameter])
                {
                    set(&mut block.holders[offsets[parameter] + usize::from(cell)], index);
                }
            }
            block
        };
        Tally { blocks: rows.chunks(ROWS).zip(gains.chunks(ROWS)).map(block).collect(), offsets, queues: Vec::new() }
    }

    /// The first of the waiting rows with the highest gain.
    #[simd]
    pub fn top<S: Simd>(&self, simd: S) -> usize {
        let mut best = None;
        for (number, block) in self.blocks.iter().enumerate().filter(|(_, block)| block.waiting != [0; 8]) {
            let (mut rows, mut gain) = (u64x8::load_array_ref(simd, &block.waiting), 0);
            for plane in block.planes.iter().rev() {
                let higher = rows & u64x8::load_array_ref(simd, plane);
                let any = higher.simd_ne(0).any_true();
                (rows, gain) = (if any { higher } else { rows }, 2 * gain + u64::from(any));
            }
            if best.is_none_or(|(most, _)| gain > most) {
                let first = rows.to_array().into_iter().enumerate().flat_map(|(index, word)| ones(index, word)).next();
                best = first.map(|first| (gain, ROWS * number + first));
            }
        }
        best.expect("a row is waiting").1
    }

    /// Takes a row out of the running, and gives its gain.
    pub fn take(&mut self, row: usize) -> u64 {
        let (block, index) = (&mut self.blocks[row / ROWS], row % ROWS);
        clear(&mut block.waiting, index);
        block.planes.iter().rev().fold(0, |gain, plane| 2 * gain + (plane[index / 64] >> (index % 64) & 1))
    }

    /// Takes 2^`level` from the gain of each row that holds a tuple, at the latest when `settle` is called.
    #[inline]
    pub fn lose(&mut self, level: usize, tuple: impl Iterator<Item = (usize, Cell)>) {
        let strength = tuple.size_hint().0;
        let known = self.queues.iter().position(|queue| (queue.level, queue.strength) == (level, strength));
        let queue = match known {
            Some(index) => &mut self.queues[index],
            None => self.queues.push_mut(Queue { level, strength, values: Vec::new() }),
        };
        tuple.for_each(|(parameter, cell)| queue.values.push((self.offsets[parameter] + usize::from(cell)) as u32));
        if queue.values.len() >= MOST_QUEUED {
            self.settle();
        }
    }

    pub fn settle(&mut self) {
        for queue in self.queues.iter_mut().filter(|queue| !queue.values.is_empty()) {
            let nobody = self.blocks[0].holders.len() as u32 - 1;
            queue.values.resize(queue.values.len().next_multiple_of(8 * queue.strength), nobody);
            dispatch!(Level::new(), simd => subtract(simd, &mut self.blocks, queue));
            queue.values.clear();
        }
    }
}

/// Adds up the holders of eight tuples at a time with carry-save adders, and borrows only what they carry.
#[simd]
fn subtract<S: Simd>(simd: S, blocks: &mut [Block], queue: &Queue) {
    for Block { holders, planes, .. } in blocks.iter_mut().filter(|block| block.waiting != [0; 8]) {
        let mut sums = [u64x8::splat(simd, 0); 3];
        for eight in queue.values.chunks_exact(8 * queue.strength) {
            let mut rows = [u64x8::splat(simd, u64::MAX); 8];
            for at in 0..queue.strength {
                for (tuple, rows) in rows.iter_mut().enumerate() {
                    *rows &= u64x8::load_array_ref(simd, &holders[eight[tuple * queue.strength + at] as usize]);
                }
            }
            for (level, sum) in sums.iter_mut().enumerate() {
                for pair in 0..4 >> level {
                    let (one, other) = (rows[2 * pair], rows[2 * pair + 1]);
                    (rows[pair], *sum) = (one & other | *sum & (one ^ other), *sum ^ one ^ other);
                }
            }
            borrow(simd, planes, queue.level + 3, rows[0]);
        }
        for (level, sum) in sums.into_iter().enumerate() {
            borrow(simd, planes, queue.level + level, sum);
        }
    }
}

#[inline(always)]
fn borrow<S: Simd>(simd: S, planes: &mut [Slice], level: usize, mut owing: u64x8<S>) {
    for plane in planes.iter_mut().skip(level) {
        let had = u64x8::load_array_ref(simd, plane);
        (had ^ owing).store_array(plane);
        owing &= !had;
    }
}
