//! Which changed files went with which failures.

use itertools::Itertools;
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

    /// For each test, the logarithm of how much likelier these files make its event. Empty if none is known.
    pub fn lifts(&self, changed: &[String]) -> Vec<f32> {
        let known: Vec<_> = changed.iter().filter_map(|file| self.changes.get(file.as_str())).collect();
        let tests = if known.is_empty() { 0 } else { self.totals.len() };
        let (mut lifts, mut counts) = (vec![0.0_f32; tests], vec![0_u8; tests]);
        let allowance = (MOST_WORK / known.len().max(1)).min(MOST_WORK_A_FILE);
        for builds in known {
            let mut work = 0;
            let latest = builds.iter().rev().take(KEPT_CHANGES).map(|&build| &self.events[build]);
            let trials: Vec<_> = latest
                .take_while_inclusive(|events| {
                    work += events.len();
                    work <= allowance
                })
                .collect();
            let tests = || trials.iter().copied().flatten().map(|&test| test as usize);
            tests().for_each(|test| counts[test] += 1);
            // Most tests share their two counts with many others.
            let mut known_lifts = FxHashMap::default();
            for test in tests() {
                let (hits, total) = (u32::from(std::mem::take(&mut counts[test])), self.totals[test]);
                if hits > 0 {
                    let lift = known_lifts
                        .entry((hits, total))
                        .or_insert_with(|| self.lift(hits, total, trials.len() as u32) as f32);
                    lifts[test] = lifts[test].max(*lift);
                }
            }
        }
        lifts
    }

    /// Weighs "this test depends on the file, at some rate" against "it has its usual rate".
    fn lift(&self, hits: u32, total: u32, trials: u32) -> f64 {
        let elsewhere = f64::from(total - hits) + 2.0 * self.mean_rate.clamp(1e-3, 0.5);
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
