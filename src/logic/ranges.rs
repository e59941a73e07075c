//! Searches wide ranges of numbers by halving the widest, and drops each half that cannot satisfy a rule.
//!
//! On sums and products, bounds tell at once what a solver would work out bit by bit.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Care;
use super::component::Rule;
use super::spans::{Span, Test};
use crate::model::{BLANK, Cell};

/// How many looks at a rule each attempt may take. A search that went wrong early seldom recovers,
/// so it starts again elsewhere. After the last attempt, the solver is the faster way.
const CHEAP_ATTEMPTS: &[u64] = &[400];
const EXACT_ATTEMPTS: &[u64] = &[400, 400, 2_000, 20_000, 2_000_000];

/// One search over a component's parameters.
pub struct Ranges<'a> {
    rules: &'a [Rule],
    tests: &'a [Test],
    naming: &'a [Vec<usize>],
    spans: Vec<Span<Cell>>,
    /// The parameters that were given no value.
    open: Vec<usize>,
    /// Whether each rule holds throughout the spans, and those that do, latest last.
    is_settled: Vec<bool>,
    settled: Vec<usize>,
    /// How many times a rule was judged.
    pub looks: u64,
    most_looks: u64,
}

impl<'a> Ranges<'a> {
    pub fn new(
        rules: &'a [Rule],
        tests: &'a [Test],
        naming: &'a [Vec<usize>],
        sizes: &[usize],
        fixed: &[Cell],
    ) -> Ranges<'a> {
        let span = |(&cell, &size): (&Cell, &usize)| if cell == BLANK { [0, size as Cell - 1] } else { [cell; 2] };
        Ranges {
            rules,
            tests,
            naming,
            spans: fixed.iter().zip(sizes).map(span).collect(),
            open: naming.iter().zip(fixed).positions(|(rules, &cell)| !rules.is_empty() && cell == BLANK).collect(),
            is_settled: vec![false; rules.len()],
            settled: Vec::with_capacity(rules.len()),
            looks: 0,
            most_looks: u64::MAX,
        }
    }

    /// Whether `row` can be made valid within the spans, if that can be told in time.
    /// Unless the answer is yes, the row is left as it was.
    pub fn mend(&mut self, row: &mut [Cell], care: Care) -> Option<bool> {
        if !(0..self.rules.len()).all(|rule| self.may_hold(rule)) {
            return Some(false);
        }
        let (mut near, mut rng) = (row.to_vec(), Pcg64Mcg::seed_from_u64(0));
        for looks in if care == Care::Cheap { CHEAP_ATTEMPTS } else { EXACT_ATTEMPTS } {
            self.most_looks = self.looks + looks;
            if self.search(&near, row) {
                return Some(true);
            }
            if self.looks <= self.most_looks {
                return Some(false);
            }
            for &parameter in &self.open {
                near[parameter] = rng.random_range(self.spans[parameter][0]..=self.spans[parameter][1]);
            }
        }
        None
    }

    /// Looks for valid cells within the spans, close to `near`, and writes them to `row`.
    fn search(&mut self, near: &[Cell], row: &mut [Cell]) -> bool {
        let width = |parameter: usize| self.spans[parameter][1] - self.spans[parameter][0];
        let matters = |&parameter: &usize| {
            width(parameter) > 0 && self.naming[parameter].iter().any(|&rule| !self.is_settled[rule])
        };
        if let Some(widest) = self.open.iter().copied().filter(matters).max_by_key(|&parameter| width(parameter)) {
            return self.halve(widest, near[widest], |ranges| ranges.search(near, row));
        }
        let found = near.iter().zip(&self.spans).map(|(&cell, &[low, high])| cell.clamp(low, high)).collect_vec();
        // Bounds leave a division by zero undecided, so the last word is an evaluation.
        let valid =
            self.rules.iter().zip(&self.is_settled).all(|(rule, &settled)| settled || rule.condition.holds(&found));
        if valid {
            self.open.iter().for_each(|&parameter| row[parameter] = found[parameter]);
        }
        valid
    }

    /// Marks the values of `parameter` from the first to the last that bounds do not rule out.
    pub fn options(&mut self, parameter: usize, allowed: &mut [bool]) {
        allowed.fill(false);
        if let [Some(first), Some(last)] = self.spans[parameter].map(|end| self.nearest(parameter, end)) {
            allowed[usize::from(first)..=usize::from(last)].fill(true);
        }
    }

    fn nearest(&mut self, parameter: usize, end: Cell) -> Option<Cell> {
        let [low, high] = self.spans[parameter];
        let mut found = (low == high).then_some(low);
        if found.is_none() {
            self.halve(parameter, end, |ranges| {
                found = ranges.nearest(parameter, end);
                found.is_some()
            });
        }
        found
    }

    /// Tries `within` on each half of a span that may satisfy the rules, the nearer first, until it succeeds.
    #[inline]
    fn halve(&mut self, parameter: usize, near: Cell, mut within: impl FnMut(&mut Self) -> bool) -> bool {
        let (whole, settled, naming) = (self.spans[parameter], self.settled.len(), &self.naming[parameter]);
        let middle = whole[0].midpoint(whole[1]);
        let (lower, upper) = ([whole[0], middle], [middle + 1, whole[1]]);
        let found = if near > middle { [upper, lower] } else { [lower, upper] }.into_iter().any(|half| {
            self.spans[parameter] = half;
            let found = self.looks <= self.most_looks && naming.iter().all(|&rule| self.may_hold(rule)) && within(self);
            self.settled.drain(settled..).for_each(|rule| self.is_settled[rule] = false);
            found
        });
        self.spans[parameter] = whole;
        found
    }

    #[inline]
    fn may_hold(&mut self, rule: usize) -> bool {
        if self.is_settled[rule] {
            return true;
        }
        self.looks += 1;
        let verdict = self.tests[rule].verdict(&self.spans);
        if verdict == Some(true) {
            self.is_settled[rule] = true;
            self.settled.push(rule);
        }
        verdict != Some(false)
    }
}
