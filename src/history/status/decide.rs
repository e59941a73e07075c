//! Proposes the few valid runs that would tell suspects apart.

use itertools::Itertools;

use super::explain::items;
use super::failure::Proposal;
use crate::history::suspects::{Fault, Finding, Item, Table};
use crate::inventory::Lab;
use crate::logic::{Judge, Logic};
use crate::model::{self, BLANK, Cell, Model, Parameter, Row};
use crate::plan::{Machine, Plan, Run, Values};

const MOST_PROPOSALS: usize = 5;
/// How many machines, and how many values of one parameter, are tried.
const MOST_TRIED: usize = 30;

pub struct Decider<'a> {
    plan: &'a Plan,
    runs: Vec<(&'a Machine, &'a Run)>,
    /// `None` if the plan's inputs cannot be read; only its own runs are known to be valid then.
    rules: Option<Rules>,
}

struct Rules {
    lab: Lab,
    model: Model,
    logic: Logic,
}

/// A run that could be made.
struct Trial<'a> {
    machine: &'a Machine,
    run: Option<&'a str>,
    software: Values,
}

impl<'a> Decider<'a> {
    pub fn new(plan: &'a Plan) -> Decider<'a> {
        Decider { plan, runs: plan.runs().collect(), rules: Rules::read(plan) }
    }

    pub fn propose(&self, table: &Table, finding: &Finding, fault: &Fault) -> Vec<Proposal> {
        let named = |items: &[usize]| items.iter().map(|&item| table.item(item)).collect_vec();
        let suspects = fault.candidates.iter().map(|candidate| named(&candidate.items)).collect_vec();
        let others = finding.faults.iter().flatten().filter(|other| !std::ptr::eq(*other, fault));
        let others = others.map(|other| named(&other.candidates[0].items)).collect_vec();
        let failing = table.holding(&fault.candidates[0].items, &finding.pattern.failed);
        let Some(witness) = failing.minimum().map(|run| self.runs[run]) else { return Vec::new() };

        let unrun = finding.pattern.ran.zeroes().map(|run| self.runs[run]);
        let planned = unrun.map(|(machine, run)| Trial { machine, run: Some(&run.id), software: run.software.clone() });
        let variants = self.rules.iter().flat_map(|rules| rules.variants(self.plan, witness, &suspects));
        let proposals = planned.chain(variants).filter_map(|trial| {
            let held = items(trial.machine, &trial.software);
            let holds = |suspect: &Vec<Item>| suspect.iter().all(|item| held.contains(item));
            // A run that another fault takes down would say nothing.
            let fails_if = (!others.iter().any(holds)).then(|| suspects.iter().positions(holds).collect())?;
            let (machine, run) = (trial.machine.name.clone(), trial.run.map(str::to_owned));
            Some(Proposal { machine, run, software: trial.software, swap: None, fails_if })
        });
        let (mut chosen, alike) =
            choose(proposals.unique_by(|proposal| proposal.fails_if.clone()).collect(), suspects.len());
        // No machine as it stands tells a bad part from its kind; a spare of the same kind does.
        let is_part = |suspect: usize| table.has_machine(&fault.candidates[suspect].items);
        if let Some(rules) = &self.rules
            && (0..suspects.len()).any(|suspect| is_part(suspect) && alike[suspect] == alike[0])
        {
            let (machine, run) = witness;
            let fails_if = (0..suspects.len()).filter(|&suspect| !is_part(suspect)).collect_vec();
            let repeat = Proposal {
                machine: machine.name.clone(),
                run: None,
                software: run.software.clone(),
                swap: None,
                fails_if,
            };
            chosen.extend(
                rules.swaps(self.plan, machine).into_iter().map(|swap| Proposal { swap: Some(swap), ..repeat.clone() }),
            );
        }
        chosen
    }
}

/// Takes each time the run that separates most pairs of suspects. Also gives each suspect's outcomes, as bits.
fn choose(proposals: Vec<Proposal>, suspects: usize) -> (Vec<Proposal>, Vec<u32>) {
    let (mut chosen, mut outcomes) = (Vec::new(), vec![0; suspects]);
    while chosen.len() < MOST_PROPOSALS {
        let separated = |proposal: &&Proposal| {
            let pairs = proposal
                .fails_if
                .iter()
                .cartesian_product((0..suspects).filter(|other| !proposal.fails_if.contains(other)));
            pairs.filter(|&(&a, b)| outcomes[a] == outcomes[b]).count()
        };
        let Some(best) = proposals.iter().rev().max_by_key(separated).filter(|best| separated(best) > 0) else { break };
        best.fails_if.iter().for_each(|&suspect| outcomes[suspect] |= 1 << chosen.len());
        chosen.push(best.clone());
    }
    (chosen, outcomes)
}

impl Rules {
    fn read(plan: &Plan) -> Option<Rules> {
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
    fn variants<'a>(&self, plan: &'a Plan, (home, run): (&'a Machine, &Run), suspects: &[Vec<Item>]) -> Vec<Trial<'a>> {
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
        // No run may rely on an attribute that is unknown.
        let unknown = (0..self.model.hardware).filter(|&attribute| fixed[attribute] == BLANK).collect_vec();
        let safe = self.model.constraints.iter().all(|constraint| {
            let named = if unknown.is_empty() {
                Vec::new()
            } else {
                constraint.condition.parameters().into_iter().filter(|at| unknown.contains(at)).collect()
            };
            named.is_empty() || {
                let mut row = row.clone();
                let mut fillings = named
                    .iter()
                    .map(|&at| 0..self.model.parameters[at].values.len() as Cell)
                    .multi_cartesian_product()
                    .enumerate();
                fillings.all(|(tried, cells)| {
                    named.iter().zip(cells).for_each(|(&at, cell)| row[at] = cell);
                    tried < MOST_TRIED * MOST_TRIED && constraint.condition.holds(&row)
                })
            }
        });
        let values = self.model.parameters.iter().zip(&row).skip(self.model.hardware);
        let software =
            values.map(|(parameter, &cell)| (parameter.name.clone(), parameter.values[usize::from(cell)].clone()));
        safe.then(|| Trial { machine, run: None, software: software.collect() })
    }

    /// For each slot of `machine`, another part with the same attributes that fits: a spare, if there is one.
    fn swaps(&self, plan: &Plan, machine: &Machine) -> Vec<(String, String)> {
        let (lab, used) = (&self.lab, plan.used_parts());
        let in_slot = |slot: &crate::inventory::Slot| {
            slot.units.clone().find(|&unit| machine.parts.get(&slot.name) == Some(&lab.units[unit].name))
        };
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
