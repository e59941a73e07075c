//! The smallest combinations of values that explain a test's failures.

mod search;
mod table;
mod weigh;

use fixedbitset::FixedBitSet as Runs;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::record::was_tested;
use super::{Test, TestResult, Verdict};
use search::Search;
pub(super) use search::{Candidate, Fault, Pattern};
pub(super) use table::{Item, Table};
use weigh::Scales;

/// Suspects are sought for this many different patterns of failure, those with most failures first.
pub(super) const MOST_PATTERNS: usize = 1000;
/// Combinations of up to this many values are sought, or as many as a plan's strength if that is more.
pub(super) const USUAL_VALUES: usize = 4;

/// Tests that failed and passed in the same runs, and why.
pub(super) struct Finding {
    pub tests: Vec<usize>,
    pub pattern: Pattern,
    /// `None` if there were too many patterns to get to this one.
    pub faults: Option<Vec<Fault>>,
}

impl Finding {
    /// The evidence for its best suspect.
    pub fn evidence(&self) -> f64 {
        self.faults.iter().flatten().map(|fault| fault.candidates[0].evidence).fold(f64::MIN, f64::max)
    }
}

/// Explains the failures among `results`, which has a list for each run of the table.
pub(super) fn find(
    table: &Table,
    results: &[&[TestResult]],
    tests: &[Test],
    most_values: usize,
    most_patterns: usize,
) -> Vec<Finding> {
    let values = table.items().filter(|&item| !table.is_machine(item)).count();
    let scales = Scales::new(table.runs(), values, most_values);
    let findings = patterns(results, tests).into_par_iter().enumerate().map(|(rank, (pattern, tests))| {
        let search = Search { table, scales: &scales, pattern: &pattern, most: most_values };
        Finding { tests, faults: (rank < most_patterns).then(|| search.faults()), pattern }
    });
    findings.collect()
}

fn patterns(results: &[&[TestResult]], tests: &[Test]) -> Vec<(Pattern, Vec<usize>)> {
    let none = Runs::with_capacity(results.len());
    let all = || results.iter().enumerate().flat_map(|(run, results)| results.iter().map(move |&result| (run, result)));
    let mut by_test = FxHashMap::default();
    for (run, result) in all().filter(|(_, result)| result.verdict() == Verdict::Failed) {
        let pattern =
            by_test.entry(result.test()).or_insert_with(|| Pattern { failed: none.clone(), ran: none.clone() });
        pattern.failed.insert(run);
    }
    for (run, result) in all().filter(|(_, result)| result.verdict() != Verdict::Skipped) {
        by_test.entry(result.test()).and_modify(|pattern| pattern.ran.insert(run));
    }
    // A hook is reported only when it fails, so it passed wherever a test ran.
    let mut tested = none;
    tested.extend(results.iter().positions(|results| was_tested(results, tests)));
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for (test, mut pattern) in by_test.into_iter().sorted_by_key(|&(test, _)| test) {
        if tests[test].is_hook() {
            pattern.ran.union_with(&tested);
        }
        alike.entry(pattern).or_default().push(test);
    }
    alike.into_iter().sorted_by_cached_key(|(pattern, _)| std::cmp::Reverse(pattern.failed.count_ones(..))).collect()
}
