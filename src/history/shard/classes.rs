//! The current test classes, and how long each takes.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::history::record::Merger;
use crate::history::timing::{Relatives, Timing, median};
use crate::history::{History, Test};

/// A test class: the least that a worker is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    /// `Target/Class`, or `Class` where there is no target.
    pub name: String,
    /// How long its current tests take.
    pub seconds: f64,
    /// Whether it has no history, so that its time is that of its relatives.
    pub estimated: bool,
}

/// What a class took when it last ran.
#[derive(Clone, Copy, Default)]
struct Past {
    build: usize,
    seconds: f64,
    tests: usize,
}

/// The classes of the `current` tests. An id may also name a whole class.
pub fn classes(history: &History, current: &[Test]) -> Vec<Class> {
    let (timed, positions) = rayon::join(|| timed(history), || history.positions());
    let mut past = FxHashMap::<&str, Past>::default();
    for (test, &(build, seconds)) in history.tests.iter().zip(&timed) {
        let Some(seconds) = seconds else { continue };
        let class = past.entry(test.class()).or_default();
        if build > class.build {
            *class = Past { build, ..Past::default() };
        }
        if build == class.build {
            (class.seconds, class.tests) = (class.seconds + seconds, class.tests + 1);
        }
    }
    let per_test = Relatives::new(past.iter().map(|(&name, class)| (name, class.seconds / class.tests as f64)), median);
    let per_class = Relatives::new(past.iter().map(|(&name, class)| (name, class.seconds)), median);
    let mut classes = IndexMap::<&str, f64, FxBuildHasher>::default();
    for test in current.iter().unique_by(|test| test.id()) {
        let (class, seconds) = match positions.get(test.id()) {
            Some(&known) => (history.tests[known].class(), timed[known].1),
            None => (class_of(test, &past), None),
        };
        let relatives = if class == test.id() { &per_class } else { &per_test };
        *classes.entry(class).or_default() += seconds.unwrap_or_else(|| relatives.estimate(class));
    }
    let described =
        |(name, seconds): (&str, f64)| Class { name: name.into(), seconds, estimated: !past.contains_key(name) };
    classes.into_iter().map(described).collect()
}

/// The tests of the latest build that has any, skipped ones too.
pub fn latest_tests(history: &History) -> Vec<Test> {
    let mut builds = history.builds.iter().rev().map(|build| {
        let results = build.attempts.iter().flat_map(|attempt| &attempt.results);
        let tests = results.map(|result| result.test()).sorted_unstable().dedup().map(|test| &history.tests[test]);
        tests.filter(|test| !test.is_hook()).cloned().collect_vec()
    });
    builds.find(|tests| !tests.is_empty()).unwrap_or_default()
}

/// For each test, the last build in which it ran, and its duration.
fn timed(history: &History) -> Vec<(usize, Option<f64>)> {
    let mut timings = vec![(0, Timing::default()); history.tests.len()];
    let mut merger = Merger::new(&history.tests);
    for (number, build) in history.builds.iter().enumerate() {
        for &result in merger.merge(build) {
            let (last, timing) = &mut timings[result.test()];
            *last = number;
            timing.add(result);
        }
    }
    timings.into_iter().map(|(build, timing)| (build, timing.seconds())).collect()
}

/// An id does not show where its class ends, so the longest known class that starts it wins.
fn class_of<'a>(test: &'a Test, past: &FxHashMap<&str, Past>) -> &'a str {
    let id = test.id();
    let starts = [id].into_iter().chain(id.rmatch_indices("::").map(|(at, _)| &id[..at]));
    starts.into_iter().find(|class| past.contains_key(class)).unwrap_or(test.class())
}
