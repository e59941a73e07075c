//! Finds the few combinations that together explain one pattern of failures.
//!
//! A combination that exactly the failing runs hold is always preferred. Failing that, faults are
//! added while one explains more than it costs, and each is then sought again beside the others.

use fixedbitset::FixedBitSet as Runs;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::table::Table;
use super::weigh::{Scales, Tally};

/// The most faults that are sought for one test.
pub const MOST_FAULTS: usize = 8;
/// A combination that is at most this many times less likely than the best is its rival.
const RIVAL_ODDS: f64 = 10.0;
const MOST_RIVALS: usize = 4;
/// Sets how many combinations of one size are extended: about so many words of memory are read.
const BEAM_WORK: usize = 100_000;

/// The runs in which a test failed, among those in which it ran.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub failed: Runs,
    pub ran: Runs,
}

impl Pattern {
    pub fn tally(&self, runs: &Runs) -> Tally {
        let failed = runs.intersection_count(&self.failed);
        Tally { failed, passed: runs.count_ones(..) - failed }
    }
}

/// One cause of failures.
pub struct Fault {
    /// Combinations of items that may be it, likeliest first.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone)]
pub struct Candidate {
    pub items: Vec<usize>,
    /// The log odds against chance. Below zero, flakiness explains the failures as well.
    pub evidence: f64,
}

pub struct Search<'a> {
    pub table: &'a Table<'a>,
    pub scales: &'a Scales,
    pub pattern: &'a Pattern,
    /// The most items of a combination.
    pub most: usize,
}

