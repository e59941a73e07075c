//! Plants faults in a plan, and sees whether the suspects are right.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::history::{self, Attempt, Build, History, Status, Test, TestResult, Verdict};
use rigplan::plan::{Machine, Plan, Run, Values};

pub fn holds(machine: &Machine, software: &Values, values: &Values) -> bool {
    values.iter().all(|(name, value)| software.get(name).or(machine.hardware.get(name)) == Some(value))
}

/// The status after one test has run everywhere. `verdict` gives `None` for a run that was not made.
pub fn status(plan: &Plan, mut fails: impl FnMut(&Machine, &Run) -> Option<bool>) -> Status {
    let attempts = plan.runs().filter_map(|(machine, run)| {
        let verdict = if fails(machine, run)? { Verdict::Failed } else { Verdict::Passed };
        Some(Attempt { run: Some(run.id.clone()), results: vec![TestResult::new(0, verdict, None)] })
    });
    let builds = vec![Build { attempts: attempts.collect(), ..Build::default() }];
    history::status(plan, &History { tests: vec![Test::new("suite", "test")], builds, ..History::default() })
}

/// The share of trials in which the first `faults` suspects are the planted ones, or ones that no run
/// tells from them. A fault has one to three values of some run. Each result is then turned round with
/// the chance `flakiness`.
pub fn found(plan: &Plan, faults: usize, flakiness: f64, trials: u64) -> f64 {
    let (runs, names): (Vec<_>, Vec<_>) = (plan.runs().collect(), plan.parameters.all().collect());
    let holders =
        |values: &Values| runs.iter().map(|(machine, run)| holds(machine, &run.software, values)).collect::<Vec<_>>();
    let right = (0..trials).filter(|&trial| {
        let mut random = Pcg64Mcg::seed_from_u64(trial);
        let planted = loop {
            let planted: Vec<_> = (0..faults)
                .map(|_| {
                    let ((machine, run), size) = (runs.choose(&mut random).unwrap(), random.random_range(1..=3u32));
                    let names = names.sample(&mut random, size as usize);
                    holders(
                        &names.filter_map(|&name| Some((name.to_owned(), machine.value(run, name)?.clone()))).collect(),
                    )
                })
                .collect();
            // Some run has to pass, and each fault has to show somewhere without the others.
            let count = |run: usize| planted.iter().filter(|held| held[run]).count();
            let shows = |held: &Vec<bool>| (0..runs.len()).any(|run| held[run] && count(run) == 1);
            if planted.iter().all(shows) && (0..runs.len()).any(|run| count(run) == 0) {
                break planted;
            }
        };
        let mut broken = (0..runs.len()).map(|run| planted.iter().any(|held| held[run]));
        let status = status(plan, |_, _| Some(broken.next()? != random.random_bool(flakiness)));
        let first: Vec<_> = status.suspects.iter().take(faults).map(|suspect| holders(&suspect.values)).collect();
        planted.iter().all(|held| first.contains(held))
    });
    right.count() as f64 / trials as f64
}
