//! Causes, pairs and explanations on small random labs, against trying everything.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::plan::gaps::{Answer, CauseKind, Gaps, Pair, Swap, explain};
use rigplan::plan::{Machine, Plan, Planner, Values};
use rigplan::suite::{Effort, Search};

use crate::oracle::{Build, Case, Row, Tuples};

/// A planned lab, with every row that matters.
struct Truth {
    seed: u64,
    case: Case,
    plan: Plan,
    gaps: Gaps,
    builds: Vec<Build>,
    /// The rows of the plan, and the valid ones on its machines, on machines of spare parts, and on any machine.
    held: Vec<Row>,
    planned: Vec<Row>,
    spare: Vec<Row>,
    possible: Vec<Row>,
    /// The rows that the model allows, whatever the parts.
    allowed: Vec<Row>,
}

fn row(values: &Values) -> Row {
    values.iter().map(|(name, value)| (name.clone(), value.to_string())).collect()
}

fn has(row: &Row, values: &Row) -> bool {
    values.iter().all(|(name, value)| row.get(name) == Some(value))
}

fn any(rows: &[Row], values: &Row) -> bool {
    rows.iter().any(|row| has(row, values))
}

fn runs<'a>(case: &Case, builds: impl IntoIterator<Item = &'a Build>) -> Vec<Row> {
    builds.into_iter().unique_by(|build| case.hardware(build)).flat_map(|build| case.runs(build)).collect()
}

fn truths() -> impl Iterator<Item = Truth> {
    let cases = std::env::var("PROPTEST_CASES").map_or(60, |cases| cases.parse().unwrap());
    (0..cases).filter_map(|seed| {
        let mut case = Case::new(seed);
        case.options.max_runs = (seed % 3 == 0).then_some(2 + seed as usize % 7);
        let search = Search { effort: Effort::Quick, ..Search::default() };
        let planner = Planner { options: case.options.clone(), search, ..Planner::default() };
        let plan = planner.plan(&case.inventory, &case.model()).ok()?;
        let (gaps, all) = (Gaps::new(&plan).unwrap(), case.builds());
        let builds = plan.machines.iter().map(|machine| case.build_of(machine)).collect_vec();
        let is_spare = |build: &&Build| build.iter().flatten().all(|unit| plan.spare.contains(unit));
        let held = plan.runs().map(|(machine, run)| row(&machine.hardware).into_iter().chain(row(&run.software)));
        let domains = gaps.pairs.as_ref().unwrap().parameters.iter();
        let domains = domains.map(|(name, values)| values.iter().map(move |value| (name.clone(), value.to_string())));
        Some(Truth {
            held: held.map(Iterator::collect).collect(),
            planned: runs(&case, &builds),
            spare: runs(&case, all.iter().filter(is_spare)),
            possible: runs(&case, &all),
            allowed: domains.multi_cartesian_product().map(Row::from_iter).filter(|row| case.is_valid(row)).collect(),
            seed,
            case,
            plan,
            gaps,
            builds,
        })
    })
}

impl Truth {
    fn state(&self, values: &Row) -> Pair {
        let steps = [(&self.held, Pair::Covered), (&self.possible, Pair::Missing), (&self.allowed, Pair::Unbuildable)];
        steps.into_iter().find(|(rows, _)| any(rows, values)).map_or(Pair::Forbidden, |step| step.1)
    }

    fn cause(&self, values: &Row) -> CauseKind {
        let hardware = values.clone().into_iter().filter(|(name, _)| self.plan.parameters.hardware.contains(name));
        match () {
            () if any(&self.planned, values) => CauseKind::Runs,
            () if any(&self.spare, values) => CauseKind::Machines,
            () if any(&self.planned, &hardware.collect()) => CauseKind::Constraints,
            () => CauseKind::Parts,
        }
    }

    fn points(&self) -> Vec<(String, String)> {
        let parameters = self.gaps.pairs.iter().flat_map(|pairs| &pairs.parameters);
        parameters.flat_map(|(name, values)| values.iter().map(|value| (name.clone(), value.to_string()))).collect()
    }

