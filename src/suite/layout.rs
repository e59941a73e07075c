//! A group's values as bits, so that a row is a bitset and 64 tuples are tested at once.

use std::cmp::Reverse;
use std::iter::successors;

use itertools::Itertools;

use super::{Column, Group};
use crate::model::{Cell, Row};

/// The group's parameters in positions, those with the most values first, as IPOG wants them.
#[derive(Clone)]
pub struct Layout {
    pub strength: usize,
    /// The parameter at each position.
    pub parameters: Vec<usize>,
    /// How many values count at each position.
    pub sizes: Vec<usize>,
    /// The first bit of each position, and last the number of bits.
    pub offsets: Vec<usize>,
    /// The parameter and cell of each bit.
    pub values: Vec<(usize, Cell)>,
}

impl Layout {
    pub fn new(columns: &[Column], group: &Group) -> Layout {
        let mut parameters = group.parameters.iter().copied().sorted_unstable().dedup().collect_vec();
        let strength = group.strength.min(parameters.len()).max(1);
        parameters.retain(|&parameter| columns[parameter].counted > 0 && group.strength > 0);
        parameters.sort_by_key(|&parameter| Reverse(columns[parameter].counted));
        let sizes = parameters.iter().map(|&parameter| columns[parameter].counted).collect_vec();
        let (mut offsets, mut values) = (vec![0], Vec::new());
        for (&parameter, &size) in parameters.iter().zip(&sizes) {
            values.extend((0..size).map(|cell| (parameter, cell as Cell)));
            offsets.push(values.len());
        }
        Layout { strength, parameters, sizes, offsets, values }
    }

    /// The layouts of the groups that have tuples, strongest first.
    pub fn all(columns: &[Column], groups: &[Group]) -> Vec<Layout> {
        let layouts = groups.iter().map(|group| Layout::new(columns, group));
        layouts
            .filter(|layout| layout.len() >= layout.strength)
            .sorted_by_key(|layout| Reverse(layout.strength))
            .collect()
    }

    pub fn len(&self) -> usize {
        self.parameters.len()
    }

    /// The positions at which a tuple can end.
    pub fn ends(&self) -> std::ops::Range<usize> {
        self.strength - 1..self.len()
    }

    /// The words that hold the bits of the positions before `end`.
    pub fn words(&self, end: usize) -> usize {
        self.offsets[end].div_ceil(64)
    }

    /// The value of `row` at `position`, if it has one that counts.
    #[inline]
    pub fn cell(&self, row: &[Cell], position: usize) -> Option<usize> {
        Some(usize::from(row[self.parameters[position]])).filter(|&cell| cell < self.sizes[position])
    }

    /// Each row as a bitset: the first word of every row, then the second, and so on.
    pub fn bitsets(&self, rows: &[Row]) -> Vec<u64> {
        let mut bitsets = vec![0; rows.len() * self.words(self.len())];
        for (index, row) in rows.iter().enumerate() {
            for bit in self.bits(row) {
                bitsets[bit / 64 * rows.len() + index] |= 1 << (bit % 64);
            }
        }
        bitsets
    }

    /// The bits of a row's values.
    pub fn bits(&self, row: &[Cell]) -> impl Iterator<Item = usize> {
        (0..self.len()).filter_map(|position| Some(self.offsets[position] + self.cell(row, position)?))
    }

    /// The worth of the tuples that add to `stem` one of the values whose bits are set in `word`.
    #[inline]
    pub fn worth(&self, weighted: Option<&[Column]>, stem: &[usize], index: usize, word: u64) -> u64 {
        let Some(columns) = weighted else { return word.count_ones().into() };
        let last = ones(index, word).map(|bit| worth(columns, [self.values[bit]])).sum();
        worth(columns, stem.iter().map(|&bit| self.values[bit])).saturating_mul(last)
    }
}

/// The product of a tuple's weights.
pub fn worth(columns: &[Column], tuple: impl IntoIterator<Item = (usize, Cell)>) -> u64 {
    tuple.into_iter().map(|(parameter, cell)| columns[parameter].weight(cell).into()).fold(1, u64::saturating_mul)
}

/// The sum, over all ways to pick `picked` of `factors`, of their product.
pub fn products(factors: impl Iterator<Item = u128>, picked: usize) -> u128 {
    let mut sums = vec![0_u128; picked + 1];
    sums[0] = 1;
    for factor in factors {
        for count in (1..=picked).rev() {
            sums[count] = sums[count].saturating_add(sums[count - 1].saturating_mul(factor));
        }
    }
    sums[picked]
}

#[inline]
pub fn set(bitset: &mut [u64], bit: usize) {
    bitset[bit / 64] |= 1 << (bit % 64);
}

#[inline]
pub fn clear(bitset: &mut [u64], bit: usize) {
    bitset[bit / 64] &= !(1 << (bit % 64));
}

/// The bits below `end` within the word at `index`.
#[inline]
pub fn below(end: usize, index: usize) -> u64 {
    !u64::MAX.unbounded_shl(end.saturating_sub(64 * index).min(64) as u32)
}

/// The numbers of the bits that are set in `word`, which is at `index` in its bitset.
#[inline]
pub fn ones(index: usize, word: u64) -> impl Iterator<Item = usize> {
    let rests = successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.map_while(u64::lowest_one).map(move |bit| 64 * index + bit as usize)
}
