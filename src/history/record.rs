//! What is remembered of tests: builds, attempts and results.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::plan::{Machine, Run, Values};

/// The class of the cases that stand for a hook or a suite that broke. They are not tests.
pub(crate) const HOOK_CLASS: &str = "rigplan";

/// How a test ended. Where one test ends in several ways at once, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It did not run.
    Skipped,
    /// It passed at once.
    Passed,
    /// It failed, and passed when it was tried again.
    Flaky,
    /// It failed, or ended in an error.
    Failed,
}

/// A test's id, `class::name`. Both may hold `::` themselves, so the split is kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Test {
    pub(crate) id: String,
    pub(crate) class_length: usize,
}

impl Test {
    /// The test `name` of `class`, spelled so that it fits on one line.
    pub fn new(class: &str, name: &str) -> Test {
        let tidy = |text: &str| text.trim().replace(char::is_control, " ");
        let (class, name) = (tidy(class), tidy(name));
        let class_length = if class.is_empty() { name.len() } else { class.len() };
        let id = if class.is_empty() { name } else { [class, name].join("::") };
        Test { id, class_length }
    }

    /// The whole id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its class, with the target in front if it has one: `Target/Class`.
    pub fn class(&self) -> &str {
        self.id.get(..self.class_length).unwrap_or(&self.id)
    }

    /// Whether this stands for a hook that failed.
    pub fn is_hook(&self) -> bool {
        self.class() == HOOK_CLASS
    }
}

/// One test case of a report.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Which test it is.
    pub test: Test,
    /// How it ended.
    pub verdict: Verdict,
    /// How long it took, if the report says.
    pub seconds: Option<f32>,
}

/// A stored result, in eight bytes.
#[derive(Clone, Copy, Debug)]
pub struct TestResult {
    /// The test's position in [`History::tests`], then two bits of verdict.
    key: u32,
    /// Negative if unknown.
    seconds: f32,
}

impl TestResult {
    /// The result of the test at position `test` in [`History::tests`].
    pub fn new(test: usize, verdict: Verdict, seconds: Option<f32>) -> TestResult {
        TestResult { key: (test as u32) << 2 | verdict as u32, seconds: seconds.unwrap_or(-1.0) }
    }

    /// The test's position in [`History::tests`].
    pub fn test(self) -> usize {
        (self.key >> 2) as usize
    }

    /// How it ended.
    pub fn verdict(self) -> Verdict {
        [Verdict::Skipped, Verdict::Passed, Verdict::Flaky, Verdict::Failed][(self.key & 3) as usize]
    }

    /// How long it took, if it ran and that is known.
    pub fn seconds(self) -> Option<f32> {
        (self.seconds >= 0.0 && self.verdict() != Verdict::Skipped).then_some(self.seconds)
    }

    /// The stored form, which must never change.
    pub(crate) fn to_bytes(self) -> [u8; 8] {
        (u64::from(self.seconds.to_bits()) << 32 | u64::from(self.key)).to_le_bytes()
    }

    pub(crate) fn from_bytes(bytes: [u8; 8]) -> TestResult {
        let word = u64::from_le_bytes(bytes);
        TestResult { key: word as u32, seconds: f32::from_bits((word >> 32) as u32) }
    }
}

/// What a run was, kept so that its results outlive its plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Configuration {
    /// The name of its machine.
    pub machine: String,
    /// Its hardware and software values.
    pub values: Values,
}

impl Configuration {
    /// That of a planned run. An attribute that is counted in bands has its band.
    pub fn of(machine: &Machine, run: &Run) -> Configuration {
        let values = machine.hardware.iter().chain(&machine.bands).chain(&run.software);
        let values = values.map(|(name, value)| (name.clone(), value.clone())).collect();
        Configuration { machine: machine.name.clone(), values }
    }
}

/// The results that were recorded in one go, for one run or for none.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    /// The run's id.
    pub run: Option<String>,
    /// A test appears once for each report that holds it.
    pub results: Vec<TestResult>,
}

/// One version of the software under test.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Its name.
    pub name: String,
    /// The files that changed for it.
    pub changed: Vec<String>,
    /// Those of one run are in the order of recording.
    pub attempts: Vec<Attempt>,
}

impl Build {
    /// How many results it has.
    pub fn size(&self) -> usize {
        self.attempts.iter().map(|attempt| attempt.results.len()).sum()
    }

