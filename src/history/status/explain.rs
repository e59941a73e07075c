//! Seeks suspects among a plan's runs, and names them in the plan's terms.

use itertools::Itertools;
use rayon::prelude::*;

use super::decide::Decider;
use super::failure::{Cause, Failure, Suspect, spelled};
use crate::history::suspects::{self, Candidate, Fault, Finding, Item, MOST_PATTERNS, Table, USUAL_VALUES};
use crate::history::{Test, TestResult, Verdict};
use crate::plan::{Machine, Plan, Run, Values};

/// Deciding runs are proposed for this many of the best explained failures.
const MOST_DECIDED: usize = 50;

struct Explainer<'a> {
    runs: Vec<(&'a Machine, &'a Run)>,
    table: &'a Table<'a>,
    tests: &'a [Test],
}

/// Everything that a run with these software values holds on `machine`.
pub fn items<'a>(machine: &'a Machine, software: &'a Values) -> Vec<Item<'a>> {
    let values = machine.bands.iter().chain(&machine.hardware).chain(software);
    values.map(|(name, value)| Item::Value(name, value)).chain([Item::Machine(&machine.name)]).collect()
}

/// The failures among `results`, which has a list for each run of the plan.
pub fn failures(plan: &Plan, results: &[&[TestResult]], tests: &[Test]) -> Vec<Failure> {
    if !results.iter().copied().flatten().any(|result| result.verdict() == Verdict::Failed) {
        return Vec::new();
    }
    let runs = plan.runs().collect_vec();
    let table = Table::new(&runs.iter().map(|(machine, run)| items(machine, &run.software)).collect_vec());
    let mut findings = suspects::find(&table, results, tests, plan.strength.max(USUAL_VALUES), MOST_PATTERNS);
    findings.sort_by(|a, b| b.evidence().total_cmp(&a.evidence()));
    let is_open = |fault: &Fault| fault.candidates.len() > 1 || table.has_machine(&fault.candidates[0].items);
    let any_open = findings.iter().flat_map(|finding| finding.faults.iter().flatten()).any(is_open);
    let decider = any_open.then(|| Decider::new(plan));
    let explainer = Explainer { runs, table: &table, tests };
    let described = findings.par_iter().enumerate().map(|(rank, finding)| {
        let causes = finding.faults.iter().flatten().map(|fault| {
            let decider = decider.as_ref().filter(|_| rank < MOST_DECIDED && is_open(fault));
            let deciding_runs = decider.map(|decider| decider.propose(&table, finding, fault)).unwrap_or_default();
            Cause { suspects: explainer.suspects(finding, fault), deciding_runs, sought: decider.is_some() }
        });
        explainer.failure(finding, causes.collect())
    });
    described.collect()
}

impl Explainer<'_> {
    fn ids(&self, finding: &Finding) -> Vec<String> {
        finding.tests.iter().map(|&test| self.tests[test].id().to_owned()).sorted().collect()
    }

    fn failure(&self, finding: &Finding, causes: Vec<Cause>) -> Failure {
        let all = finding.pattern.tally(&finding.pattern.ran);
        let mut unexplained = finding.pattern.failed.clone();
        for fault in finding.faults.iter().flatten() {
            unexplained.difference_with(&self.table.holding(&fault.candidates[0].items, &finding.pattern.failed));
        }
        let unexplained = unexplained.ones().map(|run| self.runs[run].1.id.clone()).collect();
        let failure = Failure {
            tests: self.ids(finding),
            failed: all.failed,
            passed: all.passed,
            causes,
            unexplained,
            lines: Vec::new(),
        };
        failure.worded(finding.faults.is_some())
    }

    fn suspects(&self, finding: &Finding, fault: &Fault) -> Vec<Suspect> {
        let tests = self.ids(finding);
        fault.candidates.iter().map(|candidate| self.suspect(finding, candidate, tests.clone())).collect()
    }

    fn suspect(&self, finding: &Finding, candidate: &Candidate, tests: Vec<String>) -> Suspect {
        let holders = self.table.holding(&candidate.items, &finding.pattern.ran);
        let (held, all) = (finding.pattern.tally(&holders), finding.pattern.tally(&finding.pattern.ran));
        let (machine, run) = self.runs[holders.minimum().unwrap_or_default()];
        let mut values = self.table.values(&candidate.items);
        values.sort_by_cached_key(|name, _| (run.software.get_index_of(name), machine.hardware.get_index_of(name)));
        let (name, evidence) = (spelled(&values), (candidate.evidence * 100.0).round() / 100.0);
        let mut suspect =
            Suspect { values, tests, failed: held.failed, passed: held.passed, evidence, name, ..Suspect::default() };
        let mut which = if suspect.values.is_empty() { String::new() } else { format!(" with {}", suspect.name) };
        if self.table.has_machine(&candidate.items) {
            suspect.name = format!("a part of {}{which}", machine.name);
            which = format!(" on {}{which}", machine.name);
            suspect.values = machine.hardware.clone().into_iter().chain(suspect.values).collect();
            suspect.machine = Some(machine.name.clone());
            suspect.parts = machine.parts.values().cloned().collect();
        }
        suspect.summarise(which.trim_start(), all.failed, all.passed);
        suspect
    }
}
