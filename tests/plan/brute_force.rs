//! Plans of small random labs, against trying everything.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use rigplan::plan::{Method, Options, Plan, Planner};
use rigplan::suite::{Effort, Generator, Ipog, Problem, Search, Suite};
use rigplan::{Error, Result};

use crate::oracle::{Case, Row, Tuples, best};

/// Leaves the effort to the allocator: fewer runs would cover the same.
pub struct Unshrunk;

impl Generator for Unshrunk {
    fn generate(&self, problem: &Problem, search: &Search) -> Result<Suite> {
        Ipog.generate(problem, &Search { effort: Effort::Quick, ..*search })
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

fn planner(options: Options) -> Planner<'static> {
    Planner { options, generator: &Unshrunk, ..Planner::default() }
}

/// Checks that the machines can be built together, that the runs are valid, and that the counts are true.
/// Gives the tuples that the runs hold, and those that the machines could.
fn check(case: &Case, plan: &Plan, seed: u64) -> (usize, usize) {
    let (mut tuples, mut held, mut reach) = (Tuples::new(plan.strength), FixedBitSet::new(), FixedBitSet::new());
    let mut values = BTreeSet::new();
    assert!(plan.machines.iter().flat_map(|machine| machine.parts.values()).all_unique(), "seed {seed}");
    for machine in &plan.machines {
        let build = case.build_of(machine);
        assert!(case.is_buildable(&build), "seed {seed}: {build:?}");
        reach.union_with(&tuples.of(&case.runs(&build)));
        for run in &machine.runs {
            let row: Row =
                machine.hardware.iter().chain(&run.software).map(|it| (it.0.clone(), it.1.to_string())).collect();
            assert!(case.runs(&build).contains(&row), "seed {seed}: {row:?}");
            let own = tuples.of(std::slice::from_ref(&row));
            assert_eq!(own.difference(&held).count() as u64, run.adds, "seed {seed}");
            held.union_with(&own);
            values.extend(row);
        }
    }
    assert_eq!(plan.coverage.covered, held.count_ones(..) as u64, "seed {seed}");
    let listed: BTreeSet<_> = plan.uncovered.iter().map(|gap| (gap.parameter.clone(), gap.value.to_string())).collect();
    let possible: BTreeSet<_> = case.builds().iter().flat_map(|build| case.runs(build)).flatten().collect();
    assert!(listed.is_disjoint(&values) && possible.is_subset(&(&listed | &values)), "seed {seed}");
    for gap in &plan.uncovered {
        let says_impossible = gap.reason.starts_with("no machine") || gap.reason.starts_with("the model");
        let is_possible = possible.contains(&(gap.parameter.clone(), gap.value.to_string()));
        assert_ne!(says_impossible, is_possible, "seed {seed}: {gap:?}");
    }
    assert_eq!(
        Plan::read(&rigplan::Source::new("plan.json", plan.to_json())).unwrap().machines.len(),
        plan.machines.len()
    );
    (held.count_ones(..), reach.count_ones(..))
}

#[test]
fn the_default_plan_is_the_best_and_its_counts_are_true() {
    let is_planned = |&seed: &u64| {
        let case = Case::new(seed);
        let (builds, result) = (case.builds(), planner(case.options.clone()).plan(&case.inventory, &case.model()));
        if builds.is_empty() {
            assert!(matches!(result, Err(Error::Finding(_))), "seed {seed}: {result:?}");
            return false;
        }
        let plan = result.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let mut tuples = Tuples::new(plan.strength);
        let machines = builds.iter().map(|it| (it.iter().flatten().collect(), tuples.of(&case.runs(it)))).collect_vec();
        let possible = machines.iter().fold(FixedBitSet::new(), |all, machine| &all | &machine.1).count_ones(..);
        let best = best(&machines, case.options.max_machines.unwrap_or(usize::MAX));
        assert_eq!(check(&case, &plan, seed), (best, best), "seed {seed}");
        assert_eq!(plan.coverage.possible, possible as u64, "seed {seed}");
        assert!((best..=possible).contains(&(plan.coverage.bound.unwrap() as usize)), "seed {seed}");
        true
    };
    let planned = seeds(200).into_par_iter().filter(is_planned).count();
    assert!(planned * 2 > seeds(200).count() && planned < seeds(200).count(), "{planned} labs had a plan");
}

#[test]
fn ranked_and_budgeted_plans_are_valid() {
    seeds(120).into_par_iter().for_each(|seed| {
        let case = Case::new(seed);
        let (max_runs, max_hours) = ((seed % 3 > 0).then_some(1 + seed as usize % 7), (seed % 3 == 2).then_some(1.5));
        let options = Options {
            method: if max_runs.is_none() { Method::Ranked } else { Method::Joint },
            setup_minutes: [("Os".to_owned(), 30.0), ("Need".to_owned(), 5.0)].into(),
            max_runs,
            max_hours,
            ..case.options.clone()
        };
        let planner = Planner { search: Search { effort: Effort::Quick, ..Search::default() }, ..planner(options) };
        let result = planner.plan(&case.inventory, &case.model());
        let Ok(plan) = result else { return assert!(case.builds().is_empty(), "seed {seed}: {result:?}") };
        let (held, reach) = check(&case, &plan, seed);
        assert!(max_runs.map_or(held == reach, |most| plan.runs().count() <= most), "seed {seed}");
        assert!(max_hours.is_none_or(|most| plan.hours <= most), "seed {seed}");
    });
}

#[test]
fn a_replan_keeps_what_is_intact_and_stays_within_its_moves() {
    seeds(120).into_par_iter().for_each(|seed| {
        let mut case = Case::new(seed);
        let Ok(first) = planner(case.options.clone()).plan(&case.inventory, &case.model()) else { return };
        let replan = |case: &Case, max_moves| {
            let planner = Planner { previous: Some(&first), ..planner(Options { max_moves, ..case.options.clone() }) };
            planner.plan(&case.inventory, &case.model())
        };
        let runs = |plan: &Plan| {
            plan.runs().map(|(machine, run)| (machine.name.clone(), run.id.clone())).sorted().collect_vec()
        };
        let same = replan(&case, None).unwrap();
        assert_eq!((runs(&same), same.changes.unwrap().moves), (runs(&first), vec![]), "seed {seed}");

        let parts = &first.machines[0].parts;
        case.fail(&parts[seed as usize % parts.len()]);
        let intact = first.machines.iter().filter(|machine| case.is_buildable(&case.build_of(machine))).collect_vec();
        let Ok(mended) = replan(&case, None) else { return assert!(intact.is_empty(), "seed {seed}") };
        let (held, reach) = check(&case, &mended, seed);
        assert_eq!(held, reach, "seed {seed}");
        assert!(
            intact
                .iter()
                .all(|old| mended.machines.iter().any(|new| (&new.name, &new.parts) == (&old.name, &old.parts)))
        );

        let moved = replan(&case, Some(1)).unwrap();
        assert!(check(&case, &moved, seed).0 >= held, "seed {seed}");
        let moves = &moved.changes.as_ref().unwrap().moves;
        let into_intact = moves.iter().filter(|step| intact.iter().any(|it| Some(&it.name) == step.to.as_ref()));
        assert!(into_intact.count() <= 1, "seed {seed}: {moves:?}");
    });
}
