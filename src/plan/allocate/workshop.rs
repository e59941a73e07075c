//! Tries small changes on a finished set of machines, to answer "what if?". Each is undone before the next.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::floor::{Floor, NONE};
use super::score::{Scale, Score};
use crate::plan::space::{Build, Space, Wanted};
use crate::suite::Tuple;

/// The machines that are tried as the place for a tuple, and the attempts on each.
const TARGETS: usize = 48;
const ATTEMPTS: usize = 24;

/// A machine's position, with its new units or none if it is taken apart. One past the last is a new machine.
pub type Refit = (usize, Option<Build>);

pub struct Workshop<'a> {
    floor: Floor<'a>,
    score: Score<'a>,
    /// The units of each machine before any change, and its sorts and class. The last machine is not built.
    units: Vec<Vec<usize>>,
    shapes: Vec<Option<(Vec<usize>, usize)>>,
    /// Which machines are pinned.
    locked: Vec<bool>,
    rng: Pcg64Mcg,
}

impl Workshop<'_> {
    /// Lends `job` a workshop that holds `builds`, all of which can be built.
    pub fn with<T>(space: &Space, builds: &[Build], job: impl FnOnce(&mut Workshop) -> T) -> T {
        let (scale, mut floor) = (Scale::new(space, builds.len() + 1), Floor::new(space, builds.len() + 1));
        let mut score = Score::new(&scale);
        for (machine, build) in builds.iter().enumerate() {
            let units = build.iter().enumerate().map(|(slot, unit)| unit.unwrap_or(floor.emptiness(slot)));
            floor.lay_out(machine, &units.collect_vec());
            floor.keep();
        }
        let shapes = (0..=builds.len()).map(|machine| shape(&floor, machine)).collect_vec();
        for (sorts, class) in shapes.iter().flatten() {
            score.change(None, Some((sorts, *class)));
            score.keep();
        }
        let mut locked = vec![false; shapes.len()];
        pinned_units(space).into_iter().filter_map(|unit| floor.owner(unit)).for_each(|machine| locked[machine] = true);
        let units = floor.at.chunks(floor.slots).map(<[_]>::to_vec).collect();
        job(&mut Workshop { floor, score, units, shapes, locked, rng: Pcg64Mcg::seed_from_u64(0) })
    }

    /// The worth that only this machine covers.
    pub fn worth_of(&mut self, machine: usize) -> f64 {
        self.floor.dismantle(machine);
        -self.undo()
    }

    /// A change after which its first machine could hold `tuple`: the best of many, by its worth and its moves.
    pub fn swap_for(&mut self, tuple: &Tuple, may_add: bool) -> Option<Vec<Refit>> {
        let (space, vacant) = (self.floor.space, self.units.len() - 1);
        let classes = space.classes.allowing(tuple);
        let misfits = |machine: usize| {
            let sorts = self.shapes[machine].iter().flat_map(|shape| shape.0.iter().enumerate());
            sorts.filter(|&(slot, &sort)| !space.suits(tuple, slot, sort)).count()
        };
        // Plans list their most valuable machines first.
        let targets = (0..vacant).rev().filter(|&it| !self.locked[it]).sorted_by_key(|&it| misfits(it)).take(TARGETS);
        let targets = targets.collect_vec();
        // Moves take a person: changing every part twice over weighs as much as losing a usual machine.
        let usual = targets.iter().map(|&machine| self.worth_of(machine)).sum::<f64>() / targets.len().max(1) as f64;
        let move_cost = usual.max(1.0) / (2 * self.floor.slots) as f64;
        let free = |unit: &usize| self.floor.owner(*unit).is_none();
        let is_spare = space.sorts.all.iter().map(|it| it.units.is_empty() || it.units.iter().any(free)).collect_vec();
        let loose = |unit: &usize| self.floor.owner(*unit).is_none_or(|machine| !self.locked[machine]);
        let is_loose = space.sorts.all.iter().map(|it| it.units.is_empty() || it.units.iter().any(loose)).collect_vec();
        let mut best: Option<(f64, Vec<Refit>)> = None;
        for target in targets.into_iter().chain(may_add.then_some(vacant)) {
            let own = self.shapes[target].clone().map(|shape| shape.0).unwrap_or_default();
            let cost = &|_: &[usize], slot: usize, sort: usize| {
                let moves = if own.get(slot) == Some(&sort) { 0 } else { 2 - usize::from(is_spare[sort]) };
                (is_loose[sort] && space.suits(tuple, slot, sort)).then_some(moves)
            };
            let find =
                |budget, rng: &mut _| space.diagram.find(&Wanted { cost, budget, class: &|it| classes[it] }, rng);
            let Some(least) = (0..=2 * self.floor.slots).find(|&it| find(it, &mut self.rng).is_some()) else {
                continue;
            };
            for attempt in 0..ATTEMPTS {
                let is_whole = find(least + attempt % 3, &mut self.rng).is_some_and(|it| self.refit(target, &it));
                if !is_whole {
                    self.floor.undo();
                    continue;
                }
                let (refits, moves) = (self.refits(target), self.moves());
                let merit = self.undo() - move_cost * moves as f64;
                if best.as_ref().is_none_or(|best| merit > best.0) {
                    best = Some((merit, refits));
                }
            }
        }
        best.map(|best| best.1)
    }

    /// Tries so many random machines, new or in place of an old one, that take some units that are `for_sale`.
    /// Gives each set of such units with the most worth that it added.
    pub fn shop(&mut self, for_sale: &[bool], tries: usize, may_add: bool) -> BTreeMap<Vec<usize>, f64> {
        let (space, vacant, mut found) = (self.floor.space, self.units.len() - 1, BTreeMap::new());
        let owned = |&unit: &usize| !for_sale[unit] && self.floor.owner(unit).is_none();
        let is_spare = space.sorts.all.iter().map(|it| it.units.is_empty() || it.units.iter().any(owned)).collect_vec();
        for _ in 0..tries {
            let is_new = vacant == 0 || may_add && self.rng.random();
            let target = if is_new { vacant } else { self.rng.random_range(0..vacant) };
            let (own, old) = (self.shapes[target].as_ref().map_or(&[][..], |it| &it.0), &self.units[target]);
            let cost =
                |slot: usize, sort| Some(usize::from(own.get(slot) != Some(&sort) && !(is_new && is_spare[sort])));
            let dislike = |floor: &Floor, slot: usize, unit: usize| {
                floor.owner(unit).is_none().then(|| usize::from(old[slot] != unit) + usize::from(for_sale[unit]))
            };
            self.floor.dismantle(target);
            let budget = self.rng.random_range(1..=self.floor.slots.min(if is_new { usize::MAX } else { 3 }));
            let sorts = self.floor.find(cost, budget, |_| true, &mut self.rng).filter(|_| !self.locked[target]);
            if !sorts.is_some_and(|sorts| self.floor.realise(target, &sorts, dislike)) {
                self.floor.undo();
                continue;
            }
            let bought = self.floor.build(target).into_iter().flatten().filter(|&unit| for_sale[unit]).collect_vec();
            let (worth, best) = (self.undo(), found.entry(bought).or_insert(f64::MIN));
            *best = worth.max(*best);
        }
        found
    }

    /// Gives `target` these sorts, whoever has them. Those that lose a part are mended from the shelf, or taken apart.
    fn refit(&mut self, target: usize, sorts: &[usize]) -> bool {
        let (units, locked, chance) = (&self.units, &self.locked, self.rng.random::<u32>() as usize);
        self.floor.dismantle(target);
        let dislike = |floor: &Floor, slot: usize, unit: usize| match floor.owner(unit) {
            None => Some(usize::from(units[target][slot] != unit)),
            Some(owner) => (!locked[owner]).then_some(2 + (owner + chance) % locked.len()),
        };
        if !self.floor.realise(target, sorts, dislike) {
            return false;
        }
        let donors = self.floor.touched.iter().copied().filter(|&machine| machine != target).collect_vec();
        for donor in donors {
            self.floor.dismantle(donor);
            let own = self.shapes[donor].as_ref().map_or(&[][..], |shape| &shape.0);
            let cost = |slot: usize, sort| Some(usize::from(own.get(slot) != Some(&sort)));
            let sorts =
                (0..=self.floor.slots).find_map(|budget| self.floor.find(cost, budget, |_| true, &mut self.rng));
            let dislike = |floor: &Floor, slot: usize, unit: usize| {
                floor.owner(unit).is_none().then_some(usize::from(units[donor][slot] != unit))
            };
            if !sorts.is_some_and(|sorts| self.floor.realise(donor, &sorts, dislike)) {
                self.floor.dismantle(donor);
            }
        }
        true
    }

    fn refits(&self, first: usize) -> Vec<Refit> {
        let is_changed = |&machine: &usize| machine != first && self.floor.machine(machine) != self.units[machine];
        let others = self.floor.touched.iter().copied().filter(is_changed);
        let refit = |machine| (machine, (self.floor.machine(machine)[0] != NONE).then(|| self.floor.build(machine)));
        std::iter::once(first).chain(others).map(refit).collect()
    }

    fn moves(&self) -> usize {
        let places = self.floor.touched.iter().flat_map(|&it| self.floor.machine(it).iter().zip(&self.units[it]));
        places.filter(|(new, old)| new != old).count()
    }

    /// Undoes the changes, and gives the worth that they had added.
    fn undo(&mut self) -> f64 {
        let mut worth = 0.0;
        for &machine in &self.floor.touched {
            let new = shape(&self.floor, machine);
            let [old, new] = [&self.shapes[machine], &new].map(|it| it.as_ref().map(|it| (&it.0[..], it.1)));
            worth += self.score.change(old, new);
        }
        self.score.undo();
        self.floor.undo();
        worth
    }
}

/// The sorts and class of a machine that is built.
fn shape(floor: &Floor, machine: usize) -> Option<(Vec<usize>, usize)> {
    let sorts: Vec<usize> =
        floor.machine(machine).iter().map(|&it| Some(floor.items.get(it)?.sort)).collect::<Option<_>>()?;
    let class = floor.space.diagram.class_of(|slot| sorts[slot])?;
    Some((sorts, class))
}

fn pinned_units(space: &Space) -> Vec<usize> {
    let homes = super::Homes::new(space, None).unwrap_or_default();
    homes.all.into_iter().filter(|home| home.pinned).flat_map(|home| home.units).collect()
}
