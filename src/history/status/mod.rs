//! How far a plan has come in one build, and what its failures point to.

mod decide;
mod explain;
mod failure;
mod trials;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::record::was_tested;
use super::{History, Verdict};
use crate::model::{BLANK, Cell, Row};
use crate::plan::Plan;
use crate::suite::{self, Column, Group};
pub use failure::{Cause, Failure, Proposal, Suspect};

/// What has become of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    /// Some test passed, and nothing failed.
    Passed,
    /// A test or a hook failed.
    Failed,
    /// It has no report, or no test in its reports ran.
    Remaining,
}

/// Tests, by how they ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// At once.
    pub passed: usize,
    /// Or ended in an error.
    pub failed: usize,
    /// Did not run.
    pub skipped: usize,
    /// Passed when tried again.
    pub flaky: usize,
}

impl FromIterator<Verdict> for Counts {
    fn from_iter<T: IntoIterator<Item = Verdict>>(verdicts: T) -> Counts {
        let mut counts = [0; 4];
        verdicts.into_iter().for_each(|verdict| counts[verdict as usize] += 1);
        let [skipped, passed, flaky, failed] = counts;
        Counts { passed, failed, skipped, flaky }
    }
}

/// One run of the plan.
#[derive(Clone, Debug, Serialize)]
pub struct RunStatus {
    /// Its id.
    pub id: String,
    /// The name of its machine.
    pub machine: String,
    /// What has become of it.
    pub state: RunState,
    /// Its results.
    pub tests: Counts,
}

/// Counts of tuples: `passed <= achieved <= planned`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Achieved {
    /// Those of runs in which tests ran, whatever they found.
    pub achieved: u64,
    /// Those of runs that passed.
    pub passed: u64,
    /// Those of all the plan's runs.
    pub planned: u64,
}

/// A plan beside the results of one build.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Status {
    /// The build's name; `None` if nothing is recorded.
    pub build: Option<String>,
    /// How many runs passed.
    pub passed: usize,
    /// How many runs failed.
    pub failed: usize,
    /// How many are not yet run.
    pub remaining: usize,
    /// The coverage so far.
    pub coverage: Achieved,
    /// The suspects of all failures, most likely first. The best of each cause comes before any rival.
    pub suspects: Vec<Suspect>,
    /// The failing tests, in groups that failed alike; the best explained first.
    pub failures: Vec<Failure>,
    /// Every run, in the plan's order.
    pub runs: Vec<RunStatus>,
}

impl Status {
    /// The ids of the runs in this state.
    pub fn runs_in(&self, state: RunState) -> impl Iterator<Item = &str> {
        self.runs.iter().filter(move |run| run.state == state).map(|run| run.id.as_str())
    }
}

/// Sets `plan` beside the latest build of `history`.
pub fn status(plan: &Plan, history: &History) -> Status {
    let build = history.builds.last();
    let standing: FxHashMap<_, _> = build.iter().flat_map(|build| build.standing(&history.tests)).collect();
    let found = plan.runs().map(|(_, run)| standing.get(&Some(run.id.as_str())).map_or(&[][..], |results| results));
    let results = found.collect_vec();
    let tested = results.iter().map(|results| was_tested(results, &history.tests)).collect_vec();
    let runs = itertools::izip!(plan.runs(), &results, &tested).map(|((machine, run), results, tested)| {
        let tests: Counts = results.iter().map(|result| result.verdict()).collect();
        let state = match (tests.failed, tested) {
            (1.., _) => RunState::Failed,
            (0, true) => RunState::Passed,
            (0, false) => RunState::Remaining,
        };
        RunStatus { id: run.id.clone(), machine: machine.name.clone(), state, tests }
    });
    let runs = runs.collect_vec();
    let count = |state| runs.iter().filter(|run| run.state == state).count();
    let (failures, coverage) =
        rayon::join(|| explain::failures(plan, &results, &history.tests), || coverage(plan, &runs, &tested));
    Status {
        build: build.map(|build| build.name.clone()),
        passed: count(RunState::Passed),
        failed: count(RunState::Failed),
        remaining: count(RunState::Remaining),
        coverage,
        suspects: failure::ranked(&failures),
        failures,
        runs,
    }
}

fn coverage(plan: &Plan, runs: &[RunStatus], tested: &[bool]) -> Achieved {
    let mut cells = plan.parameters.all().map(|name| (name, FxHashMap::default())).collect_vec();
    let rows = plan.runs().map(|(machine, run)| {
        let row = cells.iter_mut().map(|(name, cells)| {
            let next = cells.len() as Cell;
            machine.value(run, name).map_or(BLANK, |value| *cells.entry(value).or_insert(next))
        });
        row.collect::<Row>()
    });
    let rows = rows.collect_vec();
    let columns = cells.iter().map(|(_, cells)| Column::new(cells.len().max(1))).collect_vec();
    let group = Group { parameters: (0..columns.len()).collect(), strength: plan.strength };
    let planned = plan.coverage.covered;
    let covered = |counts: &dyn Fn(usize) -> bool| match (0..rows.len()).filter(|&run| counts(run)).collect_vec() {
        chosen if chosen.is_empty() => 0,
        chosen if chosen.len() == rows.len() => planned,
        chosen => {
            suite::covered(&columns, &group, &chosen.iter().map(|&run| rows[run].clone()).collect_vec()).min(planned)
        }
    };
    Achieved {
        achieved: covered(&|run| tested[run]),
        passed: covered(&|run| runs[run].state == RunState::Passed),
        planned,
    }
}
