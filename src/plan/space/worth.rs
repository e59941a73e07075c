//! What machines are worth, without generating a run.
//!
//! A tuple is some hardware values, its *family*, and software values for the rest. Software tuples
//! that the same classes allow form one *atom*. A machine covers, in each family that it has, the
//! atoms that its class allows: so machines together cover, in each family, a union of atoms.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::classes::{Classes, Component};
use crate::logic::Judge;
use crate::model::Cell;
use crate::suite::{Column, Group};

/// Software tuples of one size that the same classes allow.
#[derive(Clone, Debug)]
pub struct Atom {
    pub classes: FixedBitSet,
    /// How many there are, or the sum of their weights. It is a whole number.
    pub weight: f64,
}

/// The tuples of one group.
#[derive(Clone, Debug)]
pub struct Worth {
    /// The group's hardware columns.
    pub hardware: Vec<usize>,
    /// For each number of hardware values in a tuple, the atoms that complete it.
    pub atoms: Vec<Vec<Atom>>,
}

/// The weight of software tuples, by their size and by who allows them.
type Tally = IndexMap<(usize, FixedBitSet), f64, FxBuildHasher>;

impl Worth {
    /// Columns before `first` are hardware.
    pub fn new(classes: &Classes, columns: &[Column], first: usize, group: &Group) -> Worth {
        let mut tally = Tally::from_iter([((0, classes.alive.clone()), 1.0)]);
        let within = |component| within(component, columns, group, classes.alive.len());
        for part in classes.components.par_iter().map(within).collect::<Vec<_>>() {
            let mut next = tally.clone();
            for (((size, own), weight), ((more, other), factor)) in tally.iter().cartesian_product(&part) {
                if size + more <= group.strength && !own.is_disjoint(other) {
                    *next.entry((size + more, own & other)).or_default() += weight * factor;
                }
            }
            tally = next;
        }
        let mut atoms = vec![Vec::new(); group.strength + 1];
        for ((size, classes), weight) in tally {
            atoms[group.strength - size].push(Atom { classes, weight });
        }
        Worth { hardware: group.parameters.iter().copied().filter(|&column| column < first).collect(), atoms }
    }

    /// Each set of hardware columns that some tuple has, smallest first.
    pub fn subsets(&self) -> Vec<Vec<usize>> {
        let sizes = self.atoms.iter().positions(|atoms| !atoms.is_empty());
        sizes.flat_map(|size| self.hardware.iter().copied().combinations(size)).collect()
    }

    /// The weight of the software tuples that complete `size` hardware values on any of `classes`.
    pub fn of(&self, size: usize, classes: &[u32]) -> f64 {
        let allowed = |atom: &&Atom| classes.iter().any(|&class| atom.classes[class as usize]);
        self.atoms[size].iter().filter(allowed).map(|atom| atom.weight).sum()
    }
}

/// The tuples, not empty, that lie within one component.
fn within(component: &Component, columns: &[Column], group: &Group, classes: usize) -> Tally {
    let own = component.columns.iter().copied().filter(|column| group.parameters.contains(column)).collect_vec();
    let from = |first: usize| {
        let judges = component.variants.iter().map(|(logic, _)| logic.judge()).collect_vec();
        let everyone = (0..judges.len()).collect_vec();
        let mut walk =
            Walk { columns, strength: group.strength, judges, tuple: Vec::new(), tally: IndexMap::default() };
        walk.extend(&own[first..], &everyone, 1.0);
        walk.tally
    };
    let mut tally = Tally::default();
    for (key, weight) in (0..own.len()).into_par_iter().map(from).collect::<Vec<_>>().into_iter().flatten() {
        let mut allowing = FixedBitSet::with_capacity(classes);
        key[1..].iter().for_each(|&variant| allowing.union_with(&component.variants[variant].1));
        *tally.entry((key[0], allowing)).or_default() += weight;
    }
    tally
}

struct Walk<'a> {
    columns: &'a [Column],
    strength: usize,
    judges: Vec<Judge<'a>>,
    tuple: Vec<(usize, Cell)>,
    /// The key is a tuple's size, and then the variants that allow it.
    tally: IndexMap<Vec<usize>, f64, FxBuildHasher>,
}

impl Walk<'_> {
    /// Adds each value of the first of `columns` to the tuple, and goes on with the others.
    fn extend(&mut self, columns: &[usize], variants: &[usize], weight: f64) {
        let (column, mut key) = (&self.columns[columns[0]], Vec::new());
        for cell in 0..column.counted {
            self.tuple.push((columns[0], cell as Cell));
            key.clear();
            key.push(self.tuple.len());
            key.extend(variants.iter().filter(|&&variant| self.judges[variant].allows_tuple(&self.tuple)));
            if key.len() > 1 {
                let weight = weight * column.weights.get(cell).map_or(1.0, |&weight| weight.into());
                match self.tally.get_mut(&key) {
                    Some(sum) => *sum += weight,
                    None => _ = self.tally.insert(key.clone(), weight),
                }
                if self.tuple.len() < self.strength {
                    (1..columns.len()).for_each(|next| self.extend(&columns[next..], &key[1..], weight));
                }
            }
            self.tuple.pop();
        }
    }
}
