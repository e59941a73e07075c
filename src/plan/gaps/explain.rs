//! Says which runs hold some values, or why none does.

use itertools::Itertools;
use serde::Serialize;

use super::Point;
use super::survey::Survey;
use super::swap::{self, Swap};
use crate::inventory::{Part, key, listed};
use crate::model::Value;
use crate::plan::space::{Space, holds};
use crate::plan::{Inputs, Plan, Values};
use crate::suite::Tuple;
use crate::words::{counted, first_few, fold};
use crate::{Error, Mistake, Result, logic};

/// The answer to a question about some values.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The values, as the plan spells them.
    pub values: Values,
    /// What became of them.
    #[serde(flatten)]
    pub answer: Answer,
}

/// The four things that can become of a combination.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "answer", rename_all = "lowercase")]
pub enum Answer {
    /// Some runs hold it.
    Covered {
        /// All of them, in the plan's order.
        runs: Vec<Holder>,
    },
    /// The model rules it out.
    Forbidden {
        /// They suffice for that, and none is needless. Empty for a negative value, which plans leave out.
        constraints: Vec<Citation>,
        /// The values, each as `name=value`, that those constraints name and the lab lacks.
        lacking: Vec<String>,
    },
    /// The model allows it, but on no machine that can be built.
    Unbuildable {
        /// Which part is wanting, in words.
        reason: String,
    },
    /// It is possible, and no run holds it.
    Missing {
        /// Where the parts or the budget went, in words.
        reason: String,
        /// A change that would cover it. None if every change takes parts from a pinned machine.
        swap: Option<Swap>,
    },
}

/// A run that holds the values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Holder {
    /// The name of its machine.
    pub machine: String,
    /// Its id.
    pub run: String,
}

/// A constraint of the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Citation {
    /// The name of the model's file.
    pub file: String,
    /// Where it starts, counted from 1.
    pub line: usize,
    /// As written.
    pub text: String,
}

/// A hardware value that the lab or the model knows of, and no available part has.
struct Absent<'a> {
    attribute: usize,
    value: &'a str,
}

/// Explains `values`, each a name and a value in any spelling that a model may use.
/// Fails with a suggestion for each that is unknown.
pub fn explain(plan: &Plan, values: &[(&str, &str)]) -> Result<Explanation> {
    let space = &super::space_of(plan)?;
    let (tuple, absent) = locate(space, values)?;
    let survey = Survey::new(plan, space);
    let mut spelled = survey.values(&tuple);
    for Absent { attribute, value } in &absent {
        let value = value.parse().map_or_else(|_| Value::Text((*value).to_owned()), Value::Integer);
        spelled.insert(space.name(*attribute).to_owned(), value);
    }
    let place = |name: &String| values.iter().position(|asked| fold(asked.0) == fold(name));
    spelled.sort_by_cached_key(|name, _| place(name));
    let answer = if absent.is_empty() { answer(&survey, &tuple) } else { without_parts(space, values, &absent) };
    Ok(Explanation { values: spelled, answer })
}

fn locate<'a>(space: &Space, values: &[(&str, &'a str)]) -> Result<(Vec<Point>, Vec<Absent<'a>>)> {
    let (mut tuple, mut absent, mut mistakes) = (Vec::new(), Vec::new(), Vec::new());
    for &(name, value) in values {
        match (space.locate(name, value), space.model.parameter(name)) {
            (Ok(point), _) => tuple.push(point),
            (_, Ok(attribute)) if is_heard_of(space, attribute, value) => absent.push(Absent { attribute, value }),
            (Err(mistake), _) => mistakes.push(mistake),
        }
    }
    let twice = values.iter().map(|(name, _)| name).duplicates_by(|name| fold(name));
    mistakes
        .extend(twice.map(|name| Mistake::new(format_args!("`{name}` is given twice")).help("a run has one value")));
    tuple.sort_unstable();
    Error::check(mistakes).map(|()| (tuple, absent))
}

/// Whether the model names this value of an attribute, some part accepts it, or one that is not available has it.
fn is_heard_of(space: &Space, attribute: usize, value: &str) -> bool {
    let Some(own) = space.lab.attributes.get(attribute) else { return false };
    let (inventory, target) = (&space.inputs.inventory, (&*space.lab.slots[own.slot].kind, &*own.column));
    let is_about =
        |&(kind, column): &(&str, &str)| (kind, column) == target || inventory.target_of(column) == Some(target);
    let cells = inventory.columns().filter(is_about).flat_map(|(kind, column)| {
        inventory.parts.iter().filter(move |part| part.kind == kind).flat_map(move |part| listed(part.cell(column)))
    });
    let lacking = space.model.lacking.iter().chain(&space.rules.lacking).filter(|it| it.parameter == attribute);
    lacking.map(|it| &*it.value).chain(cells).any(|known| key(known) == key(value))
}

