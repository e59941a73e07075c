//! Made-up histories of several kinds, and the simple rule that `order` has to match.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::history::{self, Attempt, Build, Cut, History, Test, TestResult, Verdict};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Tests break, and stay broken for a few builds.
    Streaks,
    /// Each test fails at a rate of its own.
    Steady,
    /// Streaks, among tests that fail at random.
    Flaky,
    /// Streaks, where each build runs a part of the suite and tests are added.
    Rotating,
    /// Streaks, and builds in which half of everything fails.
    Outages,
    /// The tests that fail often are others every forty builds.
    Drifting,
    /// A test fails when a file that it depends on changes.
    Files,
    /// Streaks, where a failure ends at once or times out.
    Timeouts,
}

pub const KINDS: [Kind; 8] = [
    Kind::Streaks,
    Kind::Steady,
    Kind::Flaky,
    Kind::Rotating,
    Kind::Outages,
    Kind::Drifting,
    Kind::Files,
    Kind::Timeouts,
];
const FILES: usize = 40;

/// Every build has changed files, but only in [`Kind::Files`] do they matter.
pub fn history(kind: Kind, tests: usize, builds: usize, seed: u64) -> History {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut draw = || random.random::<f64>();
    let seconds: Vec<_> = (0..tests).map(|_| (2.0 * (draw() + draw())).exp()).collect();
    let mut frailty: Vec<_> = (0..tests).map(|_| draw().powi(6)).collect();
    let mut broken = vec![false; tests];
    let builds = (0..builds).map(|number| {
        let changed: Vec<_> = (0..3).map(|_| (draw() * FILES as f64) as usize).collect();
        let outage = kind == Kind::Outages && draw() < 0.08;
        if kind == Kind::Drifting && number % 40 == 0 {
            frailty.fill_with(|| draw().powi(6));
        }
        let results = (0..tests).filter_map(|test| {
            broken[test] = draw() < if broken[test] { 0.7 } else { 0.002 + 0.04 * frailty[test] };
            let failed = match kind {
                Kind::Steady | Kind::Drifting => draw() < 0.4 * frailty[test],
                Kind::Flaky => broken[test] || test % 10 == 0 && draw() < 0.2,
                Kind::Files => {
                    draw() < if changed.contains(&(test % FILES)) { 0.6 * frailty[test].sqrt() } else { 0.002 }
                }
                _ => broken[test] || outage && draw() < 0.5,
            };
            let stretch = if kind == Kind::Timeouts && failed { [0.1, 5.0][test % 2] } else { 1.0 };
            let took = seconds[test] * stretch * (0.8 + 0.4 * draw());
            let runs = kind != Kind::Rotating || draw() < 0.3 && test < tests / 2 + number * tests / builds;
            runs.then(|| {
                TestResult::new(test, if failed { Verdict::Failed } else { Verdict::Passed }, Some(took as f32))
            })
        });
        let attempts = vec![Attempt { run: None, results: results.collect() }];
        let mut changed: Vec<_> = changed.iter().map(|file| format!("src/{file}.c")).collect();
        changed.sort();
        changed.dedup();
        Build { name: number.to_string(), changed, attempts }
    });
    let builds = builds.collect();
    History {
        tests: (0..tests).map(|test| Test::new(&format!("C{}", test / 10), &format!("t{test}"))).collect(),
        builds,
        ..History::default()
    }
}

pub fn without_files(mut history: History) -> History {
    history.builds.iter_mut().for_each(|build| build.changed.clear());
    history
}

pub fn score(history: &History) -> f64 {
    history::backtest(history, Cut::default()).score.unwrap()
}

/// The score of ranking by a decayed failure rate per second, with new tests first.
pub fn simple_rule(history: &History) -> f64 {
    let mut known = vec![None::<(f64, f64)>; history.tests.len()];
    let mut scores = Vec::new();
    for (number, build) in history.builds.iter().enumerate() {
        let mut results = build.attempts[0].results.clone();
        let worth =
            |result: &TestResult| known[result.test()].map_or(f64::MAX, |(rate, seconds)| rate / (seconds + 1e-3));
        results.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        scores.extend(history::score(results.iter().copied()).filter(|_| number > 0 && results.len() > 5));
        for result in results {
            let rate = known[result.test()].map_or(0.5, |(rate, _)| rate);
            let failed = f64::from(result.verdict() == Verdict::Failed);
            known[result.test()] = Some((0.7 * rate + 0.3 * failed, result.seconds().unwrap_or_default().into()));
        }
    }
    scores.iter().sum::<f64>() / scores.len() as f64
}
