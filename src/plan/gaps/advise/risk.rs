//! The parts that the lab can do without, and those that it can least afford to lose.

use std::cmp::Reverse;
use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;

use super::trial::{Outcome, Trials};
use crate::inventory::Status;
use crate::plan::Inputs;
use crate::plan::allocate::Workshop;
use crate::plan::gaps::survey::Survey;
use crate::plan::space::{Shelf, Space};

/// How many failures are reported.
const LISTED: usize = 3;

/// Failures that are tried side by side. The number is fixed, so that the result does not depend on the cores.
const BATCH: usize = 4;

/// What losing one part would cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// Its id. A part that is just like it costs the same.
    pub part: String,
    /// Such as `cpu`.
    pub kind: String,
    /// The tuples that the machines can no longer run, after the other parts are rearranged.
    pub loss: u64,
}

/// The spare parts that can leave the lab. A built-in part goes only with its host.
pub fn lendable(survey: &Survey) -> Vec<String> {
    let used = survey.plan.used_parts();
    let spare = survey.space.lab.units.iter().filter(|unit| unit.host.is_none() && !used.contains(&*unit.name));
    spare.map(|unit| unit.name.clone()).collect()
}

/// A failure costs at most what its machine alone covers, so those of the most valuable machines are tried first.
pub fn costliest(trials: &Trials, space: &Space, start: &Outcome) -> Vec<Failure> {
    let (builds, units) = (start.builds(space), &space.lab.units);
    let shelf = Shelf::new(space, &builds);
    let worths =
        Workshop::with(space, &builds, |shop| (0..builds.len()).map(|at| shop.worth_of(at) as u64).collect_vec());
    let used = builds.iter().zip(worths).flat_map(|(build, worth)| build.iter().flatten().map(move |&it| (worth, it)));
    // A spare of the same sort takes a part's place, or else the one in the least valuable machine does.
    let sort = |unit: usize| space.sorts.of(0, Some(unit));
    let used = used
        .sorted()
        .unique_by(|it| sort(it.1))
        .filter(|it| shelf.spares[sort(it.1)] == 0 || units[it.1].host.is_some());
    let suspects = used.sorted_by_key(|it| Reverse(it.0)).take(trials.allowance / 2).collect_vec();
    let mut failures = Vec::<Failure>::new();
    for batch in suspects.chunks(BATCH) {
        if failures.get(LISTED - 1).is_some_and(|last| last.loss >= batch[0].0) {
            break;
        }
        failures.extend(trials.each("Trying failures", batch, |&(most, unit)| {
            let outcome = trials.brief(&without(space, unit), start);
            let loss = outcome.map_or(most, |outcome| start.covered.saturating_sub(outcome.covered));
            Failure {
                part: units[unit].name.clone(),
                kind: space.inputs.inventory.parts[units[unit].part].kind.clone(),
                loss,
            }
        }));
        failures.sort_by_key(|failure| Reverse(failure.loss));
    }
    failures.into_iter().filter(|failure| failure.loss > 0).take(LISTED).collect()
}

/// The inputs with one unit fewer. A pinned machine that had it is no longer pinned.
fn without(space: &Space, unit: usize) -> Inputs {
    let (mut inputs, row) = (space.inputs.clone(), space.lab.units[unit].part);
    let part = &mut inputs.inventory.parts[row];
    if part.quantity > 1 {
        part.quantity -= 1;
    } else {
        part.status = Status::Failed;
    }
    let is_hit = |units: &[usize]| units.iter().any(|&unit| space.lab.units[unit].part == row);
    let hit: HashSet<&String> = space.wishes.pinned.iter().filter(|it| is_hit(&it.1)).map(|it| &it.0).collect();
    inputs.options.pinned.retain(|name, _| !hit.contains(name));
    inputs
}
