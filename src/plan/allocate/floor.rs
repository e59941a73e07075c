//! Which unit sits where, with a way back.
//!
//! Invariant: no unit has two places, and a built-in unit has one only in the machine of its host.

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::plan::space::{Build, Space, Wanted};

/// A place without a unit, and a unit without a place or a host.
pub const NONE: usize = usize::MAX;

/// What the search needs of a unit, close together.
#[derive(Clone, Copy)]
pub struct Item {
    pub sort: usize,
    pub host: usize,
    /// Its place: a machine's number times the number of slots, plus a slot.
    pub place: usize,
    /// Its position on its shelf.
    position: usize,
}

#[derive(Clone)]
pub struct Floor<'a> {
    pub space: &'a Space<'a>,
    pub slots: usize,
    /// The lab's units, then for each slot one that stands for leaving it empty, and never has a place.
    pub items: Vec<Item>,
    /// The unit in each place. A machine that is not built has [`NONE`] throughout.
    pub at: Vec<usize>,
    /// For each slot that is the first of its kind, the free units that are not built in.
    pub shelves: Vec<Vec<usize>>,
    /// For each sort, how many of its units are free.
    free: Vec<usize>,
    /// The places that changed since the last [`Floor::keep`], with what they held.
    pub journal: Vec<(usize, usize)>,
    /// The machines of those places.
    pub touched: Vec<usize>,
}

