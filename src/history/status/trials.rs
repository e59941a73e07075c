//! Valid runs that the plan does not have.

use itertools::Itertools;

use super::explain::items;
use crate::history::suspects::Item;
use crate::logic::Judge;
use crate::model::{BLANK, Cell};
use crate::plan::space::{Build, Space};
use crate::plan::{Machine, Plan, Run, Values};

/// How many machines, and how many values of one parameter, are tried.
const MOST_TRIED: usize = 30;

/// What the lab and the model of a plan allow.
pub struct Rules<'a> {
    plan: &'a Plan,
    space: Space<'a>,
}

/// A run that could be made.
pub struct Trial<'a> {
    pub machine: &'a Machine,
    pub run: Option<&'a str>,
    pub software: Values,
}

/// Another part for one slot.
pub struct Swap<'a> {
    pub slot: &'a str,
    pub part: &'a str,
    /// The values that the machine then no longer has.
    pub lost: Vec<Item<'a>>,
}

impl<'a> Rules<'a> {
    pub fn read(plan: &'a Plan) -> Option<Rules<'a>> {
        let space = Space::new(&plan.inputs).ok()?;
        Some(Rules { plan, space })
    }

    fn build(&self, machine: &Machine) -> Option<Build> {
        self.space.builds(std::slice::from_ref(machine))?.pop()
    }

    /// Runs near a failing one: with one value changed, or with one suspect on another machine.
    pub fn variants(&self, (home, run): (&'a Machine, &Run), suspects: &[Vec<Item>]) -> Vec<Trial<'a>> {
        let Some(row) = self.build(home).and_then(|build| self.space.row(&build, run)) else { return Vec::new() };
        let named = |suspect: &Vec<Item>| {
            let is_named = |&column: &usize| {
                suspect.iter().any(|item| matches!(item, Item::Value(name, _) if *name == self.space.name(column)))
            };
            (self.space.hardware.len()..row.len()).filter(is_named).collect_vec()
        };
        let mut wishes = Vec::new();
        for column in suspects.iter().flat_map(named).unique() {
            let cells = 0..self.space.model.parameters[column].positives().min(MOST_TRIED);
            wishes.extend(cells.map(|cell| (home, vec![(column, cell as Cell)])));
        }
        for suspect in suspects {
            let kept = named(suspect).into_iter().map(|column| (column, row[column])).collect_vec();
            let fitting = self.plan.machines.iter().filter(|machine| {
                let held = items(machine, &run.software);
                suspect.iter().all(|item| held.contains(item))
            });
            wishes.extend(fitting.take(MOST_TRIED).map(|machine| (machine, kept.clone())));
        }
        let mut judge = self.space.logic().judge();
        wishes.into_iter().filter_map(|(machine, cells)| self.nearest(&mut judge, machine, &cells, &row)).collect()
    }

    /// A valid run on `machine` that has these `cells`, and otherwise stays near `row`.
    fn nearest(
        &self,
        judge: &mut Judge,
        machine: &'a Machine,
        cells: &[(usize, Cell)],
        row: &[Cell],
    ) -> Option<Trial<'a>> {
        let mut fixed = self.space.cells_of(&self.build(machine)?);
        let first = fixed.len();
        fixed.resize(row.len(), BLANK);
        cells.iter().for_each(|&(column, cell)| fixed[column] = cell);
        let row = judge.complete(&fixed, row)?;
        let software = (first..row.len())
            .map(|column| (self.space.name(column).to_owned(), self.space.value(column, row[column]).clone()));
        Some(Trial { machine, run: None, software: software.collect() })
    }

    /// The ways to change one part of `machine` and still make `run`, with parts from the shelf first.
    pub fn swaps(&self, machine: &Machine, run: &Run) -> Vec<Swap<'_>> {
        let Some(build) = self.build(machine) else { return Vec::new() };
        let (lab, used, cells) = (&self.space.lab, self.plan.used_parts(), self.space.cells_of(&build));
        let mut judge = self.space.logic().judge();
        let units = lab.slots.iter().enumerate().flat_map(|(at, slot)| slot.units.clone().map(move |unit| (at, unit)));
        let others = units.filter(|&(at, unit)| build[at].is_some_and(|own| own != unit));
        let swaps =
            others.sorted_by_key(|&(_, unit)| used.contains(lab.units[unit].name.as_str())).filter_map(|(at, unit)| {
                let mut swapped = build.clone();
                swapped[at] = Some(unit);
                self.space.class_of(&swapped)?;
                let row = self.space.row(&swapped, run).filter(|row| judge.allows(row))?;
                let changed = (0..cells.len()).filter(|&column| row[column] != cells[column]);
                let lost =
                    changed.map(|column| Item::Value(self.space.name(column), self.space.value(column, cells[column])));
                Some(Swap { slot: &lab.slots[at].name, part: &lab.units[unit].name, lost: lost.collect() })
            });
        swaps.unique_by(|swap| (swap.slot, swap.lost.clone())).collect()
    }
}
