//! Walks through builds, and knows at each step how likely each test is to fail next.
//!
//! Invariant: a build is learned from with the features that its tests had before it, so what the
//! learner says before a build is what `order` would have said on that day.

use super::links::Links;
use super::logistic::{Example, Logistic, logit};
use super::sketch::Sketch;
use crate::history::timing::{Timing, median};
use crate::history::{TestResult, Verdict};

const FEATURES: usize = 19;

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
    (0.0, 0.7),  // how like this build its last one was
    (0.0, 0.7),  // its last result, as far as that build was alike
    (0.0, 0.7),  // its results in builds like this one
    (0.7, 0.5),  // changed files, by failures
    (0.5, 0.5),  // changed files, by new failures
];

/// How much each result counts in the recent and the longer-term rate.
const PACES: [f32; 2] = [0.3, 0.08];
/// The most failures of one build that are learned from; passes are sampled in proportion.
const MOST_EXAMPLES: usize = 100;
/// Failures in one build share causes, so a build teaches no more than this many would.
const MOST_EVIDENCE: f64 = 20.0;
/// How many of a test's builds are compared with the present one, and how far back they may lie.
const COMPARED: usize = 8;
const MOST_AGE: usize = 500;
/// Reports round to milliseconds.
pub const LEAST_SECONDS: f64 = 1e-3;

#[derive(Clone, Copy, Default)]
struct Track {
    runs: u32,
    failures: u32,
    /// The builds in which it passed on a retry.
    retried: u32,
    /// The latest builds in which it ran, the newest first.
    builds: [u32; COMPARED],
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

/// What is known of a build before its tests run.
pub struct Outlook {
    /// What its changed files say about tests.
    lifts: [Vec<f32>; 2],
    /// How like it the earlier builds are, the newest first.
    likeness: Vec<f64>,
}

pub struct Learner<'a> {
    tracks: Vec<Track>,
    /// The share of tests that failed, for each build so far.
    levels: Vec<f64>,
    sketches: Vec<Sketch>,
    /// By failures, and by failures that followed a pass.
    links: [Links<'a>; 2],
    model: Logistic<FEATURES>,
    /// The logarithm of a usual duration, fixed by the first build with times.
    usual: Option<f64>,
}

impl<'a> Learner<'a> {
    pub fn new(tests: usize) -> Learner<'a> {
        let (tracks, links) = (vec![Track::default(); tests], [Links::new(tests), Links::new(tests)]);
        Learner { tracks, levels: Vec::new(), sketches: Vec::new(), links, model: Logistic::new(PRIOR), usual: None }
    }

    pub fn has_seen(&self, test: usize) -> bool {
        self.tracks[test].runs > 0
    }

    pub fn seconds(&self, test: usize) -> Option<f64> {
        self.tracks[test].timing.seconds()
    }

    pub fn outlook(&self, tests: impl IntoIterator<Item = usize>, changed: &[String]) -> Outlook {
        let sketch = Sketch::new(tests);
        let likeness = self.sketches.iter().rev().take(MOST_AGE).map(|earlier| earlier.likeness(&sketch)).collect();
        Outlook { lifts: self.links.each_ref().map(|links| links.lifts(changed)), likeness }
    }

    /// The chance that the test fails for a reason. One that passes on retries loses that share.
    pub fn chance(&self, test: Option<usize>, outlook: &Outlook) -> f64 {
        let track = test.map(|test| self.tracks[test]).unwrap_or_default();
        let genuine = f64::from(track.failures + 1) / f64::from(track.failures + track.retried + 1);
        self.model.chance(&self.features(test, outlook)) * genuine
    }

    fn features(&self, test: Option<usize>, outlook: &Outlook) -> [f64; FEATURES] {
        let Some(test) = test.filter(|&test| self.has_seen(test)) else {
            return std::array::from_fn(|feature| f64::from(feature < 3));
        };
        let track = &self.tracks[test];
        let (runs, failed) = (f64::from(track.runs), f64::from(track.latest & 1));
        let rate = |rate: f32| logit(0.02 + 0.96 * f64::from(rate));
        let absence = ((self.levels.len() - track.builds[0] as usize) as f64).ln();
        let length =
            track.timing.seconds().zip(self.usual).map(|(seconds, usual)| (seconds + LEAST_SECONDS).ln() - usual);
        let [last_alike, last_surprise, surprise] = self.in_like_builds(track, outlook);
        let lift = |kind: usize| outlook.lifts[kind].get(test).copied().map_or(0.0, f64::from);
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
            self.levels[track.builds[0] as usize],
            length.unwrap_or_default().clamp(-5.0, 5.0),
            last_alike,
            last_surprise,
            surprise,
            lift(0),
            lift(1),
        ]
    }

    /// Its last build's likeness, and how much more it failed than the tests beside it: there, and in like builds.
    fn in_like_builds(&self, track: &Track, outlook: &Outlook) -> [f64; 3] {
        let past = |back: usize| {
            let build = track.builds[back] as usize;
            let likeness = outlook.likeness.get(self.levels.len() - 1 - build).copied().unwrap_or_default();
            (likeness, f64::from(track.latest >> back & 1) - self.levels[build])
        };
        let (mut sum, mut weights, mut fading) = (0.0, 0.05, 1.0);
        for (likeness, surprise) in (0..COMPARED.min(track.runs as usize)).map(past) {
            let weight = fading * likeness * likeness;
            (sum, weights, fading) = (sum + weight * surprise, weights + weight, fading * 0.8);
        }
        let (likeness, surprise) = past(0);
        [likeness, likeness * surprise, sum / weights]
    }

    /// Adjusts the weights to a build that has not been added yet.
    pub fn learn(&mut self, results: &[TestResult], outlook: &Outlook) {
        // In the first build every test is new, which says nothing about tests that are added later.
        if self.levels.is_empty() || results.is_empty() {
            return;
        }
        let failures = results.iter().filter(|result| result.verdict() == Verdict::Failed).count();
        // Passes of tests under suspicion are few and telling, so they are sampled apart from the rest.
        let stratum = |result: &TestResult| match result.verdict() {
            Verdict::Failed => 0,
            _ if self.tracks[result.test()].latest & 7 != 0 || !self.has_seen(result.test()) => 1,
            _ if outlook.lifts.iter().any(|lifts| lifts.get(result.test()).is_some_and(|&lift| lift > 0.3)) => 2,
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
                Example { features: self.features(Some(test), outlook), failed: stratum == 0, weight }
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
            track.builds.copy_within(..COMPARED - 1, 1);
            track.builds[0] = self.levels.len() as u32;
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
            median(&mut lengths.map(|seconds| (f64::from(seconds) + LEAST_SECONDS).ln()).collect::<Vec<_>>())
        });
        self.levels.push(failures.len() as f64 / results.len() as f64);
        self.sketches.push(Sketch::new(results.iter().map(|result| result.test())));
        self.links[0].add(changed, failures, results.len());
        self.links[1].add(changed, new_failures, results.len());
    }
}