impl Search<'_> {
    pub fn faults(&self) -> Vec<Fault> {
        let ran = &self.pattern.ran;
        if self.pattern.failed == *ran {
            return Vec::new();
        }
        let exact = self.table.exactly(&self.pattern.failed, ran, self.most);
        if !exact.is_empty() {
            return vec![self.fault(exact, ran)];
        }
        let tries = [true, false].map(|steady| self.cover(steady));
        let mut chosen = tries
            .into_iter()
            .min_by(|a, b| self.evidence(b, ran).total_cmp(&self.evidence(a, ran)))
            .unwrap_or_default();
        // A few leftover failures prove little, but what only they share is worth naming.
        let rest = self.beside(&chosen, None);
        let unexplained = &rest & &self.pattern.failed;
        if !chosen.is_empty() && unexplained.count_ones(..) > 1 {
            chosen.extend(self.table.exactly(&unexplained, &rest, self.most.min(3)).into_iter().next());
        }
        (0..chosen.len()).map(|at| self.with_rivals(&chosen[at], &self.beside(&chosen, Some(at)))).collect()
    }

    fn fault(&self, combinations: Vec<Vec<usize>>, among: &Runs) -> Fault {
        let weighed = |items| Candidate { evidence: self.evidence(std::slice::from_ref(&items), among), items };
        Fault { candidates: combinations.into_iter().map(weighed).collect() }
    }

    /// `best`, those that no run tells from it, and those that come close.
    fn with_rivals(&self, best: &[usize], among: &Runs) -> Fault {
        let held = self.table.holding(best, among);
        let mut combinations = self.table.exactly(&held, among, self.most);
        if combinations.is_empty() {
            combinations.push(best.to_vec());
        }
        // Runs that another fault takes down still count against a combination if they pass.
        let passes = |items: &Vec<usize>| self.pattern.tally(&self.table.holding(items, &self.pattern.ran)).passed;
        combinations.sort_by_cached_key(passes);
        let least = self.evidence(&[best.to_vec()], among) - RIVAL_ODDS.ln();
        let close = self.scan(among, false).into_iter().filter(|rival| {
            let runs = self.table.holding(&rival.items, among);
            let refines = combinations.iter().any(|items| items.iter().all(|item| rival.items.contains(item)));
            let shared = self.pattern.tally(&(&runs & &held)).failed;
            rival.evidence >= least && runs != held && !refines && 2 * shared > self.pattern.tally(&held).failed
        });
        let close = close.map(|rival| rival.items).take(MOST_RIVALS).collect_vec();
        self.fault([combinations, close].concat(), among)
    }

    /// The runs that none of `chosen` holds, but for the one at `skipped`.
    fn beside(&self, chosen: &[Vec<usize>], skipped: Option<usize>) -> Runs {
        let mut runs = self.pattern.ran.clone();
        for (_, items) in chosen.iter().enumerate().filter(|&(at, _)| Some(at) != skipped) {
            runs.difference_with(&self.table.holding(items, &runs));
        }
        runs
    }

    fn evidence(&self, chosen: &[Vec<usize>], among: &Runs) -> f64 {
        let mut among = among.clone();
        let gains = chosen.iter().map(|items| {
            let (held, all) = (self.table.holding(items, &among), self.pattern.tally(&among));
            among.difference_with(&held);
            let cost = self.scales.cost(items.len(), self.table.has_machine(items));
            self.scales.fit(self.pattern.tally(&held), all, false) - self.scales.chance(all) - cost
        });
        gains.sum()
    }

    /// Two faults that share a value look like one that comes and goes, unless faults must be `steady`.
    fn cover(&self, steady: bool) -> Vec<Vec<usize>> {
        let best = |among: Runs| self.scan(&among, steady).into_iter().next();
        let mut chosen = Vec::new();
        // A fault may show only once a larger one is out of the way, or only together with another.
        while chosen.len() < MOST_FAULTS
            && let Some(next) = best(self.beside(&chosen, None)).filter(|next| next.evidence > -2.0)
        {
            chosen.push(next.items);
        }
        for at in (0..chosen.len()).rev() {
            let among = self.beside(&chosen, Some(at));
            if chosen.len() > 1
                && let Some(better) = best(among.clone())
            {
                chosen[at] = better.items;
            }
            if self.evidence(&chosen[at..=at], &among) <= 0.0 {
                chosen.remove(at);
            }
        }
        chosen
    }

    /// The best combinations for the runs `among` these, by a beam search from small to large.
    fn scan(&self, among: &Runs, steady: bool) -> Vec<Candidate> {
        let (table, scales, all) = (self.table, self.scales, self.pattern.tally(among));
        let failing = among & &self.pattern.failed;
        let items = table.items().filter(|&item| !failing.is_disjoint(table.holders(item))).collect_vec();
        let width = (BEAM_WORK / (items.len() * (among.as_slice().len() + 4)).max(1)).clamp(12, 150);
        let (chance, margin) = (scales.chance(all), RIVAL_ODDS.ln());
        // What a combination would fit if another item rid it of its passes, by its failures.
        let ceilings =
            (0..=all.failed).map(|failed| scales.fit(Tally { failed, passed: 0 }, all, steady) - chance).collect_vec();
        let (mut found, mut best) = (Vec::new(), -2.0_f64);
        let mut beam = vec![Vec::new()];
        for size in 1..=self.most {
            let mut next = Vec::new();
            let least = scales.cost(size, false) - margin;
            for (parent, stem) in beam.iter().enumerate() {
                let runs = table.holding(stem, among);
                let (failing, before) = (&runs & &failing, self.pattern.tally(&runs));
                for &item in &items {
                    let failed = failing.intersection_count(table.holders(item));
                    if failed == 0 || ceilings[failed] < best + least {
                        continue;
                    }
                    let held = Tally { failed, passed: runs.intersection_count(table.holders(item)) - failed };
                    if held.passed == before.passed || failed * all.passed <= all.failed * held.passed {
                        continue;
                    }
                    let machine = table.is_machine(item) || table.has_machine(stem);
                    let promise = scales.fit(held, all, false) - chance - scales.cost(size, machine);
                    if promise >= best - margin {
                        let evidence = scales.fit(held, all, steady) - chance - scales.cost(size, machine);
                        best = best.max(evidence);
                        found.push(Candidate { items: joined(stem, item), evidence });
                    }
                    next.extend((held.passed > 0).then_some((promise, parent, item)));
                }
            }
            next.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut seen = FxHashSet::default();
            let stems = next.into_iter().map(|(_, parent, item)| joined(&beam[parent], item));
            beam = stems.filter(|stem| seen.insert(stem.clone())).take(width).collect();
        }
        found.retain(|candidate| candidate.evidence >= best - margin);
        found.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        found.into_iter().unique_by(|candidate| candidate.items.clone()).collect()
    }
}

fn joined(stem: &[usize], item: usize) -> Vec<usize> {
    stem.iter().copied().chain([item]).sorted().collect()
}
