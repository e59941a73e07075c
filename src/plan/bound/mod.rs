//! How many tuples are possible, and how many of them any one plan can cover. docs/planner.md has the argument.

mod machines;
mod relaxation;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use machines::most_machines;

use super::space::{Families, Space};
use crate::model::{Cell, Row};

/// Counts of tuples, as [`Coverage`](super::Coverage) has them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ceilings {
    pub possible: u64,
    pub bound: u64,
}

pub fn ceilings(space: &Space) -> Ceilings {
    let machines = most_machines(space);
    let by_subset = || {
        let subsets = space.worth.subsets();
        let each = subsets.par_iter().map_init(|| Counter::new(space, machines), |counter, it| counter.count(it));
        each.reduce(Ceilings::default, |a, b| Ceilings { possible: a.possible + b.possible, bound: a.bound + b.bound })
    };
    let (simple, relaxed) = rayon::join(by_subset, || relaxation::bound(space, machines));
    Ceilings { bound: relaxed.map_or(simple.bound, |relaxed| relaxed.min(simple.bound)), ..simple }
}

/// The most runs that the budgets leave room for.
fn most_runs(space: &Space, machines: usize) -> u64 {
    let options = &space.inputs.options;
    let setup: f64 = space.wishes.costly.iter().map(|(_, minutes)| minutes).sum();
    let each =
        options.max_hours.map(|hours| ((super::runs::allowed_minutes(hours) - setup) / options.run_minutes) as u64);
    let in_time = each.map_or(u64::MAX, |each| each.saturating_mul(machines as u64));
    options.max_runs.map_or(in_time, |runs| in_time.min(runs as u64))
}

/// Takes each set of hardware columns alone, as if the parts could be arranged anew for it.
struct Counter<'a> {
    space: &'a Space<'a>,
    families: Families<'a>,
    machines: usize,
    /// For a set of classes and a number of hardware values: the tuples that all allow together, and the best alone.
    weights: FxHashMap<(usize, usize), (u64, u64)>,
}

impl<'a> Counter<'a> {
    fn new(space: &'a Space<'a>, machines: usize) -> Counter<'a> {
        Counter { space, families: Families::new(space), machines, weights: FxHashMap::default() }
    }

    fn count(&mut self, columns: &[usize]) -> Ceilings {
        let (space, size) = (self.space, columns.len());
        // An offer is what one more machine in a family adds at most, and where the family's cells are.
        let (mut possible, mut offers, mut cells) = (0, Vec::new(), Row::new());
        self.families.each(columns, |row, (set, classes)| {
            let (all, best) = *self.weights.entry((set, size)).or_insert_with(|| {
                let alone = classes.iter().map(|&class| space.worth.of(size, &[class]) as u64).max();
                (space.worth.of(size, classes) as u64, alone.unwrap_or(0))
            });
            possible += all;
            let pieces = (0..all).step_by(best.max(1) as usize).take(self.machines);
            offers.extend(pieces.map(|before| (best.min(all - before), cells.len())));
            cells.extend(columns.iter().map(|&column| row[column]));
        });
        offers.sort_unstable_by_key(|offer| std::cmp::Reverse(offer.0));
        let unlimited = offers.iter().take(self.machines).map(|offer| offer.0).sum();
        let slots = columns.iter().map(|&column| space.hardware[column].slot).unique();
        let by_parts = slots.map(|slot| self.best_within_stock(slot, columns, &offers, &cells)).min();
        // A run holds one tuple for each choice of software parameters.
        let group = &space.wishes.groups[0];
        let software = (group.parameters.len() - space.worth.hardware.len()) as u64;
        let per_run =
            (0..(group.strength - size) as u64).fold(1u64, |ways, k| ways.saturating_mul(software - k) / (k + 1));
        let by_runs = most_runs(space, self.machines).saturating_mul(per_run);
        Ceilings { possible, bound: by_parts.unwrap_or(unlimited).min(by_runs) }
    }

    /// The best offers that the parts of one slot suffice for. Such limits form a matroid, so greed is exact.
    fn best_within_stock(&self, slot: usize, columns: &[usize], offers: &[(u64, usize)], cells: &[Cell]) -> u64 {
        let (space, sorts) = (self.space, &self.space.sorts);
        let own = columns.iter().positions(|&column| space.hardware[column].slot == slot).collect_vec();
        let mut stock = FxHashMap::<Row, usize>::default();
        for &sort in &sorts.choices[slot] {
            let count = stock.entry(own.iter().map(|&at| sorts.cells[columns[at]][sort]).collect()).or_default();
            *count = count.saturating_add(sorts.stock(sort));
        }
        let mut key = Row::new();
        let in_stock = |&&(_, start): &&(u64, usize)| {
            key.clear();
            key.extend(own.iter().map(|&at| cells[start + at]));
            stock.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        offers.iter().filter(in_stock).take(self.machines).map(|offer| offer.0).sum()
    }
}
