//! The worth of a set of machines, kept up to date as machines change.
//!
//! Each family has a counter for each atom: how many machines cover it. Four counters share a word,
//! so one addition moves them all, and a table gives the weight of those that are above zero.

use std::ops::Range;

use itertools::Itertools;

use crate::plan::space::{Atom, Space, Worth};

/// One in each of a word's counters.
const ONES: u64 = 0x0001_0001_0001_0001;

/// A counter leaves its top bit free.
pub const MOST_MACHINES: usize = 0x7FFF;

/// A machine that can be built: its sort in each slot, and its class.
pub type Shape<'a> = (&'a [usize], usize);

/// The sets of hardware columns of one size in one group.
struct Level {
    subsets: Range<usize>,
    /// For each word of counters, the weight of each choice of its atoms.
    weights: Vec<[f64; 16]>,
    /// For each class and word, one in the counter of each atom that it allows.
    allowed: Vec<u64>,
}

/// What does not change as machines do.
pub struct Scale {
    levels: Vec<Level>,
    /// For each subset, its first word, and the shift that turns a sum of `steps` into a family's number.
    subsets: Vec<(usize, u32)>,
    /// For each slot, sort and subset.
    steps: Vec<Vec<Vec<u32>>>,
    /// Likewise, the product of the values' weights. Empty if all are 1.
    factors: Vec<Vec<Vec<f32>>>,
    words: usize,
}

impl Scale {
    /// For up to so many `machines`.
    pub fn new(space: &Space, machines: usize) -> Scale {
        let weighted = |group| Worth::new(&space.classes, &space.wishes.columns, space.hardware.len(), group);
        let worths = match space.has_priorities() {
            true => space.wishes.groups.iter().map(weighted).collect(),
            false => vec![space.worth.clone()],
        };
        let mut scale = Scale { levels: vec![], subsets: vec![], steps: vec![], factors: vec![], words: 0 };
        let mut strides = Vec::new();
        for worth in &worths {
            for subsets in worth.subsets().chunk_by(|a, b| a.len() == b.len()) {
                let level = Level::new(space, worth, subsets[0].len(), strides.len()..strides.len() + subsets.len());
                strides.extend(subsets.iter().map(|it| scale.add_subset(space, it, level.weights.len(), machines)));
                scale.levels.push(level);
            }
        }
        scale.steps = tabulate(space, &strides, 0, |sum: u32, _, cell, stride| {
            sum.wrapping_add(stride.wrapping_mul(cell as u32))
        });
        let columns = &space.wishes.columns;
        if columns[..space.hardware.len()].iter().any(|it| it.counted < it.size || !it.weights.is_empty()) {
            scale.factors = tabulate(space, &strides, 1.0, |product, column, cell, _| {
                let weight = columns[column].weights.get(cell).map_or(1.0, |&weight| weight as f32);
                if cell < columns[column].counted { product * weight } else { 0.0 }
            });
        }
        scale
    }

    /// The number of words that a change of machine may touch.
    pub fn breadth(&self) -> usize {
        self.levels.iter().map(|level| level.subsets.len() * level.weights.len()).sum()
    }

    /// Makes room for a subset's families, and gives each of its columns with its stride.
    ///
    /// Where families far outnumber machines they are hashed, and the few that collide are taken for
    /// one. That only steers the search: no count that a plan reports comes from here.
    fn add_subset(&mut self, space: &Space, subset: &[usize], words: usize, machines: usize) -> Vec<(usize, u32)> {
        let columns = || subset.iter().map(|&column| &space.wishes.columns[column]);
        let families = columns().fold(1usize, |product, column| product.saturating_mul(column.size));
        let room = (32 * machines).next_power_of_two().max(1 << 12);
        let hashed = families > room && columns().all(|column| column.weights.is_empty());
        self.subsets.push((self.words, if hashed { 32 - room.ilog2() } else { 0 }));
        self.words += words * if hashed { room } else { families };
        let mut stride = 1;
        let next = |(&column, size): (&usize, usize)| {
            let own = if hashed { 0x9E37_79B1u32.wrapping_pow(column as u32 + 1) } else { stride };
            stride = stride.wrapping_mul(size as u32);
            (column, own)
        };
        subset.iter().zip(columns().map(|column| column.size)).map(next).collect()
    }
}

/// For each slot, sort and subset, folds the subset's columns that the slot sets.
fn tabulate<T: Copy>(
    space: &Space,
    subsets: &[Vec<(usize, u32)>],
    start: T,
    fold: impl Fn(T, usize, usize, u32) -> T,
) -> Vec<Vec<Vec<T>>> {
    let in_slot = |(slot, sorts): (usize, &Vec<usize>)| {
        let mut table = vec![Vec::new(); space.sorts.all.len()];
        for &sort in sorts {
            let in_subset = |subset: &Vec<(usize, u32)>| {
                let own = subset.iter().filter(|(column, _)| space.hardware[*column].slot == slot);
                own.fold(start, |sum, &(column, stride)| {
                    fold(sum, column, space.sorts.cells[column][sort].into(), stride)
                })
            };
            table[sort] = subsets.iter().map(in_subset).collect();
        }
        table
    };
    space.sorts.choices.iter().enumerate().map(in_slot).collect()
}

