//! The engine against brute force, on small random problems.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::model::random::{conditions, every_row, partial_row};
use crate::model::{BLANK, Cell, Row};

type Tuples = BTreeSet<Vec<(usize, Cell)>>;

fn tuples(columns: &[Column], group: &Group, rows: &[Row]) -> Tuples {
    let subsets = group.parameters.iter().copied().combinations(group.strength.min(group.parameters.len()));
    let held =
        subsets.flat_map(|subset| rows.iter().map(move |row| subset.iter().map(|&at| (at, row[at])).collect_vec()));
    held.filter(|tuple| !tuple.is_empty() && tuple.iter().all(|&(at, cell)| usize::from(cell) < columns[at].counted))
        .collect()
}

fn worth(problem: &Problem, rows: &[Row]) -> u64 {
    let weight = |tuple: Vec<(usize, Cell)>| {
        tuple.iter().map(|&(at, cell)| u64::from(problem.columns[at].weight(cell))).product::<u64>()
    };
    problem.groups.iter().flat_map(|group| tuples(&problem.columns, group, rows)).map(weight).sum()
}

fn is_valid(problem: &Problem, row: &Row) -> bool {
    problem.conditions.iter().all(|condition| condition.holds(row))
}

fn keeps_seeds(problem: &Problem, rows: &[Row]) -> bool {
    let keeps = |(seed, row): (&Row, &Row)| seed.iter().zip(row).all(|(given, cell)| [BLANK, *cell].contains(given));
    rows.len() >= problem.seeds.len() && problem.seeds.iter().zip(rows).all(keeps)
}

/// Runs `check` on random problems with mixed strength, seeds, weights and idle values, each with its valid rows.
fn for_problems(count: u64, check: impl Fn(&mut Pcg64Mcg, &Problem, &[Row])) {
    for seed in 0..count {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let sizes =
            (0..rng.random_range(1..8)).map(|at| rng.random_range(1..if at == 0 { 11 } else { 4 })).collect_vec();
        let mut problem = Problem::new(&sizes, conditions(rng, &sizes), rng.random_range(1..7));
        for _ in 0..rng.random_range(0..3) {
            let parameters = (0..sizes.len()).filter(|_| rng.random()).collect();
            problem.groups.push(Group { parameters, strength: rng.random_range(1..5) });
        }
        for column in &mut problem.columns {
            column.counted -= usize::from(rng.random_bool(0.1));
            if seed % 3 == 0 {
                column.weights = (0..column.size).map(|_| rng.random_range(1..4)).collect();
            }
        }
        let valid = every_row(&sizes).filter(|row| is_valid(&problem, row)).collect_vec();
        for row in valid.iter().step_by(7).take(rng.random_range(0..3)) {
            problem.seeds.push(row.iter().map(|&cell| if rng.random() { cell } else { BLANK }).collect());
        }
        check(rng, &problem, &valid);
    }
}

/// Ends a search after so many looks at the clock.
struct Brief(std::sync::atomic::AtomicU32);

impl Watcher for Brief {
    fn spent(&self) -> Option<f64> {
        Some(f64::from(self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) / 6.0)
    }
}

#[test]
fn suites_are_valid_and_hold_exactly_the_possible_tuples() {
    for_problems(400, |rng, problem, valid| {
        let brief = Brief(0.into());
        for search in [
            Search { effort: Effort::Quick, ..Search::default() },
            Search { seed: rng.random(), watcher: &brief, ..Search::default() },
        ] {
            let Ok(suite) = Ipog.generate(problem, &search) else { return assert!(valid.is_empty()) };
            assert!(suite.rows.iter().all(|row| valid.contains(row)) && keeps_seeds(problem, &suite.rows));
            assert!(suite.lower_bound <= suite.rows.len());
            for group in &problem.groups {
                assert_eq!(
                    tuples(&problem.columns, group, &suite.rows),
                    tuples(&problem.columns, group, valid),
                    "{problem:?}"
                );
            }
        }
    });
}

#[test]
fn wide_models_are_covered_at_each_strength() {
    let shapes = [
        (vec![2; 70], 3),
        (vec![70, 66, 9, 5, 2], 2),
        ([vec![9; 8], vec![2; 4]].concat(), 3),
        (vec![2; 11], 6),
        (vec![2; 9], 8),
    ];
    for (sizes, strength) in shapes {
        let problem = Problem::new(&sizes, Vec::new(), strength);
        let rows = Ipog.generate(&problem, &Search { watcher: &Brief(0.into()), ..Search::default() }).unwrap().rows;
        let mut all = 0;
        for subset in (0..sizes.len()).combinations(strength) {
            let numbers =
                rows.iter().map(|row| subset.iter().fold(0, |number, &at| number * sizes[at] + usize::from(row[at])));
            let held = numbers.sorted_unstable().dedup().count();
            assert_eq!(held, subset.iter().map(|&at| sizes[at]).product::<usize>());
            all += held as u64;
        }
        assert_eq!(covered(&problem.columns, &problem.groups[0], &rows), all);
        let gains = gains(&problem, &rows);
        assert!(gains.is_sorted_by(|a, b| a >= b) && gains.iter().sum::<u64>() == all);
    }
}

#[test]
fn constants_and_full_strength_cost_little() {
    let rows = |sizes: &[usize], strength| {
        Ipog.generate(&Problem::new(sizes, Vec::new(), strength), &Search::default()).unwrap().rows.len()
    };
    assert_eq!(rows(&[vec![3, 3, 3, 2], vec![1; 200]].concat(), 6), 54);
    assert_eq!(rows(&[2; 12], 12), 4096);
}