fn answer(survey: &Survey, tuple: &Tuple) -> Answer {
    let holders = survey.runs.iter().zip(&survey.rows).filter(|(_, row)| holds(row, tuple));
    let runs = holders.map(|((machine, run), _)| Holder { machine: machine.name.clone(), run: run.id.clone() });
    let runs = runs.collect_vec();
    if !runs.is_empty() {
        return Answer::Covered { runs };
    }
    match survey.space.why_impossible(tuple) {
        Some(reason) => forbidden(survey.space, tuple).unwrap_or(Answer::Unbuildable { reason }),
        None => Answer::Missing { reason: why_missing(survey, tuple), swap: swap::cheapest(survey, tuple) },
    }
}

fn forbidden(space: &Space, tuple: &Tuple) -> Option<Answer> {
    let model = &space.model;
    let clash = logic::clash(&model.sizes(), &space.conditions, &space.partial_row(tuple))?;
    let cited = clash.into_iter().filter_map(|at| model.constraints.get(at));
    let constraints = cited.map(|it| Citation { file: model.file.clone(), line: it.line, text: it.text.clone() });
    let constraints = constraints.collect_vec();
    // Where the question gives the attribute's value, a part with another would not help.
    let lacking = model.lacking.iter().filter(|lacking| {
        let is_asked = tuple.iter().any(|&(column, _)| column == lacking.parameter);
        !is_asked && constraints.iter().any(|it| it.line == lacking.line)
    });
    let lacking = lacking.map(|it| format!("{}={}", space.name(it.parameter), it.value)).collect();
    Some(Answer::Forbidden { constraints, lacking })
}

/// The model may forbid the values even if the lab had the parts, and then buying them would not help.
fn without_parts(space: &Space, values: &[(&str, &str)], absent: &[Absent]) -> Answer {
    let (mut inputs, mut reasons) = (Inputs::clone(space.inputs), Vec::new());
    for (Absent { attribute, value }, id) in absent.iter().zip(super::fresh_ids(&space.inputs.inventory)) {
        let (attribute, parts) = (&space.lab.attributes[*attribute], &space.inputs.inventory.parts);
        let (kind, column) = (&space.lab.slots[attribute.slot].kind, &attribute.column);
        inputs.inventory.add(Part::new(kind, id).with(column, value));
        let away = parts.iter().filter(|part| part.kind == *kind && key(part.cell(column)) == key(value));
        let away = away.map(|part| part.id.as_str()).collect_vec();
        let remark = if away.is_empty() { String::new() } else { format!(" (not available: {})", first_few(&away, 5)) };
        reasons.push(format!("the lab has no {kind} with {column} {value}{remark}"));
    }
    let stocked = Space::new(&inputs).ok().and_then(|space| forbidden(&space, &locate(&space, values).ok()?.0));
    stocked.unwrap_or(Answer::Unbuildable { reason: format!("no machine can be built for it: {}", reasons.join("; ")) })
}

fn why_missing(survey: &Survey, tuple: &Tuple) -> String {
    let (space, group) = (survey.space, &survey.space.wishes.groups[0]);
    if space.could_hold(&survey.builds, tuple) {
        let why = if tuple.len() > group.strength {
            format!("the plan covers only {} at a time", counted(group.strength, "value"))
        } else if let Some(&(column, _)) = tuple.iter().find(|(column, _)| !group.parameters.contains(column)) {
            format!("the plan does not count the exact values of {}", space.name(column))
        } else {
            survey
                .run_budgets()
                .map_or("no valid run does".into(), |budgets| format!("no run is left within {budgets}"))
        };
        return format!("a machine of the plan could run it, but {why}");
    }
    if survey.shelf.can_hold(tuple) {
        let limit = survey.machine_limit().map(|limit| format!("{limit} rules it out"));
        return format!(
            "spare parts make a machine for it, but {}",
            limit.unwrap_or("the plan does not build it".into())
        );
    }
    let place = |sort: usize| {
        let mut machines = survey.machines.iter().zip(&survey.builds).rev();
        machines.find_map(|(machine, build)| {
            let unit = build.iter().flatten().find(|&&unit| space.sorts.of(0, Some(unit)) == sort)?;
            Some(format!("{} in {}", space.lab.units[*unit].name, machine.name))
        })
    };
    let short = space.shortage(tuple, &survey.shelf.spares).unwrap_or_default();
    let parts = short.into_iter().filter_map(place).unique().join(", ");
    let example = if parts.is_empty() { parts } else { format!(", such as {parts}") };
    format!("a machine for it needs parts that serve elsewhere{example}")
}
