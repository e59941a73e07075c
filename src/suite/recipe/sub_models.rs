//! PICT's sub-models. Each gets a small suite of its own, whose rows then act as the values of one parameter.
//!
//! Constraints can tie a sub-model to the rest so that its few rows shut out wanted tuples.
//! A last pass without the restriction therefore adds whatever is still missing.

use itertools::Itertools;

use super::problems::inputs;
use super::within;
use crate::model::limits::MOST_VALUES;
use crate::model::{BLANK, Condition, Model, Relation, Row};
use crate::suite::{Column, Generator, Group, Problem, Search, Suite};
use crate::words::grouped;
use crate::{Mistake, Result};

fn group(sub_model: &Relation, strength: usize) -> Group {
    Group { parameters: sub_model.parameters.clone(), strength: sub_model.strength.unwrap_or(strength) }
}

fn outside(model: &Model) -> Vec<usize> {
    let is_inside =
        |parameter: &usize| model.sub_models.iter().any(|sub_model| sub_model.parameters.contains(parameter));
    inputs(model).into_iter().filter(|parameter| !is_inside(parameter)).collect()
}

/// The tuples that a suite with sub-models holds, whatever the constraints.
pub(super) fn promised(model: &Model, strength: usize) -> Vec<Group> {
    let mut groups = model.sub_models.iter().map(|sub_model| group(sub_model, strength)).collect_vec();
    let partial = groups.iter().filter(|group| group.strength < group.parameters.len());
    let least = partial.map(|group| group.strength).fold(strength, usize::min);
    groups.push(Group { parameters: outside(model), strength });
    groups.retain(|group| group.strength.min(group.parameters.len()) > least);
    groups.insert(0, Group { parameters: inputs(model), strength: least });
    groups
}

/// A suite for `problem`, whose groups are the [`promised`] ones.
pub(super) fn suite(
    model: &Model,
    strength: usize,
    problem: &Problem,
    generator: &dyn Generator,
    search: &Search,
) -> Result<Suite> {
    let mut compound = problem.clone();
    let mut crossed = outside(model);
    let step = 0.3 / model.sub_models.len() as f64;
    for (done, sub_model) in (0..).map(f64::from).zip(&model.sub_models) {
        compound.groups = vec![group(sub_model, strength)];
        let rows =
            within(search, done * step..(done + 1.0) * step, |search| generator.generate(&compound, search))?.rows;
        crossed.push(compound.columns.len());
        add_column(&mut compound, sub_model, &rows)
            .map_err(|mistake| mistake.at(format_args!("{}:{}", model.file, sub_model.line)))?;
    }
    compound.groups = vec![Group { parameters: crossed, strength }];
    let mut rows = within(search, 0.3..0.9, |search| generator.generate(&compound, search))?.rows;
    rows.iter_mut().for_each(|row| row.truncate(problem.columns.len()));
    let completed = generator.generate(&Problem { seeds: rows, ..problem.clone() }, search)?;
    Ok(Suite { rows: completed.rows, lower_bound: 0 })
}

/// Adds a parameter with a value for each setting that `rows` give the sub-model, and ties the members to it.
fn add_column(compound: &mut Problem, sub_model: &Relation, rows: &[Row]) -> Result<(), Mistake> {
    let setting = |row: &Row| sub_model.parameters.iter().map(|&member| row[member]).collect_vec();
    let mut settings = rows.iter().map(setting).unique().collect_vec();
    if settings.len() > MOST_VALUES {
        let cause = format!("this sub-model needs more than {} settings", grouped(MOST_VALUES));
        return Err(Mistake::new(cause).help("lower its strength, or split it"));
    }
    settings.iter_mut().zip(0..).for_each(|(setting, number)| setting.push(number));
    let tied = sub_model.parameters.iter().copied().chain([compound.columns.len()]).collect();
    compound.columns.push(Column::new(settings.len()));
    compound.conditions.push(Condition::Table(tied, settings));
    compound.seeds.iter_mut().for_each(|seed| seed.push(BLANK));
    Ok(())
}
