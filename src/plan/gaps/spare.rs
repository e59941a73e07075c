//! The parts that a plan leaves on the shelf, and why.

use std::collections::HashSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::survey::Survey;
use crate::plan::Method;

/// A usable part that no machine has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Spare {
    /// Its id.
    pub part: String,
    /// Why, in words.
    pub reason: String,
}

pub(super) fn spare(survey: &Survey) -> Vec<Spare> {
    let (space, units) = (survey.space, &survey.space.lab.units);
    let used: HashSet<usize> = survey.builds.iter().flatten().flatten().copied().collect();
    let edges = survey.shelf.diagram.levels.iter().flatten().flatten();
    let buildable: HashSet<usize> = edges.map(|edge| edge.sort as usize).collect();
    let (lacks, mut reasons) = (survey.shelf.lacks(), FxHashMap::default());
    let of_sort = |sort: usize| match &lacks[sort] {
        None => useless(survey, sort),
        Some(_) if buildable.contains(&sort) => unbuilt(survey),
        Some(slots) if slots.is_empty() => "a machine for it needs more parts of one kind than are spare".into(),
        Some(slots) => {
            let kinds = slots.iter().map(|&slot| &space.lab.slots[slot].kind).unique().join(" and ");
            format!("a machine for it lacks only its {kinds}: those that fit serve other machines")
        }
    };
    let spare = |unit: usize| {
        let sort = space.sorts.of(0, Some(unit));
        let reason = match units[unit].host {
            Some(host) if used.contains(&host) => "it is built into a part whose machine does without it".into(),
            Some(_) => "it is built into a part that stays on the shelf".into(),
            None => reasons.entry(sort).or_insert_with(|| of_sort(sort)).clone(),
        };
        Spare { part: units[unit].name.clone(), reason }
    };
    (0..units.len()).filter(|unit| !used.contains(unit)).map(spare).collect()
}

/// Why a machine that spare parts make is not built.
fn unbuilt(survey: &Survey) -> String {
    let why = match survey.machine_limit() {
        Some(limit) => format!("{limit} rules it out"),
        None if survey.plan.inputs.options.method == Method::Ranked => "the ranked method did not choose it".into(),
        None => "the planner found none that adds a tuple".into(),
    };
    format!("spare parts make a machine with it, but {why}")
}

/// Why no machine at all can have a sort.
fn useless(survey: &Survey, sort: usize) -> String {
    let (space, slot) = (survey.space, survey.space.sorts.all[sort].slot);
    let sorts = &space.sorts;
    let is_stranger = |&other: &usize| other != slot && !sorts.choices[other].iter().any(|&it| sorts.fits[sort][it]);
    if let Some(other) = (0..sorts.choices.len()).find(is_stranger) {
        return format!("no {} of the lab fits it", space.lab.slots[other].kind);
    }
    let own = space.hardware.iter().positions(|hardware| hardware.slot == slot);
    let tuple = own.map(|column| (column, sorts.cells[column][sort])).collect_vec();
    space.why_impossible(&tuple).unwrap_or_else(|| "no machine that allows a run can be built with it".into())
}
