//! Runs as sets, one for each thing that a run can hold.

use fixedbitset::FixedBitSet as Runs;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::model::Value;
use crate::plan::Values;

/// Something that may take part in a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item<'a> {
    /// A parameter or attribute, with a value.
    Value(&'a str, &'a Value),
    /// A machine. Its parts are in no other, so the runs cannot tell it from any one of them.
    Machine(&'a str),
}

/// Which runs hold which items.
pub struct Table<'a> {
    items: IndexMap<Item<'a>, Runs, FxBuildHasher>,
    runs: usize,
}

impl<'a> Table<'a> {
    /// Takes the items of each run.
    pub fn new(rows: &[Vec<Item<'a>>]) -> Table<'a> {
        let mut items = IndexMap::<_, _, FxBuildHasher>::default();
        for (run, row) in rows.iter().enumerate() {
            for &item in row {
                items.entry(item).or_insert_with(|| Runs::with_capacity(rows.len())).insert(run);
            }
        }
        Table { items, runs: rows.len() }
    }

    pub fn runs(&self) -> usize {
        self.runs
    }

    pub fn items(&self) -> std::ops::Range<usize> {
        0..self.items.len()
    }

    pub fn item(&self, item: usize) -> Item<'a> {
        *self.items.get_index(item).expect("it is one of the table's").0
    }

    pub fn holders(&self, item: usize) -> &Runs {
        &self.items[item]
    }

    pub fn is_machine(&self, item: usize) -> bool {
        matches!(self.item(item), Item::Machine(_))
    }

    pub fn has_machine(&self, items: &[usize]) -> bool {
        items.iter().any(|&item| self.is_machine(item))
    }

    /// The values among `items`.
    pub fn values(&self, items: &[usize]) -> Values {
        let values = items.iter().filter_map(|&item| match self.item(item) {
            Item::Value(name, value) => Some((name.to_owned(), value.clone())),
            Item::Machine(_) => None,
        });
        values.collect()
    }

    /// The runs `among` these that hold all of `items`.
    pub fn holding(&self, items: &[usize], among: &Runs) -> Runs {
        let mut runs = among.clone();
        items.iter().for_each(|&item| runs.intersect_with(self.holders(item)));
        runs
    }

    /// The combinations of at most `most` items that, `among` these runs, exactly the runs of `target`
    /// hold. None has a needless item. Smaller ones come first, and those of values before machines.
    pub fn exactly(&self, target: &Runs, among: &Runs, most: usize) -> Vec<Vec<usize>> {
        let mut others = among.clone();
        others.difference_with(target);
        let shared =
            self.items().filter(|&item| target.is_subset(self.holders(item)) && !others.is_subset(self.holders(item)));
        let (machines, values): (Vec<_>, Vec<_>) = shared.partition(|&item| self.is_machine(item));
        let mut found = Vec::new();
        for start in [Vec::new()].into_iter().chain(machines.into_iter().map(|machine| vec![machine])) {
            let mut search =
                Hitting { table: self, shared: &values, others: &others, found: Vec::new(), work: MOST_WORK };
            for size in 1..=most {
                search.extend(&mut start.clone(), &self.holding(&start, &others), size, &mut vec![false; values.len()]);
            }
            found.append(&mut search.found);
        }
        found
    }
}

/// The most combinations that are sought for one set of runs, and the words of memory read for it.
const MOST_FOUND: usize = 12;
const MOST_WORK: usize = 4_000_000;

/// Seeks items such that each of the other runs lacks one of them.
struct Hitting<'a> {
    table: &'a Table<'a>,
    shared: &'a [usize],
    others: &'a Runs,
    found: Vec<Vec<usize>>,
    work: usize,
}

impl Hitting<'_> {
    /// `left` are the other runs that hold all of `chosen`. An item is `barred` once its branch is done.
    fn extend(&mut self, chosen: &mut Vec<usize>, left: &Runs, size: usize, barred: &mut [bool]) {
        let Some(run) = left.minimum() else {
            let needed = |item: &usize| {
                let rest = chosen.iter().copied().filter(|other| other != item).collect_vec();
                rest.is_empty() || !self.table.holding(&rest, self.others).is_clear()
            };
            if chosen.len() == size && chosen.iter().all(needed) {
                self.found.push(chosen.iter().copied().sorted().collect());
            }
            return;
        };
        if chosen.len() >= size {
            return;
        }
        let lacked =
            (0..self.shared.len()).filter(|&at| !barred[at] && !self.table.holders(self.shared[at]).contains(run));
        let lacked = lacked.collect_vec();
        for &at in &lacked {
            self.work = self.work.saturating_sub(left.as_slice().len() + 8);
            if self.work == 0 || self.found.len() == MOST_FOUND {
                break;
            }
            barred[at] = true;
            if chosen.len() + 1 < size || left.is_disjoint(self.table.holders(self.shared[at])) {
                chosen.push(self.shared[at]);
                self.extend(chosen, &(left & self.table.holders(self.shared[at])), size, barred);
                chosen.pop();
            }
        }
        lacked.into_iter().for_each(|at| barred[at] = false);
    }
}
