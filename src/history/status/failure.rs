//! Failures and their suspects, as data and in words.

use itertools::Itertools;
use serde::Serialize;

use crate::plan::Values;
use crate::words::{counted, first_few, grouped};

/// How many rivals of a suspect are put into words.
const MOST_SHOWN: usize = 4;

/// A combination that may be at fault.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Suspect {
    /// The combination. With a machine, all of its attributes and any software values.
    pub values: Values,
    /// Set if the suspect is one physical part of this machine, and not its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The parts of that machine.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    /// The tests that it explains.
    pub tests: Vec<String>,
    /// How many runs with it failed.
    pub failed: usize,
    /// How many runs with it passed.
    pub passed: usize,
    /// The natural logarithm of the odds against chance. Below zero, flakiness explains as much.
    pub evidence: f64,
    /// A short name for it.
    pub name: String,
    /// What the runs say of it.
    pub summary: String,
}

/// A run that would tell suspects apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    /// Where to run.
    pub machine: String,
    /// The run's id, if the plan has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// Its software values.
    pub software: Values,
    /// A slot whose part is to be changed first, and the id of the part to put there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap: Option<(String, String)>,
    /// The positions of the suspects under which it is sure to fail.
    pub fails_if: Vec<usize>,
}

/// One fault.
#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    /// What it may be, likeliest first.
    pub suspects: Vec<Suspect>,
    /// Runs that would decide among them.
    pub deciding_runs: Vec<Proposal>,
    /// Whether such runs were looked for.
    #[serde(skip)]
    pub(super) sought: bool,
}

/// Tests that failed and passed in the same runs.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    /// Their ids.
    pub tests: Vec<String>,
    /// In how many runs they failed.
    pub failed: usize,
    /// In how many they passed.
    pub passed: usize,
    /// The faults that explain the failures.
    pub causes: Vec<Cause>,
    /// The ids of the failing runs that no cause explains.
    pub unexplained: Vec<String>,
    /// All of this in words. Details are indented.
    pub lines: Vec<String>,
}

/// Values as `a=1, b=2 and c=3`.
pub fn spelled<'a>(values: impl IntoIterator<Item = (&'a String, &'a crate::model::Value)>) -> String {
    match &values.into_iter().map(|(name, value)| format!("{name}={value}")).collect_vec()[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

/// Such as `all 14 runs` or `12 of the 14 runs`.
fn share(failed: usize, passed: usize) -> String {
    match (failed, passed) {
        (1, 0) => "the only run".into(),
        (2, 0) => "both runs".into(),
        (_, 0) => format!("all {}", counted(failed, "run")),
        _ => format!("{} of the {}", grouped(failed), counted(failed + passed, "run")),
    }
}

impl Suspect {
    /// Words its counts beside those of all runs. `which` says which runs hold it.
    pub(super) fn summarise(&mut self, which: &str, failed: usize, passed: usize) {
        let (others_failed, others) = (failed - self.failed, failed + passed - self.failed - self.passed);
        let elsewhere = if others_failed == 0 { "none".into() } else { grouped(others_failed) };
        let held = share(self.failed, self.passed);
        self.summary = format!("fails in {held} {which}, and in {elsewhere} of the other {}", grouped(others));
    }
}

impl Cause {
    fn lines(&self) -> Vec<String> {
        let Some((best, rivals)) = self.suspects.split_first() else { return Vec::new() };
        let mut lines = vec![best.summary.clone()];
        if best.machine.is_some() {
            lines.push(format!(
                "  no few values explain that, so one physical part may be bad: {}",
                best.parts.join(", ")
            ));
        }
        if best.evidence < 0.0 {
            lines.push("  so few failures may also be chance: run them again".into());
        }
        let (parts, values): (Vec<_>, Vec<_>) = rivals.iter().partition(|rival| rival.machine.is_some());
        if !values.is_empty() {
            let shown = values.iter().take(MOST_SHOWN).map(|rival| &rival.name).join("; ");
            let more = if values.len() > MOST_SHOWN { "; and others" } else { "" };
            lines.push(format!("  the runs cannot tell this apart from: {shown}{more}"));
        }
        if let Some(rival) = parts.first().filter(|_| best.machine.is_none()) {
            lines.push(format!(
                "  one bad physical part explains it as well: {} ({})",
                rival.name,
                rival.parts.join(", ")
            ));
        }
        if !self.deciding_runs.is_empty() {
            lines.push("  to decide, run:".into());
        } else if self.sought && (best.machine.is_some() || !rivals.is_empty()) {
            lines.push("  no run on these machines, even with one part changed, was found that would decide".into());
        }
        lines.extend(self.deciding_runs.iter().map(|proposal| {
            let swap = proposal.swap.iter().map(|(slot, part)| format!(" with {part} as its {slot}")).join("");
            let run = proposal.run.iter().map(|run| format!(" (run {run})")).join("");
            let software = proposal.software.iter().map(|(name, value)| format!("{name}={value}")).join(" ");
            format!("    on {}{swap}{run}: {software}", proposal.machine)
        }));
        lines
    }
}

impl Failure {
    /// Fills in [`Failure::lines`]. Suspects were not `sought` if there were too many kinds of failure.
    pub(super) fn worded(mut self, sought: bool) -> Failure {
        let (held, runs) = (share(self.failed, self.passed), first_few(&self.unexplained, 3));
        self.lines = self.causes.iter().flat_map(Cause::lines).collect();
        self.lines.extend(match (self.causes.len(), self.unexplained.len()) {
            _ if self.passed == 0 => Some(format!("fails in {held} that ran it, so no values stand out")),
            _ if !sought => {
                Some(format!("fails in {held}; too many tests fail in different ways to seek suspects for each"))
            }
            (0, _) => Some(format!("fails in {held}, and no combination explains that, so it looks flaky: {runs}")),
            (_, 0) => None,
            (_, rest) => Some(format!("also fails in {}, perhaps by chance: {runs}", counted(rest, "other run"))),
        });
        self
    }
}

/// The best suspect of each cause, by evidence, then their rivals. One that several groups share comes once.
pub fn ranked(failures: &[Failure]) -> Vec<Suspect> {
    let causes = failures.iter().flat_map(|failure| &failure.causes);
    let causes = causes.sorted_by(|a, b| b.suspects[0].evidence.total_cmp(&a.suspects[0].evidence)).collect_vec();
    let best = causes.iter().map(|cause| &cause.suspects[0]);
    let mut merged = indexmap::IndexMap::<&str, Suspect>::new();
    for suspect in best.chain(causes.iter().flat_map(|cause| &cause.suspects[1..])) {
        let entry = merged.entry(&suspect.name).and_modify(|known| known.tests.extend_from_slice(&suspect.tests));
        entry.or_insert_with(|| suspect.clone());
    }
    merged.into_values().collect()
}
