//! Both forms of a component against plain evaluation of every row.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::solver::Solver;
use super::*;
use crate::model::Cell;
use crate::model::random::{conditions, every_row, partial_row};

fn fits(row: &[Cell], fixed: &[Cell]) -> bool {
    row.iter().zip(fixed).all(|(cell, given)| [BLANK, *cell].contains(given))
}

/// Runs `check` on small random models, each with its valid rows.
fn for_models(check: impl Fn(&mut Pcg64Mcg, &[usize], &[Condition], &[Row])) {
    let mut contradictory = 0;
    for seed in 0..600 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let sizes = (0..rng.random_range(1..6)).map(|_| rng.random_range(1..5)).collect_vec();
        let conditions = conditions(rng, &sizes);
        let valid =
            every_row(&sizes).filter(|row| conditions.iter().all(|condition| condition.holds(row))).collect_vec();
        contradictory += usize::from(valid.is_empty());
        check(rng, &sizes, &conditions, &valid);
    }
    assert!((30..400).contains(&contradictory), "{contradictory} models are contradictory");
}

#[test]
fn both_forms_complete_exactly_the_rows_that_can_be() {
    for_models(|rng, sizes, conditions, valid| {
        let uncompiled = Logic::of(
            sizes,
            component::split(sizes.len(), conditions).map(|rules| Component::uncompiled(sizes, rules)),
        );
        for logic in [Logic::new(sizes, conditions), uncompiled] {
            let mut judge = logic.judge();
            for _ in 0..30 {
                let (fixed, preferred) = (partial_row(rng, sizes, 0.5), partial_row(rng, sizes, 1.0));
                let tuple = fixed.iter().copied().enumerate().filter(|given| given.1 != BLANK).collect_vec();
                let twice = judge.allows_tuple(&tuple.repeat(2));
                let possible = valid.iter().any(|row| fits(row, &fixed));
                assert_eq!(
                    [twice, judge.allows(&fixed), judge.allows_tuple(&tuple)],
                    [possible; 3],
                    "{conditions:?} {fixed:?}"
                );
                for parameter in fixed.iter().positions(|&cell| cell == BLANK).filter(|_| possible) {
                    let mut allowed = Vec::new();
                    judge.options(&fixed, parameter, &mut allowed);
                    let exact = (0..sizes[parameter] as Cell)
                        .map(|cell| valid.iter().any(|row| fits(row, &fixed) && row[parameter] == cell));
                    let compiled =
                        logic.components.iter().all(|component| matches!(component.form, component::Form::Diagram(_)));
                    assert!(
                        exact.zip(allowed).all(|(exact, allowed)| exact == allowed || allowed && !compiled),
                        "{conditions:?} {fixed:?}"
                    );
                }
                match judge.complete(&fixed, &preferred) {
                    Some(row) if valid.contains(&preferred) && fits(&preferred, &fixed) => assert_eq!(row, preferred),
                    Some(row) => assert!(valid.contains(&row) && fits(&row, &fixed)),
                    None => assert!(!possible),
                }
            }
        }
    });
}

#[test]
fn the_solver_alone_agrees_on_every_full_row() {
    for_models(|_, sizes, conditions, valid| {
        let rules = mend::Rules::new(sizes, component::split(sizes.len(), conditions).flatten().collect());
        let mut solver = Solver::new(sizes, &(0..sizes.len()).collect_vec(), &rules);
        for row in every_row(sizes) {
            assert_eq!(solver.mend(&rules, &row, &mut row.clone()), valid.contains(&row), "{conditions:?} {row:?}");
        }
    });
}

#[test]
fn a_clash_rules_the_row_out_and_has_nothing_to_spare() {
    for_models(|rng, sizes, conditions, valid| {
        let fixed = partial_row(rng, sizes, 0.4);
        let possible = |kept: &[usize]| {
            every_row(sizes).any(|row| fits(&row, &fixed) && kept.iter().all(|&index| conditions[index].holds(&row)))
        };
        let Some(kept) = clash(sizes, conditions, &fixed) else {
            return assert!(valid.iter().any(|row| fits(row, &fixed)));
        };
        assert!(!possible(&kept));
        assert!(kept.iter().copied().combinations(kept.len() - 1).all(|fewer| possible(&fewer)));
    });
}