    /// Makes the moves, and checks that they lead to the stated machines at the stated cost.
    fn check_swap(&self, values: &Row, swap: &Swap) {
        let (case, seed) = (&self.case, self.seed);
        let mut machines = self.plan.machines.clone();
        machines.extend(swap.is_new.then(|| Machine { name: swap.machine.clone(), ..Machine::default() }));
        let is_loose = |id: &String| case.inventory.part(id).is_none_or(|part| part.built_into.is_empty());
        let loose =
            |machine: &Machine| -> Row { machine.parts.clone().into_iter().filter(|it| is_loose(&it.1)).collect() };
        for machine in &mut machines {
            let mut moved = loose(machine);
            moved.retain(|_, id| swap.moves.iter().all(|step| step.part != *id && step.replaces.as_ref() != Some(id)));
            let arrivals = swap.moves.iter().filter(|step| step.to.as_ref() == Some(&machine.name));
            moved.extend(arrivals.map(|step| (step.slot.clone(), step.part.clone())));
            swap.machines.get(&machine.name).inspect(|parts| machine.parts.clone_from(parts));
            assert_eq!(moved, loose(machine), "seed {seed}: {swap:?}");
        }
        machines.retain(|machine| !machine.parts.is_empty());
        let after = machines.iter().map(|machine| case.build_of(machine)).collect_vec();
        assert!(after.iter().all(|build| case.is_buildable(build)), "seed {seed}: {swap:?}");
        assert!(after.iter().flatten().flatten().all_unique(), "seed {seed}: {swap:?}");
        let target = &after[machines.iter().position(|machine| machine.name == swap.machine).unwrap()];
        let run: Row = case.hardware(target).into_iter().chain(row(&swap.software)).collect();
        assert!(case.is_valid(&run) && has(&run, values), "seed {seed}: {swap:?}");

        let mut tuples = Tuples::new(self.plan.strength);
        let [old, new]: [FixedBitSet; 2] = [&self.builds, &after].map(|builds| tuples.of(&runs(case, builds)));
        let cost = (old.difference(&new).count() as u64, new.difference(&old).count() as u64);
        assert_eq!((swap.lost, swap.gained), cost, "seed {seed}: {swap:?}");
        assert_eq!(swap.machines.is_empty(), any(&self.planned, values), "seed {seed}");
    }
}

#[test]
fn each_missing_tuple_counts_under_its_cause() {
    let mut seen = BTreeSet::new();
    for truth in truths() {
        let (gaps, seed) = (&truth.gaps, truth.seed);
        let tuples = |rows: &[Row]| -> BTreeSet<Row> {
            let of = |row: &Row| row.clone().into_iter().collect_vec().into_iter().combinations(truth.plan.strength);
            rows.iter().flat_map(of).map(Row::from_iter).collect()
        };
        let (held, possible) = (tuples(&truth.held), tuples(&truth.possible));
        assert_eq!((gaps.covered, gaps.possible), (held.len() as u64, possible.len() as u64), "seed {seed}");
        let mut counts = possible.difference(&held).counts_by(|tuple| truth.cause(tuple) as u8);
        for cause in &gaps.causes {
            *counts.get_mut(&(cause.kind as u8)).unwrap() -= cause.tuples as usize;
            seen.insert(cause.kind);
            for example in &cause.examples {
                let values = example.split(", ").map(|it| it.split_once('=').unwrap());
                let values: Row = values.map(|(name, value)| (name.into(), value.into())).collect();
                assert_eq!(truth.state(&values), Pair::Missing, "seed {seed}: {example}");
            }
        }
        assert!(counts.values().all(|&left| left == 0), "seed {seed}: {counts:?}");
        assert!(gaps.causes.is_sorted_by(|a, b| a.tuples >= b.tuples) && gaps.invalid.is_empty(), "seed {seed}");
        assert_eq!(gaps.uncovered, truth.plan.uncovered, "seed {seed}");
        assert!(gaps.spare.iter().map(|spare| &spare.part).eq(&truth.plan.spare), "seed {seed}");
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn each_pair_has_its_state() {
    for truth in truths().step_by(2) {
        for [(a, first), (b, second)] in truth.points().into_iter().enumerate().array_combinations() {
            let values = Row::from([first, second]);
            let state = if values.len() == 2 { truth.state(&values) } else { Pair::Forbidden };
            assert_eq!(truth.gaps.pairs.as_ref().unwrap().get(a, b), state, "seed {}: {values:?}", truth.seed);
        }
    }
}

#[test]
fn explanations_are_true_and_swaps_work() {
    let mut seen = [0; 4];
    for truth in truths() {
        let (points, seed, rng) = (truth.points(), truth.seed, &mut Pcg64Mcg::seed_from_u64(truth.seed));
        for _ in 0..16 {
            let size = rng.random_range(1..=4);
            let values: Row = points.sample(rng, size).cloned().collect();
            let question = values.iter().map(|(name, value)| (&**name, &**value)).collect_vec();
            let state = match explain(&truth.plan, &question).unwrap().answer {
                Answer::Covered { runs } => {
                    let holders = truth.plan.runs().zip(&truth.held).filter(|(_, row)| has(row, &values));
                    assert!(holders.map(|((_, run), _)| &run.id).eq(runs.iter().map(|it| &it.run)), "seed {seed}");
                    Pair::Covered
                }
                Answer::Forbidden { constraints, .. } => {
                    let model = truth.case.model().text;
                    assert!(constraints.iter().all(|it| model.lines().nth(it.line - 1) == Some(&it.text)));
                    assert!(!constraints.is_empty(), "seed {seed}: {values:?}");
                    Pair::Forbidden
                }
                Answer::Unbuildable { .. } => Pair::Unbuildable,
                Answer::Missing { swap, .. } => {
                    truth.check_swap(&values, &swap.unwrap_or_else(|| panic!("seed {seed}: no swap for {values:?}")));
                    Pair::Missing
                }
            };
            assert_eq!(state, truth.state(&values), "seed {seed}: {values:?}");
            seen[state as usize] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 20), "{seen:?}");
}
