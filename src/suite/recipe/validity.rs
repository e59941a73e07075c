//! Why a model has no row, or a given row is not one of its own.

use itertools::Itertools;

use super::{negative_problem, problem};
use crate::logic::{self, Judge, Test};
use crate::model::{BLANK, Cell, Condition, Listing, Model, Row};
use crate::words::first_few;
use crate::{Error, Mistake, Result};

/// Fails with the few constraints that clash, if no row of valid values can satisfy the model.
pub fn check_satisfiable(model: &Model) -> Result<()> {
    let blank = vec![BLANK; model.parameters.len()];
    let Some(clash) = logic::clash(&model.sizes(), &problem(model, 1).conditions, &blank) else { return Ok(()) };
    let cited = clash.iter().filter_map(|&at| model.constraints.get(at)).map(|rule| model.cite(rule)).collect_vec();
    let row = if cited.len() < clash.len() { "row without a negative value" } else { "row" };
    let these = if cited.len() == 1 { "this constraint" } else { "these constraints together" };
    let cited = cited.join("\n  ");
    Err(Error::Finding(format!("the model is contradictory: no {row} can satisfy {these}\n  {cited}")))
}

/// For how many rows to find the constraints that only together rule them out, which is slow.
const MOST_TRACED: usize = 50;

/// Says what is wrong with rows.
pub(crate) struct Referee<'a> {
    model: &'a Model,
    conditions: &'a [Condition],
    judge: Judge<'a>,
    /// One for each of the model's constraints.
    tests: Vec<Test>,
    traced: usize,
}

impl<'a> Referee<'a> {
    /// `conditions` and `judge` are those of the model's [`negative_problem`].
    pub fn new(model: &'a Model, conditions: &'a [Condition], judge: Judge<'a>) -> Referee<'a> {
        let tests = model.constraints.iter().map(|constraint| Test::new(&constraint.condition)).collect();
        Referee { model, conditions, judge, tests, traced: 0 }
    }

    /// Why the blanks of `row` cannot be filled to make a valid row, if so.
    pub fn objection(&mut self, row: &[Cell]) -> Option<String> {
        let model = self.model;
        if model.parameters.iter().zip(row).filter(|(parameter, cell)| parameter.is_negative(**cell)).count() > 1 {
            return Some("holds more than one negative value".into());
        }
        if !row.contains(&BLANK) {
            return model.broken_by(row).map(|broken| format!("breaks {}", model.cite(broken)));
        }
        let span = |(&cell, size): (&Cell, usize)| if cell == BLANK { [0, size as Cell - 1] } else { [cell; 2] };
        let spans = row.iter().zip(model.sizes()).map(span).collect_vec();
        if let Some(at) = self.tests.iter().position(|test| test.verdict(&spans) == Some(false)) {
            return Some(format!("breaks {}", model.cite(&model.constraints[at])));
        }
        if self.judge.allows(row) {
            return None;
        }
        self.traced += 1;
        if self.traced > MOST_TRACED {
            return Some("cannot be completed without breaking a constraint".into());
        }
        let clash = logic::clash(&model.sizes(), self.conditions, row).unwrap_or_default();
        let cited = clash.iter().filter_map(|&at| model.constraints.get(at)).map(|constraint| model.cite(constraint));
        Some(format!("breaks {}", cited.format(" together with ")))
    }
}

/// The rows of `listing` that can start a suite, and a warning for all that is left out.
/// An unknown value leaves its cell to the generator. A row that breaks a constraint is dropped.
pub fn seeds(model: &Model, listing: &Listing) -> (Vec<Row>, Vec<Mistake>) {
    let (mut rows, mut warnings) = (Vec::new(), Vec::new());
    if !listing.ignored.is_empty() {
        let cause = format!("these columns are no parameters, and are left out: {}", first_few(&listing.ignored, 12));
        warnings.push(Mistake::new(cause).at(&listing.file));
    }
    if listing.rows.is_empty() {
        return (rows, warnings);
    }
    let problem = negative_problem(model, 1);
    let logic = problem.logic();
    let mut referee = Referee::new(model, &problem.conditions, logic.judge());
    let mut reported = rustc_hash::FxHashSet::default();
    for listed in &listing.rows {
        let place = || format!("{}:{}", listing.file, listed.line);
        let mut listed = listed.clone();
        listed.row.iter_mut().zip(&model.parameters).filter(|(_, of)| of.is_result).for_each(|(cell, _)| *cell = BLANK);
        if let Some(objection) = referee.objection(&listed.row) {
            warnings.push(Mistake::new(format_args!("this seed is left out, as it {objection}")).at(place()));
            continue;
        }
        for (parameter, text) in listed.unknown.iter().filter(|&unknown| reported.insert(unknown.clone())) {
            let mistake = model.parameters[*parameter].lacks(text);
            warnings.push(
                Mistake { cause: format!("{}, so another takes its place", mistake.cause), ..mistake }.at(place()),
            );
        }
        if listed.row.iter().any(|&cell| cell != BLANK) {
            rows.push(listed.row);
        }
    }
    (rows, warnings)
}
