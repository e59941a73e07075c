//! Walks through builds, and knows at each step how likely each test is to fail next.
//!
//! Invariant: a build is learned from with the features that its tests had before it, so what the
//! learner says before a build is what `order` would have said on that day.

use rustc_hash::FxHashMap;

use super::links::Links;
use super::logistic::{Example, Logistic, logit};
use crate::history::timing::Timing;
use crate::history::{TestResult, Verdict};

const FEATURES: usize = 16;

/// The mean and deviation of each weight before any history, in the order of [`Learner::features`].
/// They say that recent failures predict failures, unless the test keeps changing its mind.
const PRIOR: [(f64, f64); FEATURES] = [
    (0.0, 1.0),  // the build's level
    (-0.5, 1.0), // constant
    (0.0, 1.0),  // never ran
    (0.0, 1.0),  // has seldom run
    (0.3, 0.3),  // recent failure rate
    (0.3, 0.3),  // longer-term rate
    (0.3, 0.3),  // lifetime rate
    (1.5, 1.0),  // failed last time
    (0.0, 0.7),  // failed the last two times
    (-3.0, 1.0), // failed last time, and often flips
    (0.0, 0.3),  // builds since it ran
    (0.0, 0.3),  // the same, if it failed then
    (0.0, 1.0),  // how much failed beside it last time
    (0.0, 0.2),  // duration
    (0.7, 0.5),  // changed files, by failures
    (0.5, 0.5),  // changed files, by new failures
];

/// How much each result counts in the recent and the longer-term rate.
const PACES: [f32; 2] = [0.3, 0.08];
/// The most failures of one build that are learned from; passes are sampled in proportion.
const MOST_EXAMPLES: usize = 100;
/// Failures in one build share causes, so a build teaches no more than this many would.
const MOST_EVIDENCE: f64 = 20.0;
/// Reports round to milliseconds.
pub const LEAST_SECONDS: f64 = 1e-3;

#[derive(Clone, Copy, Default)]
struct Track {
    runs: u32,
    failures: u32,
    /// The builds in which it passed on a retry.
    retried: u32,
    last_build: u32,
    /// A bit for each of its latest results, the newest lowest; set for a failure.
    latest: u32,
    rates: [f32; 2],
    timing: Timing,
}

impl Track {
    /// The share of its earlier failures that were gone in the next build.
    fn flips(&self) -> f64 {
        let earlier = self.latest & !1;
        f64::from((earlier & !(self.latest << 1)).count_ones()) / f64::from(earlier.count_ones() + 2)
    }
}

/// What the changed files of one build say about tests.
pub struct Changes([FxHashMap<u32, f64>; 2]);

pub struct Learner<'a> {
    tracks: Vec<Track>,
    /// The share of tests that failed, for each build so far.
    levels: Vec<f64>,
    /// By failures, and by failures that followed a pass.
    links: [Links<'a>; 2],
    model: Logistic<FEATURES>,
    /// The logarithm of a usual duration, fixed by the first build with times.
    usual: Option<f64>,
}

