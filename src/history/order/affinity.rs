//! Turns a test's chance of failing somewhere in a build into its chance of failing in one run.

use rustc_hash::FxHashMap;

use super::logistic::{logit, sigmoid};
use crate::history::{Configuration, History, Verdict};

/// How much a build counts beside the one after it.
const FADING: f64 = 0.9;
const MOST_BUILDS: usize = 50;

/// Weighted counts of results and of failures.
#[derive(Clone, Copy, Default)]
struct Count {
    results: f64,
    failures: f64,
}

impl Count {
    fn add(&mut self, failed: bool, weight: f64) {
        self.results += weight;
        self.failures += weight * f64::from(failed);
    }
}

#[derive(Clone, Default)]
struct Counts {
    all: Count,
    in_failing_builds: Count,
    /// In runs that share each of this run's values.
    by_value: Vec<Count>,
}

/// For each test that failed in some run: the share of runs that it takes down when it fails, and
/// how far this run's values shift its log odds (naive Bayes).
pub struct Affinity {
    tests: FxHashMap<usize, (f64, f64)>,
    usual_share: f64,
}

impl Affinity {
    pub fn new(history: &History, run: &Configuration) -> Affinity {
        let counts = count(history, run);
        let share = |counts: &Counts| counts.in_failing_builds.failures / counts.in_failing_builds.results;
        let shift = |counts: &Counts| {
            let rate = (counts.all.failures / counts.all.results).min(0.999);
            let with = |count: &Count| logit((count.failures + 0.5 * rate) / (count.results + 0.5)) - logit(rate);
            let shifts = counts.by_value.iter().map(with);
            // One value that the test never fails with outweighs any number that it likes.
            shifts.clone().sum::<f64>().min(8.0 + 4.0 * shifts.fold(0.0, f64::min)).clamp(-6.0, 6.0)
        };
        let tests: FxHashMap<_, _> =
            counts.iter().map(|(&test, counts)| (test, (share(counts), shift(counts)))).collect();
        let mut shares: Vec<_> = tests.values().map(|&(share, _)| share).collect();
        Affinity { tests, usual_share: crate::history::timing::median(&mut shares).unwrap_or(1.0) }
    }

    pub fn chance(&self, test: Option<usize>, in_build: f64) -> f64 {
        let known = test.and_then(|test| self.tests.get(&test));
        let (share, shift) = known.copied().unwrap_or((self.usual_share, 0.0));
        sigmoid(logit(in_build * share) + shift)
    }
}

fn count(history: &History, run: &Configuration) -> FxHashMap<usize, Counts> {
    let builds = history.builds.iter().rev().take(MOST_BUILDS).map(|build| {
        let standing = build.standing(&history.tests).into_iter();
        standing.filter_map(|(id, results)| Some((history.runs.get(id?)?, results))).collect::<Vec<_>>()
    });
    let builds: Vec<_> = builds.collect();
    // For each test, a bit for each build in which it failed.
    let mut failed_in = vec![0u64; history.tests.len()];
    for (age, runs) in builds.iter().enumerate() {
        let results = runs.iter().flat_map(|(_, results)| results.iter());
        results
            .filter(|result| result.verdict() == Verdict::Failed)
            .for_each(|result| failed_in[result.test()] |= 1 << age);
    }
    let mut counts = FxHashMap::<usize, Counts>::default();
    for (age, runs) in builds.iter().enumerate() {
        let weight = FADING.powi(age as i32);
        for (other, results) in runs {
            let values = run.values.iter().enumerate();
            let shared: Vec<_> =
                values.filter(|(_, (name, value))| other.values.get(*name) == Some(value)).map(|(at, _)| at).collect();
            for result in
                results.iter().filter(|result| failed_in[result.test()] != 0 && result.verdict() != Verdict::Skipped)
            {
                let (counts, failed) = (counts.entry(result.test()).or_default(), result.verdict() == Verdict::Failed);
                counts.by_value.resize(run.values.len(), Count::default());
                counts.all.add(failed, weight);
                counts.in_failing_builds.add(failed, weight * (failed_in[result.test()] >> age & 1) as f64);
                shared.iter().for_each(|&value| counts.by_value[value].add(failed, weight));
            }
        }
    }
    counts
}
