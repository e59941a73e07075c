//! Finds a few missing combinations to show for a cause. Causes are counted, so there is no list to take them from.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::CauseKind;
use super::survey::{Survey, worded};
use crate::model::Cell;
use crate::suite::Tuple;

/// Examples for each cause.
pub(super) const MOST: usize = 3;

/// Random tuples that are tried for each example.
const TRIES: usize = 200;

/// Hardware values, in the order of their columns.
pub(super) type Family = Vec<(usize, Cell)>;

/// Examples of a cause, from the families in which it is largest.
pub(super) fn of(survey: &Survey, kind: CauseKind, families: Vec<Family>) -> Vec<String> {
    let (space, rng) = (survey.space, &mut Pcg64Mcg::seed_from_u64(0));
    let is_planned = |tuple: &Tuple| space.could_hold(&survey.builds, tuple);
    let has_cause = |tuple: &Tuple| match kind {
        CauseKind::Runs => !survey.is_held(tuple) && is_planned(tuple),
        CauseKind::Machines => !is_planned(tuple) && survey.shelf.can_hold(tuple),
        _ => !is_planned(tuple) && !survey.shelf.can_hold(tuple) && space.witness(tuple, 0).is_some(),
    };
    let mut sample = |family: Option<&Family>| {
        let tuple = (0..TRIES).filter_map(|_| random_tuple(survey, family, rng)).find(|tuple| has_cause(tuple))?;
        Some(shortened(tuple, has_cause))
    };
    let tuples = match kind {
        CauseKind::Parts => families,
        CauseKind::Runs => (0..MOST).filter_map(|_| sample(None)).collect(),
        _ => families.iter().filter_map(|family| sample(Some(family))).collect(),
    };
    tuples.iter().filter(|tuple| !tuple.is_empty()).unique().map(|tuple| worded(&survey.values(tuple))).collect()
}

/// A tuple of `family`, or else one with the hardware values of some machine.
fn random_tuple(survey: &Survey, family: Option<&Family>, rng: &mut Pcg64Mcg) -> Option<Family> {
    let (space, group) = (survey.space, &survey.space.wishes.groups[0]);
    let (mut tuple, columns, cells) = match family {
        Some(family) => (family.clone(), &group.parameters[space.worth.hardware.len()..], Vec::new()),
        None => (Vec::new(), &group.parameters[..], space.cells_of(survey.builds.choose(rng)?)),
    };
    for &column in columns.sample(rng, group.strength - tuple.len()) {
        let any = || rng.random_range(0..space.wishes.columns[column].counted.max(1) as Cell);
        tuple.push((column, cells.get(column).copied().unwrap_or_else(any)));
    }
    tuple.sort_unstable();
    tuple.iter().all(|&(column, cell)| space.is_counted(column, cell)).then_some(tuple)
}

/// `tuple` without the values that play no part.
fn shortened(mut tuple: Family, has_cause: impl Fn(&Tuple) -> bool) -> Family {
    for at in (0..tuple.len()).rev() {
        let shorter = [&tuple[..at], &tuple[at + 1..]].concat();
        if !shorter.is_empty() && has_cause(&shorter) {
            tuple = shorter;
        }
    }
    tuple
}
