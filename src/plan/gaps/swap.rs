//! The change of parts that would cover a missing combination, and what it costs.

use std::collections::HashSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::survey::Survey;
use crate::plan::allocate::{Refit, Workshop};
use crate::plan::{Move, Values};
use crate::suite::Tuple;

/// Parts to move, and then a run to add.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Swap {
    /// The machine that gets the run.
    pub machine: String,
    /// Whether the plan has no such machine yet.
    pub is_new: bool,
    /// The software values of a valid run on it that holds the combination.
    pub software: Values,
    /// The minutes of that run, with its setup.
    pub minutes: f64,
    /// None if the machine needs only the run. Built-in parts go with their hosts.
    pub moves: Vec<Move>,
    /// The id in each slot, for every machine that changes. One that is taken apart has none.
    pub machines: indexmap::IndexMap<String, indexmap::IndexMap<String, String>>,
    /// The tuples that the machines could run before, and cannot afterwards.
    pub lost: u64,
    /// The tuples that they can run only afterwards.
    pub gained: u64,
}

/// `tuple` is possible.
pub(super) fn cheapest(survey: &Survey, tuple: &Tuple) -> Option<Swap> {
    let (space, builds) = (survey.space, &survey.builds);
    let may_add = space.inputs.options.max_machines.is_none_or(|most| builds.len() < most);
    let able = (0..builds.len()).filter(|&at| space.could_hold(&builds[at..=at], tuple));
    let refits = match able.min_by_key(|&at| survey.machines[at].runs.len()) {
        Some(at) => vec![(at, Some(builds[at].clone()))],
        None => Workshop::with(space, builds, |workshop| {
            workshop.swap_for(tuple, may_add).or_else(|| workshop.swap_for(tuple, true))
        })?,
    };
    let (target, Some(build)) = &refits[0] else { return None };
    let (mut row, logic) = (space.partial_row(tuple), space.logic());
    row[..space.hardware.len()].copy_from_slice(&space.cells_of(build));
    let row = logic.judge().complete(&row, logic.example()?)?;

    let kept = builds.iter().enumerate().filter(|(at, _)| refits.iter().all(|refit| refit.0 != *at));
    let after = kept.map(|(_, build)| build).chain(refits.iter().flat_map(|refit| &refit.1)).cloned().collect_vec();
    let either = space.covered(&[&builds[..], &after].concat());
    let changed = refits.iter().filter(|(at, build)| builds.get(*at) != build.as_ref());
    let parts = |(at, build): &Refit| (name(survey, *at), build.as_ref().map(|it| space.parts(it)).unwrap_or_default());
    Some(Swap {
        machine: name(survey, *target),
        is_new: *target == builds.len(),
        software: survey.values(&row.into_iter().enumerate().skip(space.hardware.len()).collect_vec()),
        minutes: space.inputs.options.run_minutes + space.wishes.costly.iter().map(|it| it.1).sum::<f64>(),
        moves: moves(survey, &refits),
        machines: changed.map(parts).collect(),
        lost: either - space.covered(&after),
        gained: either - space.covered(builds),
    })
}

/// The name of a machine, or the first that is free.
fn name(survey: &Survey, machine: usize) -> String {
    let is_free = |name: &String| survey.plan.machines.iter().all(|it| !it.name.eq_ignore_ascii_case(name));
    let fresh = || (machine + 1..).map(|number| format!("rig-{number:02}")).find(is_free);
    survey.machines.get(machine).map(|it| it.name.clone()).or_else(fresh).unwrap_or_default()
}

fn moves(survey: &Survey, refits: &[Refit]) -> Vec<Move> {
    let lab = &survey.space.lab;
    let owners = survey.builds.iter().enumerate().flat_map(|(at, it)| it.iter().flatten().map(move |&unit| (unit, at)));
    let owners: FxHashMap<usize, usize> = owners.collect();
    let used: HashSet<usize> = refits.iter().flat_map(|refit| &refit.1).flatten().flatten().copied().collect();
    let (is_loose, id) = (|unit: &usize| lab.units[*unit].host.is_none(), |unit: usize| lab.units[unit].name.clone());
    let in_slot = |((machine, build), slot): (&Refit, usize)| {
        let old = survey.builds.get(*machine).and_then(|build| build[slot]).filter(is_loose);
        let new = build.as_ref().and_then(|build| build[slot]).filter(is_loose);
        let part = new.or(old.filter(|unit| !used.contains(unit))).filter(|_| new != old)?;
        Some(Move {
            part: id(part),
            slot: lab.slots[slot].name.clone(),
            from: owners.get(&part).map(|&owner| name(survey, owner)),
            to: new.map(|_| name(survey, *machine)),
            replaces: new.and(old).map(id),
        })
    };
    refits.iter().cartesian_product(0..lab.slots.len()).filter_map(in_slot).collect()
}