#[test]
fn jobs_that_would_not_fit_in_memory_are_refused() {
    for (sizes, strength) in [(vec![65_000, 150, 2], 2), (vec![2; 24], 13), (vec![2; 300], 5), (vec![200; 4], 4)] {
        let error = check_size(&Problem::new(&sizes, Vec::new(), strength)).unwrap_err().to_string();
        assert!(error.contains("too large") && error.contains("lower strength"), "{error}");
    }
}

#[test]
fn no_suite_beats_the_lower_bound() {
    for_problems(600, |_, problem, valid| {
        if (1..=14).contains(&valid.len()) && problem.seeds.is_empty() {
            let bound = Ipog.generate(problem, &Search::default()).unwrap().lower_bound;
            let whole = worth(problem, valid);
            assert!(
                bound == 1 || valid.iter().cloned().combinations(bound - 1).all(|rows| worth(problem, &rows) < whole)
            );
        }
    });
    let bound = |parameters| {
        Ipog.generate(&Problem::new(&vec![2; parameters], Vec::new(), 2), &Search::default()).unwrap().lower_bound
    };
    assert_eq!([3, 4, 5, 10, 11].map(bound), [4, 5, 6, 6, 7]);
}

#[test]
fn measures_agree_with_listing_the_tuples() {
    for_problems(300, |rng, problem, valid| {
        let rows = (0..rng.random_range(0..12)).map(|_| partial_row(rng, &problem.sizes(), 0.9)).collect_vec();
        for group in &problem.groups {
            let (held, possible) = (tuples(&problem.columns, group, &rows), tuples(&problem.columns, group, valid));
            assert_eq!(covered(&problem.columns, group, &rows), held.len() as u64);
            let found = missing(&problem.columns, group, &rows, &problem.logic(), Vec::new, |found, tuple| {
                found.push(tuple.to_vec())
            });
            assert_eq!(
                found.concat().into_iter().sorted().collect_vec(),
                possible.difference(&held).cloned().collect_vec()
            );
        }
        let added = (0..rows.len()).map(|end| worth(problem, &rows[..=end]) - worth(problem, &rows[..end]));
        assert_eq!(gains(problem, &rows), added.collect_vec());
    });
}

#[test]
fn each_row_in_order_adds_most() {
    for_problems(150, |rng, problem, _| {
        let rows = (0..7).map(|_| partial_row(rng, &problem.sizes(), 0.9)).collect_vec();
        let order = best_first(problem, &rows, 2);
        assert_eq!(order.iter().map(|step| step.0).sorted().collect_vec(), (0..7).collect_vec());
        let mut before = Vec::new();
        for (step, &(index, gain)) in order.iter().enumerate() {
            let adds = |row: &Row| worth(problem, &[&before, &[row.clone()][..]].concat()) - worth(problem, &before);
            assert_eq!(gain, adds(&rows[index]));
            assert!(if step < 2 { index == step } else { rows.iter().all(|row| adds(row) <= gain) });
            before.push(rows[index].clone());
        }
    });
}

#[test]
fn any_values_may_fill_needless_cells() {
    let blanked = std::cell::Cell::new(0);
    for_problems(150, |_, problem, valid| {
        let Ok(Suite { mut rows, .. }) = Ipog.generate(problem, &Search { effort: Effort::Quick, ..Search::default() })
        else {
            return;
        };
        blank_needless(problem, &mut rows);
        assert!(worth(problem, &rows) == worth(problem, valid) && keeps_seeds(problem, &rows));
        for row in rows.iter().filter(|row| row.contains(&BLANK)) {
            let choices = row
                .iter()
                .zip(problem.sizes())
                .map(|(&cell, size)| if cell == BLANK { 0..size as Cell } else { cell..cell + 1 });
            assert!(choices.multi_cartesian_product().all(|row| is_valid(problem, &row)));
            blanked.update(|count| count + 1);
        }
    });
    assert!(blanked.get() > 100);
}

#[test]
fn maximizing_gains_and_keeps_what_is_fixed() {
    let improved = std::cell::Cell::new(0);
    for_problems(150, |_, problem, _| {
        let Ok(suite) = Ipog.generate(problem, &Search { effort: Effort::Quick, ..Search::default() }) else { return };
        let before = &suite.rows[..suite.rows.len().min(6)];
        let mut rows = before.to_vec();
        maximize(problem, &mut rows, &[0], &Search { watcher: &Brief(0.into()), ..Search::default() });
        assert!(rows.iter().zip(before).all(|(row, before)| is_valid(problem, row) && row[0] == before[0]));
        assert!(keeps_seeds(problem, &rows) && worth(problem, &rows) >= worth(problem, before));
        improved.update(|count| count + usize::from(worth(problem, &rows) > worth(problem, before)));
    });
    assert!(improved.get() > 20, "{improved:?}");
}

#[test]
fn threads_do_not_change_the_suite() {
    let problem = Problem::new(&[3, 3, 3, 2, 2, 2, 2, 2, 2], Vec::new(), 2);
    let generate = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Ipog.generate(&problem, &Search { seed: 7, ..Search::default() }).unwrap())
    };
    assert_eq!(generate(1), generate(3));
}

#[test]
fn tables_that_are_split_among_cores_lose_no_tuple() {
    let problem = Problem::new(&[2; 23], Vec::new(), 6);
    assert!(construct::is_wide(&layout::Layout::new(&problem.columns, &problem.groups[0])));
    let rows = Ipog.generate(&problem, &Search { effort: Effort::Quick, ..Search::default() }).unwrap().rows;
    assert_eq!(u128::from(covered(&problem.columns, &problem.groups[0], &rows)), size::tuples(&problem));
}
