//! Sorts: units that can take each other's place in every machine.
//!
//! The inventory's classes ignore hosts and what was seen together. Sorts split them where either
//! matters, so that whether a machine can be built depends on its sorts alone.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Hardware;
use crate::inventory::Lab;
use crate::model::{BLANK, Cell, Row};

/// Interchangeable units, or the emptiness of one optional slot.
#[derive(Clone, Debug, Default)]
pub struct Sort {
    /// None for an empty slot.
    pub units: Vec<usize>,
    /// The first slot that takes it.
    pub slot: usize,
    /// The sort of its units' hosts.
    pub host: Option<usize>,
    /// How many of its units one machine can have.
    pub per_machine: usize,
    /// Whether its host may sit in any of several slots, so that no one pair of slots shows it to be there.
    pub seeks_host: bool,
}

#[derive(Clone, Debug)]
pub struct Sorts {
    pub all: Vec<Sort>,
    /// For each slot, the sorts that it takes, in rising order. An optional slot's last is its emptiness.
    pub choices: Vec<Vec<usize>>,
    /// For each sort, those that may share a machine with it.
    pub fits: Vec<FixedBitSet>,
    /// For each hardware column, the cell that each sort gives it.
    pub cells: Vec<Row>,
    of_unit: Vec<usize>,
}

/// What tells the units of one class apart.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Mark {
    Alone(usize),
    /// The machine that it sits in, and its row.
    Company(Option<usize>, usize),
    /// Its class, and the marks of what is built into it.
    Family(usize, Vec<Mark>),
}

impl Sorts {
    pub fn new(lab: &Lab, hardware: &[Hardware]) -> Sorts {
        let first_slot = |unit: usize| lab.slots.iter().position(|slot| slot.units.contains(&unit)).unwrap_or(0);
        let (groups, mut of_unit) = (interchangeable(lab), vec![0; lab.units.len()]);
        for (sort, units) in groups.iter().enumerate() {
            units.iter().for_each(|&unit| of_unit[unit] = sort);
        }
        let sort = |units: Vec<usize>| {
            let (slot, host) = (first_slot(units[0]), lab.units[units[0]].host);
            let per_machine = units.iter().filter(|&&unit| lab.units[unit].host == host).count();
            let seeks_host = host.is_some_and(|host| slots_of(lab, host) > 1 || first_slot(host) == slot);
            Sort { slot, host: host.map(|host| of_unit[host]), per_machine, seeks_host, units }
        };
        let mut all = groups.into_iter().map(sort).collect_vec();
        let real = |slot: usize| all.iter().positions(|sort| lab.slots[slot].units.contains(&sort.units[0])).collect();
        let mut choices: Vec<Vec<usize>> = (0..lab.slots.len()).map(real).collect();
        for slot in lab.slots.iter().positions(|slot| slot.optional) {
            choices[slot].push(all.len());
            all.push(Sort { slot, per_machine: 1, ..Sort::default() });
        }
        let mut sorts = Sorts { all, choices, fits: Vec::new(), cells: Vec::new(), of_unit };
        sorts.fits = (0..sorts.all.len()).into_par_iter().map(|sort| sorts.fitting(lab, sort)).collect();
        sorts.cells = hardware.iter().map(|column| sorts.cells_of(lab, column)).collect();
        sorts
    }

    /// The sort of a unit, or of no unit in an optional `slot`.
    pub fn of(&self, slot: usize, unit: Option<usize>) -> usize {
        unit.map_or_else(|| self.choices[slot][self.choices[slot].len() - 1], |unit| self.of_unit[unit])
    }

    /// The sort in each slot of a machine.
    pub fn of_machine(&self, machine: &[Option<usize>]) -> Vec<usize> {
        machine.iter().enumerate().map(|(slot, &unit)| self.of(slot, unit)).collect()
    }

    /// How many slots, in all machines, the sort can fill.
    pub fn stock(&self, sort: usize) -> usize {
        if self.all[sort].units.is_empty() { usize::MAX } else { self.all[sort].units.len() }
    }

