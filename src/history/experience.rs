//! What recorded runs teach the planner.

use itertools::Itertools;

use super::suspects::{self, Item, Table, USUAL_VALUES};
use super::timing::{mean, median};
use super::{Build, History, Verdict};
use crate::plan::{Experience, Values};

/// How many of the latest builds say what has been failing.
const RECENT_BUILDS: usize = 3;
/// The most patterns of failure that are explained in each.
const MOST_PATTERNS: usize = 50;

/// How long runs take, and which combinations have failed lately.
pub fn experience(history: &History) -> Experience {
    let recent = history.builds.iter().rev().take(RECENT_BUILDS);
    let failing = recent.flat_map(|build| failing(history, build));
    let run_first = failing.unique_by(|values| values.clone().into_iter().sorted().collect_vec()).collect();
    Experience { run_minutes: run_minutes(history), run_first }
}

/// The mean over runs of each run's median over builds. A run whose hook failed was cut short.
fn run_minutes(history: &History) -> Option<f64> {
    let runs = history.builds.iter().flat_map(|build| build.standing(&history.tests));
    let timed = runs.filter_map(|(run, results)| {
        let broke =
            results.iter().any(|result| result.verdict() == Verdict::Failed && history.tests[result.test()].is_hook());
        let seconds: f64 = results.iter().filter_map(|result| result.seconds()).map(f64::from).sum();
        (!broke && seconds > 0.0).then_some((run?, seconds))
    });
    let by_run = timed.into_group_map().into_iter().sorted_by_key(|&(run, _)| run);
    let mut medians = by_run.filter_map(|(_, mut seconds)| median(&mut seconds)).collect_vec();
    Some(mean(&mut medians)? / 60.0)
}

/// The likeliest suspect of each fault, or where there is none, the failing runs themselves.
fn failing(history: &History, build: &Build) -> Vec<Values> {
    let standing = build.standing(&history.tests);
    let known = standing.iter().filter_map(|(run, results)| Some((history.runs.get((*run)?)?, &**results)));
    let (runs, results): (Vec<_>, Vec<_>) = known.unzip();
    let rows = runs.iter().map(|run| run.values.iter().map(|(name, value)| Item::Value(name, value)).collect());
    let table = Table::new(&rows.collect_vec());
    let (mut suspects, mut unexplained) = (Vec::new(), Vec::new());
    for finding in suspects::find(&table, &results, &history.tests, USUAL_VALUES, MOST_PATTERNS) {
        match finding.faults {
            Some(faults) if !faults.is_empty() => {
                suspects.extend(faults.into_iter().map(|fault| fault.candidates[0].clone()))
            }
            Some(_) if finding.pattern.failed != finding.pattern.ran => {
                unexplained.extend(finding.pattern.failed.ones())
            }
            _ => {}
        }
    }
    suspects.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    let whole_runs = unexplained.into_iter().unique().take(MOST_PATTERNS).map(|run| runs[run].values.clone());
    suspects.iter().map(|suspect| table.values(&suspect.items)).chain(whole_runs).collect()
}