impl<'a> Floor<'a> {
    pub fn new(space: &'a Space<'a>, machines: usize) -> Floor<'a> {
        let (lab, sorts, slots) = (&space.lab, &space.sorts, space.lab.slots.len());
        let item = |sort, host: Option<usize>| Item { sort, host: host.unwrap_or(NONE), place: NONE, position: 0 };
        let units = lab.units.iter().enumerate().map(|(at, unit)| item(sorts.of(0, Some(at)), unit.host));
        let items = units.chain((0..slots).map(|slot| item(sorts.of(slot, None), None))).collect();
        let free = (0..sorts.all.len()).map(|sort| if sorts.all[sort].units.is_empty() { NONE } else { 0 }).collect();
        let (at, shelves) = (vec![NONE; machines * slots], vec![Vec::new(); slots]);
        let mut floor = Floor { space, slots, items, at, shelves, free, journal: Vec::new(), touched: Vec::new() };
        (0..lab.units.len()).for_each(|unit| floor.release(unit));
        floor
    }

    /// The unit that stands for an empty `slot`.
    pub fn emptiness(&self, slot: usize) -> usize {
        self.space.lab.units.len() + slot
    }

    pub fn is_real(&self, unit: usize) -> bool {
        unit < self.space.lab.units.len()
    }

    pub fn places(&self, machine: usize) -> std::ops::Range<usize> {
        machine * self.slots..(machine + 1) * self.slots
    }

    pub fn machine(&self, machine: usize) -> &[usize] {
        &self.at[self.places(machine)]
    }

    /// A unit, its host, and so on.
    pub fn outward(&self, unit: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(unit), |&unit| Some(self.items[unit].host).filter(|&host| host != NONE))
    }

    /// The machine that has `unit`.
    pub fn owner(&self, unit: usize) -> Option<usize> {
        Some(self.items[unit].place).filter(|&place| place != NONE).map(|place| place / self.slots)
    }

    pub fn build(&self, machine: usize) -> Build {
        self.machine(machine).iter().map(|&unit| self.is_real(unit).then_some(unit)).collect()
    }

    /// Puts `unit` in `place`, whoever has it. If it is built in, its host is in that machine.
    pub fn put(&mut self, place: usize, unit: usize) {
        if self.items[unit].place != NONE {
            self.clear(self.items[unit].place);
        }
        self.clear(place);
        self.record(place, unit);
    }

    /// Frees the unit in `place`, and what is built into it.
    pub fn clear(&mut self, place: usize) {
        let unit = self.at[place];
        if unit != NONE {
            self.record(place, NONE);
            for other in self.places(place / self.slots) {
                if self.at[other] != NONE && self.items[self.at[other]].host == unit {
                    self.clear(other);
                }
            }
        }
    }

    pub fn dismantle(&mut self, machine: usize) {
        self.places(machine).for_each(|place| self.clear(place));
    }

    /// Makes `machine` of exactly these units, which include the hosts of any that are built in.
    pub fn lay_out(&mut self, machine: usize, units: &[usize]) {
        self.dismantle(machine);
        for &unit in units.iter().filter(|&&unit| unit != NONE) {
            if self.items[unit].place != NONE {
                self.clear(self.items[unit].place);
            }
        }
        self.places(machine).zip(units).for_each(|(place, &unit)| self.record(place, unit));
    }

    /// The sorts of a machine that free units can make, and that costs at most `budget`.
    pub fn find(
        &self,
        cost: impl Fn(usize, usize) -> Option<usize>,
        budget: usize,
        class: impl Fn(usize) -> bool,
        rng: &mut Pcg64Mcg,
    ) -> Option<Vec<usize>> {
        let cost = &|path: &[usize], slot, sort| {
            (path.iter().filter(|&&other| other == sort).count() < self.free[sort]).then(|| cost(slot, sort))?
        };
        self.space.diagram.find(&Wanted { cost, budget, class: &class }, rng)
    }

    /// Fills a dismantled machine with units of these sorts. `dislike` ranks a unit for a slot, lowest first,
    /// or rules it out. Those that rank 0 are taken at once.
    pub fn realise(
        &mut self,
        machine: usize,
        sorts: &[usize],
        dislike: impl Fn(&Self, usize, usize) -> Option<usize>,
    ) -> bool {
        let all = &self.space.sorts.all;
        let depth = |slot: &usize| std::iter::successors(Some(sorts[*slot]), |&sort| all[sort].host).count();
        for slot in (0..self.slots).sorted_by_key(depth) {
            let is_here = |unit: usize| self.owner(unit) == Some(machine);
            let may_serve =
                |&&unit: &&usize| !is_here(unit) && (self.items[unit].host == NONE || is_here(self.items[unit].host));
            let ranked = all[sorts[slot]]
                .units
                .iter()
                .filter(may_serve)
                .filter_map(|&unit| Some((dislike(self, slot, unit)?, unit)));
            let unit = match ranked.take_while_inclusive(|&(rank, _)| rank > 0).min() {
                Some((_, unit)) => unit,
                None if all[sorts[slot]].units.is_empty() => self.emptiness(slot),
                None => return false,
            };
            self.put(machine * self.slots + slot, unit);
        }
        true
    }

    /// Like [`Floor::realise`], from the shelf.
    pub fn realise_free(&mut self, machine: usize, sorts: &[usize]) -> bool {
        self.realise(machine, sorts, |floor, _, unit| floor.owner(unit).is_none().then_some(0))
    }

    /// Any unit for `slot`: as often by chance as from a sort by chance, so that rare ones get their turn.
    pub fn pick(&self, slot: usize, rng: &mut Pcg64Mcg) -> usize {
        let (units, choices) = (&self.space.lab.slots[slot].units, &self.space.sorts.choices[slot]);
        if !units.is_empty() && rng.random() {
            return rng.random_range(units.clone());
        }
        match &self.space.sorts.all[choices[rng.random_range(0..choices.len())]].units[..] {
            [] => self.emptiness(slot),
            units => units[rng.random_range(0..units.len())],
        }
    }

    /// The free units for `slot` that are not built in, those freed last at the end.
    pub fn shelf(&self, slot: usize) -> &[usize] {
        &self.shelves[self.space.sorts.all[self.space.sorts.choices[slot][0]].slot]
    }

    pub fn keep(&mut self) {
        self.journal.clear();
        self.touched.clear();
    }

    pub fn undo(&mut self) {
        while let Some((place, unit)) = self.journal.pop() {
            self.set(place, unit);
        }
        self.touched.clear();
    }

    fn record(&mut self, place: usize, unit: usize) {
        self.journal.push((place, self.at[place]));
        if !self.touched.contains(&(place / self.slots)) {
            self.touched.push(place / self.slots);
        }
        self.set(place, unit);
    }

    fn set(&mut self, place: usize, unit: usize) {
        let old = std::mem::replace(&mut self.at[place], unit);
        if self.is_real(old) {
            self.release(old);
        }
        if self.is_real(unit) {
            let Item { sort, host, position, .. } = self.items[unit];
            self.items[unit].place = place;
            self.free[sort] -= 1;
            if host == NONE {
                let shelf = &mut self.shelves[self.space.sorts.all[sort].slot];
                self.items[shelf[shelf.len() - 1]].position = position;
                shelf.swap_remove(position);
            }
        }
    }

    fn release(&mut self, unit: usize) {
        let item = &mut self.items[unit];
        item.place = NONE;
        self.free[item.sort] += 1;
        if item.host == NONE {
            let shelf = &mut self.shelves[self.space.sorts.all[item.sort].slot];
            item.position = shelf.len();
            shelf.push(unit);
        }
    }
}