    fn fitting(&self, lab: &Lab, sort: usize) -> FixedBitSet {
        let fit = |a: &Sort, b: &Sort| match (a.units.first(), b.units.first()) {
            (Some(&a), Some(&b)) => lab.fits(a, b),
            _ => true,
        };
        // Where one slot takes the host's kind, it must hold the host.
        let hosted = |guest: &Sort, other: usize| {
            let host = guest.host.filter(|&host| self.all[host].slot == self.all[other].slot)?;
            let attached = || lab.units[guest.units[0]].host.is_some_and(|host| lab.fits(guest.units[0], host));
            if host == other { Some(attached()) } else { (!guest.seeks_host).then_some(false) }
        };
        let (own, mut fitting) = (&self.all[sort], FixedBitSet::with_capacity(self.all.len()));
        for (at, other) in self.all.iter().enumerate() {
            fitting.set(at, hosted(own, at).or_else(|| hosted(other, sort)).unwrap_or_else(|| fit(own, other)));
        }
        fitting
    }

    fn cells_of(&self, lab: &Lab, column: &Hardware) -> Vec<Cell> {
        let (slot, mut cells) = (&lab.slots[column.slot], vec![BLANK; self.all.len()]);
        for &sort in &self.choices[column.slot] {
            let own =
                self.all[sort].units.first().map_or(&slot.empty, |&unit| &lab.classes[lab.units[unit].class].cells);
            cells[sort] = column.cell(own[column.attribute - slot.attributes.start]);
        }
        cells
    }
}

/// How many slots take the unit's kind.
fn slots_of(lab: &Lab, unit: usize) -> usize {
    lab.slots.iter().filter(|slot| slot.units.contains(&unit)).count()
}

fn interchangeable(lab: &Lab) -> Vec<Vec<usize>> {
    let outward = |unit: usize| std::iter::successors(Some(unit), |&unit| lab.units[unit].host);
    let leans = leaning_on_company(lab);
    // A host and what is built into it are told apart together, or not at all.
    let mut alone = vec![false; lab.units.len()];
    for (at, unit) in lab.units.iter().enumerate() {
        let is_host = !unit.built_in.is_empty();
        if (is_host && slots_of(lab, at) > 1) || (leans[at] && (is_host || unit.host.is_some())) {
            alone[outward(at).last().unwrap_or(at)] = true;
        }
    }
    let mut sorts = IndexMap::<_, Vec<usize>, FxBuildHasher>::default();
    for (at, unit) in lab.units.iter().enumerate() {
        let marks = match outward(at).any(|unit| alone[unit]) {
            true => vec![Mark::Alone(at)],
            false if leans[at] => vec![Mark::Company(unit.installed_in, unit.part)],
            false => outward(at).map(|unit| family(lab, unit)).collect(),
        };
        sorts.entry(marks).or_default().push(at);
    }
    sorts.into_values().collect()
}

fn family(lab: &Lab, unit: usize) -> Mark {
    let unit = &lab.units[unit];
    Mark::Family(unit.class, unit.built_in.iter().map(|&inner| family(lab, inner)).sorted().collect())
}

/// For each unit, whether it fits some other only because they were seen together.
fn leaning_on_company(lab: &Lab) -> Vec<bool> {
    let class_of_row: FxHashMap<usize, usize> = lab.units.iter().map(|unit| (unit.part, unit.class)).collect();
    let housed = lab.units.iter().filter_map(|unit| Some((unit.installed_in?, unit.class)));
    let classes_in = housed.unique().into_group_map();
    let leans = lab.units.iter().map(|unit| {
        let housemates = unit.installed_in.iter().flat_map(|machine| &classes_in[machine]);
        let seen = unit.seen_with.iter().filter_map(|row| class_of_row.get(row));
        housemates.chain(seen).any(|&class| !lab.classes_fit(unit.class, class))
    });
    leans.collect()
}
