//! A plan's machines and runs by position, each checked against the inputs that the plan carries.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::model::{Cell, Row};
use crate::plan::space::{Build, Shelf, Space, holds};
use crate::plan::{Machine, Plan, Run, Uncovered, Values};
use crate::suite::{self, Tuple};

/// A run that cannot be made as the plan has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Invalid {
    /// Its number among all runs of the plan, counted from 1.
    pub row: usize,
    /// Its id.
    pub run: String,
    /// The name of its machine.
    pub machine: String,
    /// Why, in words.
    pub reason: String,
}

pub(super) struct Survey<'a> {
    pub plan: &'a Plan,
    pub space: &'a Space<'a>,
    /// The machines that can be built, and their units.
    pub machines: Vec<&'a Machine>,
    pub builds: Vec<Build>,
    /// The valid runs, and their rows.
    pub runs: Vec<(&'a Machine, &'a Run)>,
    pub rows: Vec<Row>,
    pub invalid: Vec<Invalid>,
    pub shelf: Shelf<'a>,
}

impl<'a> Survey<'a> {
    pub fn new(plan: &'a Plan, space: &'a Space<'a>) -> Survey<'a> {
        let units = space.lab.units.iter().map(|unit| &*unit.name).zip(0..).collect();
        let (mut machines, mut builds) = (Vec::new(), Vec::new());
        let (mut runs, mut rows, mut invalid) = (Vec::new(), Vec::new(), Vec::new());
        for machine in &plan.machines {
            let build = build_of(space, &units, machine);
            for run in &machine.runs {
                match build.as_ref().map_err(String::clone).and_then(|build| row_of(space, build, run)) {
                    Ok(row) => {
                        runs.push((machine, run));
                        rows.push(row);
                    }
                    Err(reason) => {
                        let row = rows.len() + invalid.len() + 1;
                        invalid.push(Invalid { row, run: run.id.clone(), machine: machine.name.clone(), reason });
                    }
                }
            }
            if let Ok(build) = build {
                machines.push(machine);
                builds.push(build);
            }
        }
        Survey { plan, space, shelf: Shelf::new(space, &builds), machines, builds, runs, rows, invalid }
    }

    pub fn covered(&self) -> u64 {
        suite::covered(&self.space.wishes.columns, &self.space.wishes.groups[0], &self.rows)
    }

    /// The values that no row has, each with the reason that the plan gives, if it gives one.
    pub fn uncovered(&self) -> Vec<Uncovered> {
        let space = self.space;
        let given: FxHashMap<_, _> = self.plan.uncovered.iter().map(|it| ((&*it.parameter, &it.value), it)).collect();
        let in_column = |&column: &usize| {
            let held: FxHashSet<Cell> = self.rows.iter().map(|row| row[column]).collect();
            let size = space.hardware.get(column).map_or(space.wishes.columns[column].size, |it| it.known);
            (0..size as Cell).filter(move |cell| !held.contains(cell)).map(move |cell| (column, cell))
        };
        let uncovered = |(column, cell): (usize, Cell)| {
            let (name, value) = (space.name(column), space.value(column, cell));
            let given = given.get(&(name, value)).map(|it| it.reason.clone());
            let reason = given.or_else(|| space.why_impossible(&[(column, cell)]));
            let reason = reason.unwrap_or_else(|| "it is possible, but no valid run holds it".into());
            Uncovered { parameter: name.to_owned(), value: value.clone(), reason }
        };
        space.wishes.groups[0].parameters.iter().flat_map(in_column).map(uncovered).collect()
    }

    pub fn is_held(&self, tuple: &Tuple) -> bool {
        self.rows.iter().any(|row| holds(row, tuple))
    }

    pub fn values(&self, tuple: &Tuple) -> Values {
        let named = |&(column, cell)| (self.space.name(column).to_owned(), self.space.value(column, cell).clone());
        tuple.iter().map(named).collect()
    }

    /// The budgets that limit runs, in words, if there are any.
    pub fn run_budgets(&self) -> Option<String> {
        let options = &self.plan.inputs.options;
        let runs = options.max_runs.map(|most| format!("max_runs = {most}"));
        let hours = options.max_hours.map(|most| format!("max_hours = {most}"));
        Some(runs.into_iter().chain(hours).join(" and ")).filter(|words| !words.is_empty())
    }

    /// The limit that keeps the plan from building one more machine, in words, if one does.
    pub fn machine_limit(&self) -> Option<String> {
        let (plan, options) = (self.plan, &self.plan.inputs.options);
        let reached = |name, most: Option<usize>, count| Some(format!("{name} = {}", most.filter(|&it| count >= it)?));
        let moves = options.max_moves.or(plan.changes.as_ref().map(|_| 0));
        reached("max_machines", options.max_machines, plan.machines.len())
            .or_else(|| reached("max_runs", options.max_runs, plan.runs().count()))
            .or_else(|| moves.map(|most| format!("max_moves = {most}")))
    }
}

/// Values as `explain` takes them.
pub fn worded(values: &Values) -> String {
    values.iter().map(|(name, value)| format!("{name}={value}")).join(", ")
}

fn build_of(space: &Space, units: &FxHashMap<&str, usize>, machine: &Machine) -> Result<Build, String> {
    let mut build = vec![None; space.lab.slots.len()];
    for (name, id) in &machine.parts {
        let slot = space.lab.slots.iter().position(|slot| slot.name == *name);
        let slot = slot.ok_or_else(|| format!("machines have no slot `{name}`"))?;
        let unit = units.get(&**id).filter(|unit| space.lab.slots[slot].units.contains(unit));
        build[slot] = Some(*unit.ok_or_else(|| format!("{id} is no available {}", space.lab.slots[slot].kind))?);
    }
    if space.class_of(&build).is_none() {
        return Err(format!("its machine cannot be built: {}", space.why_refused(&build)));
    }
    // Pipelines pass the stated values on to the tests, so they must be those of the parts.
    let misstated = space.cells_of(&build).into_iter().enumerate().find(|&(column, cell)| {
        let stated = if column < space.lab.attributes.len() { &machine.hardware } else { &machine.bands };
        stated.get(space.name(column)) != space.is_counted(column, cell).then(|| space.value(column, cell))
    });
    misstated.map_or(Ok(build), |(column, cell)| {
        Err(format!(
            "its machine misstates {}, which by its parts is {}",
            space.name(column),
            space.value(column, cell)
        ))
    })
}

fn row_of(space: &Space, build: &Build, run: &Run) -> Result<Row, String> {
    let Some(row) = space.row(build, run) else {
        let mut parameters = space.model.software().iter();
        let stray = parameters.find(|it| run.software.get(&it.name).is_none_or(|value| !it.values.contains(value)));
        return Err(format!("it has none of the model's values for {}", stray.map_or("", |it| &it.name)));
    };
    let Some(broken) = space.conditions.iter().position(|condition| !condition.holds(&row)) else { return Ok(row) };
    Err(match space.model.constraints.get(broken) {
        Some(constraint) => format!("it breaks {}", space.model.cite(constraint)),
        None => "it has a negative value".into(),
    })
}
