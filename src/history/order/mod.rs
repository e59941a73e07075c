//! Ranks tests by their chance of failing now, per second that they take.
//!
//! That ratio is Smith's rule: no other order finds the expected failure sooner. The chance comes
//! from a model that learns from the history itself, each time it is asked.

mod affinity;
mod learner;
mod links;
mod logistic;
mod sketch;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::record::Merger;
use super::timing::{Relatives, mean};
use super::{Configuration, History, TestResult, Verdict};
use affinity::Affinity;
use learner::{LEAST_SECONDS, Learner, Outlook};
pub(super) use links::MOST_FILES;

/// How many of the latest builds adjust the model's weights. Older ones still count as results.
const TEACHING_BUILDS: usize = 400;
/// A cut is tried on the latest builds, until they hold this many results.
const TRIAL_RESULTS: usize = 500_000;
/// A new test comes before every test whose chance of failing is below this, however quick that is.
const UNLIKELY: f64 = 0.1;
/// A build with fewer tests has too few orders to score.
const LEAST_SCORED_TESTS: usize = 6;

/// Where to end the list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cut {
    /// At most this many tests.
    pub tests: Option<usize>,
    /// At most this many seconds. A test that does not fit is passed over.
    pub seconds: Option<f64>,
}

/// What is known of the build that is about to be tested.
#[derive(Clone, Copy, Debug, Default)]
pub struct Occasion<'a> {
    /// The files that changed.
    pub changed: &'a [String],
    /// The run that the tests are for.
    pub run: Option<&'a Configuration>,
    /// Where to end the list.
    pub cut: Cut,
}

/// A test's place in an order.
#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    /// Its position in the list that was given.
    pub position: usize,
    /// Its chance of failing.
    pub chance: f64,
    /// How long it is expected to take.
    pub seconds: f64,
    /// Whether it has no history.
    pub new: bool,
}

/// Tests, best first.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// Those within the cut.
    pub tests: Vec<Ranked>,
    /// How many of the tests given have no history.
    pub new: usize,
    /// How the cut would have fared.
    pub trial: Trial,
}

/// What a cut would have caught in past builds, each ordered by what was known before it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Trial {
    /// The builds tried.
    pub builds: usize,
    /// Their failures.
    pub failures: usize,
    /// The failures within the cut.
    pub caught: usize,
}

/// How early the order would have found past failures.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Backtest {
    /// The builds scored: those after the first with a failure and six tests or more.
    pub builds: usize,
    /// The share of a build's time still left when a failure is found. Chance gives 0.5.
    pub score: Option<f64>,
    /// How the cut would have fared.
    pub trial: Trial,
}

/// Orders the tests with these `ids`.
pub fn order(history: &History, ids: &[&str], occasion: &Occasion) -> Order {
    let builds = &history.builds;
    let mut results = 0;
    let small = builds.iter().rev().take(TEACHING_BUILDS).take_while(|build| {
        let room = results < TRIAL_RESULTS;
        results += build.size();
        room && occasion.cut != Cut::default()
    });
    let first_tried = builds.len() - small.count();
    let mut trial = Trial::default();
    let learn = || {
        walk(history, builds.len().saturating_sub(TEACHING_BUILDS), |number, learner, results, outlook| {
            if number >= first_tried {
                trial.add(&rank_past(history, learner, results, outlook), results, occasion.cut);
            }
        })
    };
    let look_up = || {
        let positions = history.positions();
        let tests = ids.iter().map(|&id| (positions.get(id).copied(), id)).collect_vec();
        (tests, occasion.run.map(|run| Affinity::new(history, run)))
    };
    let (learner, (tests, affinity)) = rayon::join(learn, look_up);
    let numbers = tests.iter().zip(history.tests.len()..).map(|(&(test, _), unused)| test.unwrap_or(unused));
    let outlook = learner.outlook(numbers, occasion.changed);
    let ranked = rank(history, &learner, &tests, &outlook, affinity.as_ref());
    Order { new: ranked.iter().filter(|test| test.new).count(), tests: occasion.cut.apply(&ranked), trial }
}

/// Orders each past build by what was known before it, and scores the orders.
pub fn backtest(history: &History, cut: Cut) -> Backtest {
    let (mut scores, mut trial) = (Vec::new(), Trial::default());
    walk(history, 0, |_, learner, results, outlook| {
        let ranked = rank_past(history, learner, results, outlook);
        trial.add(&ranked, results, cut);
        if results.len() >= LEAST_SCORED_TESTS {
            scores.extend(score(ranked.iter().map(|test| results[test.position])));
        }
    });
    let score = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
    Backtest { builds: scores.len(), score, trial }
}

