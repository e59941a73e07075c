//! Durations that one slow or aborted build does not spoil.

use rustc_hash::FxHashMap;

use super::{TestResult, Verdict};

/// How many of a test's latest durations count.
const KEPT: usize = 7;

/// What a test is taken to last when nothing at all has been timed.
const GUESSED_SECONDS: f64 = 1.0;

/// The latest durations of one test.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timing {
    latest: [f32; KEPT],
    count: u8,
    next: u8,
    has_passed: bool,
}

impl Timing {
    /// A failure often ends early or times out, so failures count only until the test first passes.
    pub fn add(&mut self, result: TestResult) {
        let Some(seconds) = result.seconds() else { return };
        match (result.verdict() == Verdict::Failed, self.has_passed) {
            (true, true) => return,
            (false, false) => *self = Timing { has_passed: true, ..Timing::default() },
            _ => {}
        }
        self.latest[usize::from(self.next)] = seconds;
        self.next = if usize::from(self.next) + 1 == KEPT { 0 } else { self.next + 1 };
        self.count = (self.count + 1).min(KEPT as u8);
    }

    pub fn seconds(&self) -> Option<f64> {
        median(&mut self.latest.map(f64::from)[..self.count.into()])
    }
}

/// To the microsecond, without the digits that single precision made up.
pub(crate) fn rounded(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

pub(crate) fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

pub(crate) fn mean(values: &mut [f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// `name`, then each of the packages or targets around it, then the empty name that holds all.
pub(crate) fn enclosing(name: &str) -> impl Iterator<Item = &str> {
    let outer = name.rmatch_indices(['/', '.', '\\', ':']).map(|(at, _)| &name[..at]);
    [name].into_iter().chain(outer.filter(|outer| !outer.is_empty() && !outer.ends_with(':'))).chain([""])
}

/// Estimates for what has no history: the average of its nearest relatives.
pub(crate) struct Relatives<'a>(FxHashMap<&'a str, f64>);

impl<'a> Relatives<'a> {
    /// Takes the seconds of each class.
    pub fn new(
        classes: impl IntoIterator<Item = (&'a str, f64)>,
        average: fn(&mut [f64]) -> Option<f64>,
    ) -> Relatives<'a> {
        let mut groups = FxHashMap::<_, Vec<f64>>::default();
        for (class, seconds) in classes {
            enclosing(class).for_each(|group| groups.entry(group).or_default().push(seconds));
        }
        Relatives(groups.into_iter().filter_map(|(group, mut all)| Some((group, average(&mut all)?))).collect())
    }

    pub fn estimate(&self, class: &str) -> f64 {
        enclosing(class).find_map(|group| self.0.get(group)).copied().unwrap_or(GUESSED_SECONDS)
    }
}
