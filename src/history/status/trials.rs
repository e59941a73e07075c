//! Valid runs that the plan does not have.

use itertools::Itertools;

use super::explain::items;
use crate::history::suspects::Item;
use crate::inventory::{Lab, Slot};
use crate::logic::{Judge, Logic};
use crate::model::{self, BLANK, Cell, Condition, Model, Parameter, Row};
use crate::plan::{Machine, Plan, Run, Values};

/// How many machines, and how many values of one parameter, are tried.
const MOST_TRIED: usize = 30;
/// A constraint with more ways to fill its unknown attributes is taken to fail.
const MOST_FILLINGS: usize = 1000;

/// The lab and the model that a plan was made from.
pub struct Rules {
    lab: Lab,
    model: Model,
    logic: Logic,
}

/// A run that could be made.
pub struct Trial<'a> {
    pub machine: &'a Machine,
    pub run: Option<&'a str>,
    pub software: Values,
}

impl Rules {
    pub fn read(plan: &Plan) -> Option<Rules> {
        let lab = Lab::new(&plan.inputs.inventory, &plan.inputs.options.slots).ok()?;
        let known = lab.attributes.iter().filter(|attribute| !attribute.values.is_empty());
        let hardware = known.map(|attribute| Parameter::new(&attribute.name, attribute.values.clone())).collect();
        let options = model::Options { hardware, lenient: true, ..model::Options::default() };
        let model = model::read(&plan.inputs.model, &options).ok()?;
        Some(Rules { logic: Logic::new(&model.sizes(), &model.conditions()), lab, model })
    }

    /// The cells of the parameters that `values` name.
    fn row(&self, values: &Values) -> Row {
        let cell = |parameter: &Parameter| {
            parameter.values.iter().position(|value| values.get(&parameter.name) == Some(value))
        };
        self.model.parameters.iter().map(|parameter| cell(parameter).map_or(BLANK, |cell| cell as Cell)).collect()
    }

    /// Runs near a failing one: with one value changed, or on another machine.
    pub fn variants<'a>(
        &self,
        plan: &'a Plan,
        (home, run): (&'a Machine, &Run),
        suspects: &[Vec<Item>],
    ) -> Vec<Trial<'a>> {
        let software = self.row(&run.software);
        let named = |parameter: usize, suspect: &Vec<Item>| {
            suspect
                .iter()
                .any(|item| matches!(item, Item::Value(name, _) if *name == self.model.parameters[parameter].name))
        };
        let suspected =
            (self.model.hardware..software.len()).filter(|&at| suspects.iter().any(|suspect| named(at, suspect)));
        let changes = suspected.flat_map(|at| {
            (0..self.model.parameters[at].positives().min(MOST_TRIED)).map(move |cell| vec![(at, cell as Cell)])
        });
        let mut wishes = changes.map(|change| (home, change)).collect_vec();
        for suspect in suspects {
            let kept = (self.model.hardware..software.len())
                .filter(|&at| named(at, suspect))
                .map(|at| (at, software[at]))
                .collect_vec();
            let fitting = plan.machines.iter().filter(|machine| {
                let held = items(machine, &run.software);
                suspect.iter().all(|item| held.contains(item))
            });
            wishes.extend(fitting.take(MOST_TRIED).map(|machine| (machine, kept.clone())));
        }
        let mut judge = self.logic.judge();
        wishes.into_iter().filter_map(|(machine, cells)| self.nearest(&mut judge, machine, &cells, &software)).collect()
    }

    /// A valid run on `machine` that has these `cells`, and otherwise stays near `software`.
    fn nearest<'a>(
        &self,
        judge: &mut Judge,
        machine: &'a Machine,
        cells: &[(usize, Cell)],
        software: &[Cell],
    ) -> Option<Trial<'a>> {
        let mut fixed = self.row(&machine.hardware);
        cells.iter().for_each(|&(parameter, cell)| fixed[parameter] = cell);
        let preferred =
            fixed.iter().zip(software).map(|(&a, &b)| [a, b].into_iter().find(|&cell| cell != BLANK).unwrap_or(0));
        let row = judge.complete(&fixed, &preferred.collect_vec())?;
        let unknown = (0..self.model.hardware).filter(|&attribute| fixed[attribute] == BLANK).collect_vec();
        let safe = unknown.is_empty()
            || self.model.constraints.iter().all(|rule| self.always_holds(&rule.condition, &row, &unknown));
        let values = self.model.parameters.iter().zip(&row).skip(self.model.hardware);
        let software =
            values.map(|(parameter, &cell)| (parameter.name.clone(), parameter.values[usize::from(cell)].clone()));
        safe.then(|| Trial { machine, run: None, software: software.collect() })
    }

    /// No run may rely on an attribute that is unknown, so the condition has to hold whatever those are.
    fn always_holds(&self, condition: &Condition, row: &[Cell], unknown: &[usize]) -> bool {
        let named = condition.parameters().into_iter().filter(|at| unknown.contains(at)).collect_vec();
        let choices = named.iter().map(|&at| 0..self.model.parameters[at].values.len() as Cell);
        let mut row = row.to_vec();
        choices.multi_cartesian_product().enumerate().all(|(tried, cells)| {
            named.iter().zip(cells).for_each(|(&at, cell)| row[at] = cell);
            tried < MOST_FILLINGS && condition.holds(&row)
        })
    }

    /// For each slot of `machine`, another part with the same attributes that fits: a spare, if there is one.
    pub fn swaps(&self, plan: &Plan, machine: &Machine) -> Vec<(String, String)> {
        let (lab, used) = (&self.lab, plan.used_parts());
        let in_slot =
            |slot: &Slot| slot.units.clone().find(|&unit| machine.parts.get(&slot.name) == Some(&lab.units[unit].name));
        let units = lab.slots.iter().map(in_slot).collect_vec();
        let swaps = lab.slots.iter().enumerate().filter_map(|(at, slot)| {
            let (own, cells) = (units[at]?, |unit: usize| &lab.classes[lab.units[unit].class].cells);
            let alike = slot.units.clone().filter(|&unit| {
                let mut swapped = units.clone();
                swapped[at] = Some(unit);
                unit != own && cells(unit) == cells(own) && lab.is_buildable(&swapped)
            });
            let name = alike.map(|unit| &lab.units[unit].name).min_by_key(|name| used.contains(name.as_str()))?;
            Some((slot.name.clone(), name.clone()))
        });
        swaps.collect()
    }
}
