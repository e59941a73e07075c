//! The covering problems that a model states.

use itertools::Itertools;

use crate::model::{Condition, Model, Parameter};
use crate::suite::{Column, Group, Problem};

/// Past so many groups, the tuples around a parameter with its own strength are wanted for all parameters.
const MOST_GROUPS: usize = 2_000;

/// All tuples of valid values at `strength`, and those of the model's relations and sub-models at their own.
/// No row may hold a negative value. The first group is that of all inputs.
pub fn problem(model: &Model, strength: usize) -> Problem {
    let mut conditions = model.conditions();
    conditions.extend(signed(model).into_iter().map(|parameter| model.is_positive(parameter)));
    Problem {
        columns: columns(model, Parameter::positives),
        conditions,
        groups: groups(model, strength),
        seeds: Vec::new(),
    }
}

/// As [`problem`], but negative values count too, and a row may hold one.
pub fn negative_problem(model: &Model, strength: usize) -> Problem {
    let mut conditions = model.conditions();
    at_most_one_negative(model, &signed(model), &mut conditions);
    let columns = columns(model, |parameter| parameter.values.len());
    Problem { columns, conditions, groups: groups(model, strength), seeds: Vec::new() }
}

fn columns(model: &Model, counted: fn(&Parameter) -> usize) -> Vec<Column> {
    let column = |parameter: &Parameter| Column {
        size: parameter.values.len(),
        counted: counted(parameter),
        weights: parameter.weights.clone(),
    };
    model.parameters.iter().map(column).collect()
}

fn signed(model: &Model) -> Vec<usize> {
    model.parameters.iter().positions(|parameter| parameter.negatives > 0).collect()
}

/// One half or the other has none, and so on within each half: far fewer terms than one for each pair.
fn at_most_one_negative(model: &Model, signed: &[usize], conditions: &mut Vec<Condition>) {
    if signed.len() < 2 {
        return;
    }
    let halves: [&[usize]; 2] = signed.split_at(signed.len() / 2).into();
    let none = |half: &[usize]| Condition::All(half.iter().map(|&parameter| model.is_positive(parameter)).collect());
    conditions.push(Condition::Any(halves.map(none).into()));
    halves.iter().for_each(|half| at_most_one_negative(model, half, conditions));
}

pub(super) fn inputs(model: &Model) -> Vec<usize> {
    model.parameters.iter().positions(|parameter| !parameter.is_result).collect()
}

fn groups(model: &Model, strength: usize) -> Vec<Group> {
    let mut groups = own_strengths(model, strength);
    let least = groups[0].strength;
    let related = model.relations.iter().chain(&model.sub_models);
    let related =
        related.map(|group| Group { parameters: group.parameters.clone(), strength: group.strength.unwrap_or(0) });
    groups.extend(related.filter(|group| group.strength > least));
    groups
}

/// The group of all inputs, then the tuples that hold a parameter which asks for more than the rest.
fn own_strengths(model: &Model, strength: usize) -> Vec<Group> {
    let inputs = inputs(model);
    let own = |parameter: &usize| model.parameters[*parameter].strength.unwrap_or(strength).min(inputs.len());
    let mut groups = Vec::new();
    for level in inputs.iter().map(own).sorted().dedup() {
        let others = inputs.iter().filter(|&parameter| own(parameter) < level).count();
        let sets = inputs.iter().copied().combinations(level);
        let wanted = sets.filter(|set| set.iter().any(|parameter| own(parameter) == level));
        if others < level || inputs.iter().combinations(level).nth(MOST_GROUPS).is_some() {
            groups = vec![Group { parameters: inputs.clone(), strength: level }];
        } else {
            groups.extend(wanted.map(|parameters| Group { parameters, strength: level }));
        }
    }
    if groups.is_empty() {
        groups.push(Group { parameters: inputs, strength });
    }
    groups
}