/// The share of the time still left when a failure is found, averaged over the failures.
pub fn score(ordered: impl IntoIterator<Item = TestResult>) -> Option<f64> {
    let (mut clock, mut found_at, mut failures) = (0.0, 0.0, 0.0);
    for result in ordered {
        let seconds = f64::from(result.seconds().unwrap_or_default()).max(1e-9);
        if result.verdict() == Verdict::Failed {
            (found_at, failures) = (found_at + clock + seconds / 2.0, failures + 1.0);
        }
        clock += seconds;
    }
    (failures > 0.0).then(|| 1.0 - found_at / failures / clock)
}

/// Learns from the builds, and shows `before` each that teaches, before it does.
fn walk<'a>(
    history: &'a History,
    first_teaching: usize,
    mut before: impl FnMut(usize, &Learner, &[TestResult], &Outlook),
) -> Learner<'a> {
    let (mut learner, mut merger) = (Learner::new(history.tests.len()), Merger::new(&history.tests));
    for (number, build) in history.builds.iter().enumerate() {
        let results = merger.merge(build);
        if number >= first_teaching.max(1) {
            let outlook = learner.outlook(results.iter().map(|result| result.test()), &build.changed);
            before(number, &learner, results, &outlook);
            learner.learn(results, &outlook);
        }
        learner.add(results, &build.changed);
    }
    learner
}

/// The order for a past build; none if nothing failed in it.
fn rank_past(history: &History, learner: &Learner, results: &[TestResult], outlook: &Outlook) -> Vec<Ranked> {
    if results.iter().all(|result| result.verdict() != Verdict::Failed) {
        return Vec::new();
    }
    let tests = results.iter().map(|result| (Some(result.test()), history.tests[result.test()].id()));
    rank(history, learner, &tests.collect_vec(), outlook, None)
}

fn rank(
    history: &History,
    learner: &Learner,
    tests: &[(Option<usize>, &str)],
    outlook: &Outlook,
    affinity: Option<&Affinity>,
) -> Vec<Ranked> {
    let relatives = std::sync::LazyLock::new(|| {
        let timed = history.tests.iter().enumerate();
        // What a new test costs on average decides its place, and a few long tests raise that.
        Relatives::new(timed.filter_map(|(test, named)| Some((named.class(), learner.seconds(test)?))), mean)
    });
    let judged = tests.par_iter().with_min_len(2000).enumerate().map(|(position, &(test, id))| {
        let chance = learner.chance(test, outlook);
        let chance = affinity.map_or(chance, |affinity| affinity.chance(test, chance));
        let seconds = test.and_then(|test| learner.seconds(test)).unwrap_or_else(|| relatives.estimate(id));
        Ranked { position, chance, seconds, new: !test.is_some_and(|test| learner.has_seen(test)) }
    });
    let mut ranked: Vec<_> = judged.map(|test| (test.chance / (test.seconds + LEAST_SECONDS), test)).collect();
    let quiet = ranked.iter().filter(|(_, test)| !test.new && test.chance < UNLIKELY);
    let floor = quiet.map(|&(worth, _)| worth).fold(0.0, f64::max).next_up();
    let worth = |&(worth, test): &(f64, Ranked)| if test.new { worth.max(floor) } else { worth };
    ranked.sort_by(|a, b| worth(b).total_cmp(&worth(a)).then(b.0.total_cmp(&a.0)));
    ranked.into_iter().map(|(_, test)| test).collect()
}

impl Cut {
    fn apply(self, ranked: &[Ranked]) -> Vec<Ranked> {
        // Stored durations are single precision: ten tests of 0.1 s must fit in a second.
        let mut left = self.seconds.unwrap_or(f64::INFINITY) * (1.0 + 1e-6);
        let fitting = ranked.iter().copied().filter(|test| {
            let fits = test.seconds <= left;
            left -= if fits { test.seconds } else { 0.0 };
            fits
        });
        fitting.take(self.tests.unwrap_or(usize::MAX)).collect()
    }
}

impl Trial {
    fn add(&mut self, ranked: &[Ranked], results: &[TestResult], cut: Cut) {
        let failures =
            |tests: &[Ranked]| tests.iter().filter(|test| results[test.position].verdict() == Verdict::Failed).count();
        self.builds += 1;
        self.failures += failures(ranked);
        self.caught += failures(&cut.apply(ranked));
    }
}
