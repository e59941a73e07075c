//! The tuples that runs have covered so far, and what further runs would add.
//!
//! A tuple is a prefix of all but its last value, and one bit among the values of the later columns.
//! A row is a set of such bits too, so one word settles up to 64 of its tuples.

use itertools::Itertools;
use rayon::prelude::*;

use crate::model::Cell;
use crate::plan::space::Space;
use crate::suite::{Column, Group};

/// Less work than this, in prefixes times rows, is not worth another thread.
const LEAST_SHARE: usize = 8192;

/// What runs add.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gain {
    /// Of all groups, by their weights.
    pub worth: u64,
    /// The tuples that a plan reports.
    pub tuples: u64,
}

pub struct Ledger<'a> {
    sheets: Vec<Sheet<'a>>,
}

/// The tuples of one group.
struct Sheet<'a> {
    columns: &'a [Column],
    /// Each of the group's columns, with the bit of its first value.
    starts: Vec<(usize, usize)>,
    /// The weight of each bit.
    weights: Vec<u64>,
    is_weighted: bool,
    prefixes: Vec<Prefix>,
}

struct Prefix {
    columns: Vec<usize>,
    /// The first bit of the later columns.
    later: usize,
    /// For each combination of its values, the words from that bit on.
    seen: Vec<u64>,
}

impl<'a> Ledger<'a> {
    pub fn new(space: &'a Space) -> Ledger<'a> {
        Ledger { sheets: space.wishes.groups.iter().map(|group| Sheet::new(&space.wishes.columns, group)).collect() }
    }

    /// The steps that one row takes.
    pub fn breadth(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.prefixes.len() * sheet.weights.len().div_ceil(128)).sum()
    }

    /// What `rows` would add together.
    pub fn gain(&mut self, rows: &[&[Cell]]) -> Gain {
        self.enter(rows, false)
    }

    /// Counts `row` as run, and gives what it added.
    pub fn take(&mut self, row: &[Cell]) -> Gain {
        self.enter(&[row], true)
    }

    fn enter(&mut self, rows: &[&[Cell]], keep: bool) -> Gain {
        let gains = self.sheets.iter_mut().map(|sheet| sheet.enter(rows, keep));
        gains.reduce(|own, more| own.plus(Gain { tuples: 0, ..more })).unwrap_or_default()
    }
}

impl Gain {
    fn plus(self, other: Gain) -> Gain {
        Gain { worth: self.worth.saturating_add(other.worth), tuples: self.tuples + other.tuples }
    }
}

fn weight(column: &Column, cell: usize) -> u64 {
    column.weights.get(cell).map_or(1, |&weight| weight.into())
}

impl<'a> Sheet<'a> {
    fn new(columns: &'a [Column], group: &Group) -> Sheet<'a> {
        let (mut starts, mut weights) = (Vec::new(), Vec::new());
        for &at in &group.parameters {
            starts.push((at, weights.len()));
            weights.extend((0..columns[at].counted).map(|cell| weight(&columns[at], cell)));
        }
        let prefix = |positions: Vec<usize>| {
            let later = starts[positions.last().map_or(0, |last| last + 1)].1;
            let own = positions.iter().map(|&position| starts[position].0).collect_vec();
            let combinations: usize = own.iter().map(|&at| columns[at].counted).product();
            Prefix { columns: own, later, seen: vec![0; combinations * (weights.len().div_ceil(64) - later / 64)] }
        };
        let prefixes = (0..starts.len() - 1).combinations(group.strength - 1).map(prefix).collect();
        Sheet { columns, starts, is_weighted: weights.iter().any(|&weight| weight != 1), weights, prefixes }
    }

    fn enter(&mut self, rows: &[&[Cell]], keep: bool) -> Gain {
        let (columns, words) = (self.columns, self.weights.len().div_ceil(64));
        let mut bits = vec![0u64; rows.len() * words];
        for (row, bits) in rows.iter().zip(bits.chunks_mut(words)) {
            let counted = self.starts.iter().filter(|&&(at, _)| usize::from(row[at]) < columns[at].counted);
            counted.map(|&(at, start)| start + usize::from(row[at])).for_each(|bit| bits[bit / 64] |= 1 << (bit % 64));
        }
        let weights = self.is_weighted.then_some(&self.weights[..]);
        let enter = |prefixes: &mut [Prefix]| {
            let (mut gain, mut added) = (Gain::default(), Vec::new());
            for prefix in prefixes {
                for (row, bits) in rows.iter().zip(bits.chunks(words)) {
                    gain = gain.plus(prefix.enter(columns, weights, row, bits, &mut added));
                }
                added.drain(..).filter(|_| !keep).for_each(|(at, new)| prefix.seen[at] ^= new);
            }
            gain
        };
        let share = (LEAST_SHARE / rows.len().max(1)).max(1);
        match self.prefixes.len() > share {
            true => self.prefixes.par_chunks_mut(share).map(enter).reduce(Gain::default, Gain::plus),
            false => enter(&mut self.prefixes),
        }
    }
}

impl Prefix {
    /// Sets the row's `bits`, and notes in `added` those that are new.
    fn enter(
        &mut self,
        columns: &[Column],
        weights: Option<&[u64]>,
        row: &[Cell],
        bits: &[u64],
        added: &mut Vec<(usize, u64)>,
    ) -> Gain {
        let (mut combination, mut gain, first) = (0, Gain::default(), self.later / 64);
        for &at in &self.columns {
            if usize::from(row[at]) >= columns[at].counted {
                return gain;
            }
            combination = combination * columns[at].counted + usize::from(row[at]);
        }
        let mut mask = u64::MAX << (self.later % 64);
        for (word, own) in bits.iter().enumerate().skip(first) {
            let at = combination * (bits.len() - first) + word - first;
            let new = own & std::mem::replace(&mut mask, u64::MAX) & !self.seen[at];
            if new != 0 {
                self.seen[at] |= new;
                added.push((at, new));
                let tuples = new.count_ones().into();
                let worth = weights.map_or(tuples, |weights| self.weigh(columns, row, &weights[word * 64..], new));
                gain = gain.plus(Gain { worth, tuples });
            }
        }
        gain
    }

    fn weigh(&self, columns: &[Column], row: &[Cell], weights: &[u64], bits: u64) -> u64 {
        let own: u64 = self.columns.iter().map(|&at| weight(&columns[at], row[at].into())).product();
        let rests = std::iter::successors(Some(bits), |&rest| Some(rest & rest.wrapping_sub(1)));
        own * rests.map_while(u64::lowest_one).map(|bit| weights[bit as usize]).sum::<u64>()
    }
}