impl Level {
    fn new(space: &Space, worth: &Worth, size: usize, subsets: Range<usize>) -> Level {
        let words = worth.atoms[size].chunks(4).collect_vec();
        let weigh = |atoms: &&[_]| {
            let chosen = |choice: usize| atoms.iter().enumerate().filter(move |(lane, _)| choice >> lane & 1 == 1);
            std::array::from_fn(|choice| chosen(choice).map(|(_, atom): (_, &Atom)| atom.weight).sum())
        };
        let allowed = (0..space.classes.alive.len()).cartesian_product(&words).map(|(class, atoms)| {
            atoms.iter().positions(|atom| atom.classes[class]).map(|lane| 1u64 << (16 * lane)).sum()
        });
        Level { subsets, weights: words.iter().map(weigh).collect(), allowed: allowed.collect() }
    }

    fn allowed(&self, class: usize) -> &[u64] {
        &self.allowed[class * self.weights.len()..][..self.weights.len()]
    }
}

/// A bit for each counter of a word that is above zero.
fn held(word: u64) -> usize {
    let flags = (word + 0x7FFF * ONES) >> 15 & ONES;
    (flags.wrapping_mul(0x0001_0002_0004_0008) >> 48 & 15) as usize
}

/// One machine's family in each subset.
#[derive(Clone)]
struct Spot {
    sums: Vec<u32>,
    factors: Vec<f32>,
}

impl Spot {
    fn set(&mut self, scale: &Scale, sorts: &[usize]) {
        self.sums.fill(0);
        for (steps, &sort) in scale.steps.iter().zip(sorts) {
            self.sums.iter_mut().zip(&steps[sort]).for_each(|(sum, step)| *sum = sum.wrapping_add(*step));
        }
        if !scale.factors.is_empty() {
            self.factors.fill(1.0);
            for (factors, &sort) in scale.factors.iter().zip(sorts) {
                self.factors.iter_mut().zip(&factors[sort]).for_each(|(product, factor)| *product *= factor);
            }
        }
    }
}

#[derive(Clone)]
pub struct Score<'a> {
    scale: &'a Scale,
    counters: Vec<u64>,
    /// The words that changed since the last [`Score::keep`], as they were.
    journal: Vec<(usize, u64)>,
    spots: [Spot; 2],
}

impl<'a> Score<'a> {
    pub fn new(scale: &'a Scale) -> Score<'a> {
        let spot = Spot { sums: vec![0; scale.subsets.len()], factors: vec![1.0; scale.subsets.len()] };
        Score { scale, counters: vec![0; scale.words], journal: Vec::new(), spots: [spot.clone(), spot] }
    }

    /// Replaces one machine by another, and gives the change in worth.
    pub fn change(&mut self, old: Option<Shape>, new: Option<Shape>) -> f64 {
        let Score { scale, counters, journal, spots } = self;
        for (spot, shape) in spots.iter_mut().zip([old, new]) {
            shape.inspect(|(sorts, _)| spot.set(scale, sorts));
        }
        let mut change = 0.0;
        for level in &scale.levels {
            let [before, after] = [old, new].map(|shape| shape.map(|(_, class)| level.allowed(class)));
            let same_atoms = before == after;
            let mut add = |spot: &Spot, subset: usize, atoms: &[u64], sign: u64| {
                let ((start, shift), factor) = (scale.subsets[subset], spot.factors[subset]);
                let start = start + (spot.sums[subset] >> shift) as usize * atoms.len();
                let words = counters[start..][..if factor == 0.0 { 0 } else { atoms.len() }].iter_mut();
                for (at, ((word, atoms), weights)) in words.zip(atoms).zip(&level.weights).enumerate() {
                    let was = std::mem::replace(word, word.wrapping_add(atoms.wrapping_mul(sign)));
                    journal.push((start + at, was));
                    change += (weights[held(*word)] - weights[held(was)]) * f64::from(factor);
                }
            };
            for subset in level.subsets.clone().filter(|&it| !same_atoms || spots[0].sums[it] != spots[1].sums[it]) {
                before.inspect(|atoms| add(&spots[0], subset, atoms, u64::MAX));
                after.inspect(|atoms| add(&spots[1], subset, atoms, 1));
            }
        }
        change
    }

    pub fn keep(&mut self) {
        self.journal.clear();
    }

    pub fn undo(&mut self) {
        self.journal.drain(..).rev().for_each(|(at, was)| self.counters[at] = was);
    }
}
