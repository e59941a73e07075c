//! Which changed files went with which failures.

use rustc_hash::FxHashMap;

use super::logistic::sigmoid;
use crate::history::odds::ln_beta;

/// A build that changes more files than this says nothing about any one of them.
pub const MOST_FILES: usize = 500;
/// How many of a file's latest changes count.
const KEPT_CHANGES: usize = 60;
/// The most past failures that are counted for one question, and for one file.
const MOST_WORK: usize = 400_000;
const MOST_WORK_A_FILE: usize = 40_000;
/// Before any evidence, one test in so many is taken to depend on a given file.
const UNLINKED_ODDS: f64 = 100.0;

/// Events of one kind, such as failures, by build and by test.
pub struct Links<'a> {
    /// For each file, the builds that changed it, as positions in `events`.
    changes: FxHashMap<&'a str, Vec<usize>>,
    /// For each build whose changes are known, the tests that had the event.
    events: Vec<Vec<u32>>,
    totals: Vec<u32>,
    /// The events of each test in an average build.
    mean_rate: f64,
}

impl<'a> Links<'a> {
    pub fn new(tests: usize) -> Links<'a> {
        Links { changes: FxHashMap::default(), events: Vec::new(), totals: vec![0; tests], mean_rate: 0.0 }
    }

    /// Notes a build in which `ran` tests ran, and those in `events` had the event.
    pub fn add(&mut self, changed: &'a [String], events: Vec<u32>, ran: usize) {
        // When far more fails than usual, the lab or the whole build is broken, whatever changed.
        let outage = events.len() >= 10 && events.len() as f64 > ran as f64 * (0.3 + 2.0 * self.mean_rate);
        if changed.is_empty() || changed.len() > MOST_FILES || ran == 0 || outage && !self.events.is_empty() {
            return;
        }
        for file in changed {
            self.changes.entry(file).or_default().push(self.events.len());
        }
        events.iter().for_each(|&test| self.totals[test as usize] += 1);
        self.mean_rate += (events.len() as f64 / ran as f64 - self.mean_rate) / (self.events.len() + 1) as f64;
        self.events.push(events);
    }

    /// For each test that these files bear on, the logarithm of how much likelier they make its event.
    pub fn lifts(&self, changed: &[String]) -> FxHashMap<u32, f64> {
        let mut lifts = FxHashMap::<u32, f64>::default();
        let mut counts = FxHashMap::<u32, u32>::default();
        let known: Vec<_> = changed.iter().filter_map(|file| self.changes.get(file.as_str())).collect();
        let allowance = (MOST_WORK / known.len().max(1)).min(MOST_WORK_A_FILE);
        for builds in known {
            let (mut trials, mut work) = (0, 0);
            for &build in builds.iter().rev().take(KEPT_CHANGES) {
                self.events[build].iter().for_each(|&test| *counts.entry(test).or_default() += 1);
                (trials, work) = (trials + 1, work + self.events[build].len());
                if work > allowance {
                    break;
                }
            }
            for (test, hits) in counts.drain() {
                let best = lifts.entry(test).or_default();
                *best = best.max(self.lift(test, hits, trials));
            }
        }
        lifts
    }

    /// Weighs "this test depends on the file, at some rate" against "it has its usual rate".
    fn lift(&self, test: u32, hits: u32, trials: u32) -> f64 {
        let elsewhere = f64::from(self.totals[test as usize] - hits) + 2.0 * self.mean_rate.clamp(1e-3, 0.5);
        let usual = elsewhere / (self.events.len() as f64 - f64::from(trials) + 2.0);
        let (hits, misses) = (f64::from(hits), f64::from(trials - hits));
        let linked_rate = hits / (hits + misses + 1.0);
        if linked_rate <= usual {
            return 0.0;
        }
        // Half an event more than was seen: a test that has had none is not incapable of one.
        let usual = (usual + 0.5 / (self.events.len() + 2) as f64).min(linked_rate);
        let evidence = ln_beta(hits + 1.0, misses + 1.0) - hits * usual.ln() - misses * (-usual).ln_1p();
        (sigmoid(evidence - UNLINKED_ODDS.ln()) * (linked_rate / usual - 1.0)).ln_1p()
    }
}
