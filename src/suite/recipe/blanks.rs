//! Cells that a finished suite leaves open.

use itertools::Itertools;

use super::negative_problem;
use crate::model::{BLANK, Cell, Condition, Model, Row};
use crate::suite::{Problem, blank_needless};

/// Blanks the cells that neither coverage nor a constraint needs: any valid values may fill them, all at once.
pub(super) fn dont_care(model: &Model, problem: &Problem, rows: &mut [Row]) {
    let full = rows.to_vec();
    blank_needless(problem, rows);
    let named = model.constraints.iter().map(|constraint| constraint.condition.parameters()).collect_vec();
    for (row, full) in rows.iter_mut().zip(full) {
        for (constraint, named) in model.constraints.iter().zip(&named) {
            for &parameter in named {
                if row[parameter] == BLANK && verdict(&constraint.condition, row).is_none() {
                    row[parameter] = full[parameter];
                }
            }
        }
    }
}

/// Whether `condition` holds, if the cells that are not blank plainly decide it.
pub(super) fn verdict(condition: &Condition, row: &[Cell]) -> Option<bool> {
    match condition {
        Condition::In(parameter, marks) => marks.get(usize::from(row[*parameter])).copied(),
        Condition::Not(inner) => verdict(inner, row).map(|holds| !holds),
        Condition::All(parts) | Condition::Any(parts) => {
            let decisive = matches!(condition, Condition::Any(_));
            let mut result = Some(!decisive);
            for part in parts {
                match verdict(part, row) {
                    Some(holds) if holds == decisive => return Some(decisive),
                    Some(_) => {}
                    None => result = None,
                }
            }
            result
        }
        Condition::Compare(..) | Condition::Table(..) => {
            condition.parameters().iter().all(|&parameter| row[parameter] != BLANK).then(|| condition.holds(row))
        }
    }
}

/// Blanks each expected result that the inputs of its row do not decide, since the value there is a guess.
pub(super) fn undecided_results(model: &Model, rows: &mut [Row]) {
    let results = model.parameters.iter().positions(|parameter| parameter.is_result).collect_vec();
    if results.is_empty() {
        return;
    }
    let logic = negative_problem(model, 1).logic();
    let mut judge = logic.judge();
    for row in rows {
        let mut inputs = row.clone();
        results.iter().for_each(|&result| inputs[result] = BLANK);
        for &result in &results {
            let allowed = (0..model.parameters[result].values.len() as Cell).filter(|&cell| {
                inputs[result] = cell;
                judge.allows(&inputs)
            });
            row[result] = allowed.exactly_one().unwrap_or(BLANK);
            inputs[result] = BLANK;
        }
    }
}