    /// The results that stand for each run. A test's latest attempt decides, and a pass after a
    /// failure is flaky. A failure stands until that test passes; a hook's, until tests run anew.
    pub(crate) fn standing(&self, tests: &[Test]) -> Vec<(Option<&str>, Cow<'_, [TestResult]>)> {
        let mut by_run = IndexMap::<_, Vec<&Attempt>>::new();
        for attempt in &self.attempts {
            by_run.entry(attempt.run.as_deref()).or_default().push(attempt);
        }
        let settled = by_run.into_iter().map(|(run, attempts)| match attempts[..] {
            [only] => (run, only.results.as_slice().into()),
            _ => (run, settle(&attempts, tests, run.is_some()).into()),
        });
        settled.collect()
    }
}

/// Whether any test ran.
pub(super) fn was_tested(results: &[TestResult], tests: &[Test]) -> bool {
    results.iter().any(|result| result.verdict() != Verdict::Skipped && !tests[result.test()].is_hook())
}

/// Without a run, a second report of a test may come from another device, so it clears no failure.
fn settle(attempts: &[&Attempt], tests: &[Test], same_run: bool) -> Vec<TestResult> {
    let mut standing = Vec::<TestResult>::new();
    let mut places = FxHashMap::<usize, (usize, usize)>::default();
    let last_tested = attempts.iter().rposition(|attempt| same_run && was_tested(&attempt.results, tests));
    for (number, attempt) in attempts.iter().enumerate() {
        let cleared = |result: &TestResult| Some(number) < last_tested && tests[result.test()].is_hook();
        for &result in attempt.results.iter().filter(|result| !cleared(result)) {
            let (place, from) = places.entry(result.test()).or_insert((standing.len(), number));
            let Some(earlier) = standing.get_mut(*place) else {
                standing.push(result);
                continue;
            };
            let verdict = match (earlier.verdict(), result.verdict()) {
                (Verdict::Failed, Verdict::Passed | Verdict::Flaky) if same_run && *from < number => Verdict::Flaky,
                (earlier, later) => earlier.max(later),
            };
            *earlier = TestResult::new(result.test(), verdict, result.seconds().or(earlier.seconds()));
            if result.verdict() == Verdict::Failed {
                *from = number;
            }
        }
    }
    standing
}

/// Recorded builds, with the tests and runs that they mention.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Results name a test by its position here.
    pub tests: Vec<Test>,
    /// Oldest first.
    pub builds: Vec<Build>,
    /// By run id.
    pub runs: FxHashMap<String, Configuration>,
}

impl History {
    /// Each test's position, by its id.
    pub(crate) fn positions(&self) -> FxHashMap<&str, usize> {
        self.tests.iter().enumerate().map(|(position, test)| (test.id(), position)).collect()
    }
}

/// Reduces builds to one result for each test that ran: its worst verdict and its mean time.
pub(crate) struct Merger<'a> {
    tests: &'a [Test],
    hooks: Vec<bool>,
    /// For each test, its place in `merged`; stale unless that place names the test.
    places: Vec<u32>,
    merged: Vec<TestResult>,
    timings: Vec<u32>,
}

impl<'a> Merger<'a> {
    pub fn new(tests: &'a [Test]) -> Merger<'a> {
        let hooks = tests.iter().map(Test::is_hook).collect();
        Merger { tests, hooks, places: vec![0; tests.len()], merged: Vec::new(), timings: Vec::new() }
    }

    pub fn merge(&mut self, build: &Build) -> &[TestResult] {
        self.merged.clear();
        self.timings.clear();
        for (_, results) in build.standing(self.tests) {
            for &result in results.iter() {
                if result.verdict() != Verdict::Skipped && !self.hooks[result.test()] {
                    self.add(result);
                }
            }
        }
        &self.merged
    }

    fn add(&mut self, result: TestResult) {
        let place = self.places[result.test()] as usize;
        let Some(earlier) = self.merged.get_mut(place).filter(|earlier| earlier.test() == result.test()) else {
            self.places[result.test()] = self.merged.len() as u32;
            self.merged.push(result);
            self.timings.push(result.seconds().is_some().into());
            return;
        };
        let mut mean = earlier.seconds();
        if let Some(seconds) = result.seconds() {
            self.timings[place] += 1;
            mean = Some(mean.map_or(seconds, |mean| mean + (seconds - mean) / self.timings[place] as f32));
        }
        *earlier = TestResult::new(result.test(), earlier.verdict().max(result.verdict()), mean);
    }
}
