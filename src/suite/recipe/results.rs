//! PICT's result parameters: expected outcomes that follow from the inputs.

use itertools::Itertools;

use super::negative_problem;
use crate::model::{BLANK, Cell, Model, Row};

/// Blanks each expected result that the inputs of its row do not decide, since the value there is a guess.
pub(super) fn blank_undecided(model: &Model, rows: &mut [Row]) {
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
