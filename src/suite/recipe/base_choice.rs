//! Base-choice testing: each value once, with the other parameters at their base choices.

use indexmap::IndexSet;

use super::{negative_problem, problem};
use crate::model::{BLANK, Cell, Model, Row};
use crate::suite::Suite;
use crate::{Error, Result};

/// A parameter without a base choice starts from its first value. Where several are marked, each starts a round.
/// A value that the constraints forbid beside the base choices moves as few of them as the judge finds.
pub(super) fn suite(model: &Model, seeds: &[Row]) -> Result<Suite> {
    let (positive, negative) = (problem(model, 1).logic(), negative_problem(model, 1).logic());
    let (mut positive, mut negative) = (positive.judge(), negative.judge());
    let mut complete =
        |fixed: &[Cell], base: &[Cell]| positive.complete(fixed, base).or_else(|| negative.complete(fixed, base));
    let mut fixed = vec![BLANK; model.parameters.len()];
    let mut rows = IndexSet::new();
    for round in 0..model.parameters.iter().map(|parameter| parameter.base.len()).fold(1, usize::max) {
        let marked =
            model.parameters.iter().map(|parameter| parameter.base.iter().cycle().nth(round).map_or(0, |&cell| cell));
        let base =
            complete(&fixed, &marked.collect::<Row>()).ok_or_else(|| Error::Finding("no row is valid".into()))?;
        if round == 0 {
            rows.extend(seeds.iter().filter_map(|seed| complete(seed, &base)));
        }
        rows.insert(base.clone());
        for (at, parameter) in model.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_result) {
            for cell in (0..parameter.values.len() as Cell).filter(|&cell| cell != base[at]) {
                let has_round = parameter.base.contains(&cell) && parameter.base.len() > 1;
                fixed[at] = cell;
                rows.extend(complete(&fixed, &base).filter(|_| !has_round || !model.constraints.is_empty()));
            }
            fixed[at] = BLANK;
        }
    }
    Ok(Suite { rows: rows.into_iter().collect(), lower_bound: 0 })
}