impl<'a> Learner<'a> {
    pub fn new(tests: usize) -> Learner<'a> {
        let (tracks, links) = (vec![Track::default(); tests], [Links::new(tests), Links::new(tests)]);
        Learner { tracks, levels: Vec::new(), links, model: Logistic::new(PRIOR), usual: None }
    }

    pub fn has_seen(&self, test: usize) -> bool {
        self.tracks[test].runs > 0
    }

    pub fn seconds(&self, test: usize) -> Option<f64> {
        self.tracks[test].timing.seconds()
    }

    pub fn changes(&self, changed: &[String]) -> Changes {
        Changes(self.links.each_ref().map(|links| links.lifts(changed)))
    }

    /// The chance that the test fails for a reason. One that passes on retries loses that share.
    pub fn chance(&self, test: Option<usize>, changes: &Changes) -> f64 {
        let track = test.map(|test| self.tracks[test]).unwrap_or_default();
        let genuine = f64::from(track.failures + 1) / f64::from(track.failures + track.retried + 1);
        self.model.chance(&self.features(test, changes)) * genuine
    }

    fn features(&self, test: Option<usize>, changes: &Changes) -> [f64; FEATURES] {
        let Some(test) = test.filter(|&test| self.has_seen(test)) else {
            return std::array::from_fn(|feature| f64::from(feature < 3));
        };
        let track = &self.tracks[test];
        let (runs, failed) = (f64::from(track.runs), f64::from(track.latest & 1));
        let rate = |rate: f32| logit(0.02 + 0.96 * f64::from(rate));
        let absence = ((self.levels.len() - track.last_build as usize) as f64).ln();
        let length =
            track.timing.seconds().zip(self.usual).map(|(seconds, usual)| (seconds + LEAST_SECONDS).ln() - usual);
        let lift = |kind: usize| changes.0[kind].get(&(test as u32)).copied().unwrap_or_default();
        [
            1.0,
            1.0,
            0.0,
            1.0 / runs,
            rate(track.rates[0]),
            rate(track.rates[1]),
            logit((f64::from(track.failures) + 0.25) / (runs + 1.0)),
            failed,
            f64::from(track.latest & 3 == 3),
            failed * track.flips(),
            absence,
            failed * absence,
            self.levels[track.last_build as usize],
            length.unwrap_or_default().clamp(-5.0, 5.0),
            lift(0),
            lift(1),
        ]
    }

    /// Adjusts the weights to a build that has not been added yet.
    pub fn learn(&mut self, results: &[TestResult], changes: &Changes) {
        // In the first build every test is new, which says nothing about tests that are added later.
        if self.levels.is_empty() || results.is_empty() {
            return;
        }
        let failures = results.iter().filter(|result| result.verdict() == Verdict::Failed).count();
        // Passes of tests under suspicion are few and telling, so they are sampled apart from the rest.
        let stratum = |result: &TestResult| match result.verdict() {
            Verdict::Failed => 0,
            _ if self.tracks[result.test()].latest & 7 != 0 || !self.has_seen(result.test()) => 1,
            _ if changes.0.iter().any(|lifts| lifts.get(&(result.test() as u32)).is_some_and(|&lift| lift > 0.3)) => 2,
            _ => 3,
        };
        let mut strata: [Vec<usize>; 4] = Default::default();
        results.iter().for_each(|result| strata[stratum(result)].push(result.test()));
        let temper = (MOST_EVIDENCE / failures as f64).min(1.0);
        let mut examples = Vec::new();
        for (stratum, tests) in strata.iter().enumerate() {
            let taken = tests.len().min(if stratum == 3 { 3 * MOST_EXAMPLES } else { MOST_EXAMPLES });
            examples.extend((0..taken).map(|draw| {
                let test = tests[(draw * tests.len() + self.levels.len() * 7919 % tests.len()) / taken];
                let weight = temper * tests.len() as f64 / taken as f64;
                Example { features: self.features(Some(test), changes), failed: stratum == 0, weight }
            }));
        }
        self.model.learn(&examples);
    }

    /// Adds a build to the tests' records.
    pub fn add(&mut self, results: &[TestResult], changed: &'a [String]) {
        if results.is_empty() {
            return;
        }
        let (mut failures, mut new_failures) = (Vec::new(), Vec::new());
        for &result in results {
            let track = &mut self.tracks[result.test()];
            let failed = result.verdict() == Verdict::Failed;
            if failed {
                failures.push(result.test() as u32);
                new_failures.extend((track.latest & 1 == 0).then_some(result.test() as u32));
            }
            track.runs += 1;
            track.failures += u32::from(failed);
            track.retried += u32::from(result.verdict() == Verdict::Flaky);
            track.last_build = self.levels.len() as u32;
            track.latest = track.latest << 1 | u32::from(failed);
            let least_pace = 1.0 / track.runs as f32;
            for (rate, pace) in track.rates.iter_mut().zip(PACES) {
                // The floor keeps long runs of passes out of the slow subnormal numbers.
                *rate = (*rate + pace.max(least_pace) * (f32::from(failed) - *rate)).max(1e-9);
            }
            track.timing.add(result);
        }
        self.usual = self.usual.or_else(|| {
            let lengths = results.iter().filter_map(|result| result.seconds());
            crate::history::timing::median(
                &mut lengths.map(|seconds| (f64::from(seconds) + LEAST_SECONDS).ln()).collect::<Vec<_>>(),
            )
        });
        self.levels.push(failures.len() as f64 / results.len() as f64);
        self.links[0].add(changed, failures, results.len());
        self.links[1].add(changed, new_failures, results.len());
    }
}
