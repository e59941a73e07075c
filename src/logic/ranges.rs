//! Searches wide ranges of numbers by halving them, and drops each half that cannot satisfy a rule.
//!
//! On sums and products, bounds tell at once what a solver would work out bit by bit.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Care;
use super::component::Rule;
use super::spans::{Span, Test};
use crate::model::{BLANK, Cell};

/// One attempt ends after so many looks at a rule. A search that went wrong early seldom recovers.
const LOOKS_PER_ATTEMPT: u64 = 400;
/// After so many attempts, each a little longer, the solver is the faster way.
const MOST_ATTEMPTS: u64 = 40;

/// One search over a component's parameters.
pub struct Ranges<'a> {
    rules: &'a [Rule],
    tests: &'a [Test],
    naming: &'a [Vec<usize>],
    spans: Vec<Span<Cell>>,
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
            looks: 0,
            most_looks: u64::MAX,
        }
    }

    /// Whether `row` can be made valid within the spans, if that can be told in time.
    /// Unless the answer is yes, the row is left as it was.
    pub fn mend(&mut self, row: &mut [Cell], care: Care) -> Option<bool> {
        if self.tests.iter().any(|test| test.verdict(&self.spans) == Some(false)) {
            return Some(false);
        }
        let (mut start, mut rng) = (row.to_vec(), Pcg64Mcg::seed_from_u64(0));
        for attempt in 1..=if care == Care::Cheap { 2 } else { MOST_ATTEMPTS } {
            self.most_looks = self.looks + attempt * LOOKS_PER_ATTEMPT;
            if self.search(&mut start) {
                row.copy_from_slice(&start);
                return Some(true);
            }
            if self.looks <= self.most_looks {
                return Some(false);
            }
            // Start elsewhere: at the low ends, which suits budgets, then at random.
            for (parameter, &[low, high]) in
                self.spans.iter().enumerate().filter(|(parameter, _)| self.is_named(*parameter))
            {
                start[parameter] = if attempt == 1 { low } else { rng.random_range(low..=high) };
            }
        }
        None
    }

    fn search(&mut self, row: &mut [Cell]) -> bool {
        let Some(parameter) = self.next() else {
            // Bounds leave a division by zero undecided, so the last word is an evaluation.
            let found = self
                .spans
                .iter()
                .zip(&*row)
                .enumerate()
                .map(|(at, (span, &cell))| if self.is_named(at) { span[0] } else { cell })
                .collect_vec();
            let valid = self.rules.iter().all(|rule| rule.condition.holds(&found));
            return valid.then(|| row.copy_from_slice(&found)).is_some();
        };
        let (whole, preferred) = (self.spans[parameter], row[parameter]);
        let found = self.halve(parameter, [preferred; 2], preferred, &mut |ranges, _| ranges.search(row))
            || self.halve(parameter, whole, preferred, &mut |ranges, cell| cell != preferred && ranges.search(row));
        self.spans[parameter] = whole;
        found
    }

    /// An open parameter of the rule that has the fewest, since that fails soonest.
    fn next(&self) -> Option<usize> {
        let open = |rule: &'a Rule| {
            rule.parameters.iter().copied().filter(|&parameter| self.spans[parameter][0] < self.spans[parameter][1])
        };
        self.rules.iter().filter_map(|rule| Some((open(rule).count(), open(rule).next()?))).min().map(|fewest| fewest.1)
    }

    /// Marks the values of `parameter` from the first to the last that bounds do not rule out.
    pub fn options(&mut self, parameter: usize, allowed: &mut [bool]) {
        let (whole, mut ends) = (self.spans[parameter], Vec::new());
        for near in whole {
            self.halve(parameter, whole, near, &mut |_, cell| {
                ends.push(usize::from(cell));
                true
            });
        }
        allowed.fill(false);
        if let [first, last] = ends[..] {
            allowed[first..=last].fill(true);
        }
    }

    /// Offers `accept` each value in `span` that may satisfy the rules, nearer halves first, until it takes one.
    fn halve(
        &mut self,
        parameter: usize,
        span: Span<Cell>,
        near: Cell,
        accept: &mut dyn FnMut(&mut Self, Cell) -> bool,
    ) -> bool {
        self.spans[parameter] = span;
        self.looks += self.naming[parameter].len() as u64;
        if self.looks > self.most_looks
            || self.naming[parameter].iter().any(|&rule| self.tests[rule].verdict(&self.spans) == Some(false))
        {
            return false;
        }
        let [low, high] = span;
        if low == high {
            return accept(self, low);
        }
        let middle = low.midpoint(high);
        let mut halves = [[low, middle], [middle + 1, high]];
        halves.rotate_left(usize::from(near > middle));
        halves.into_iter().any(|half| self.halve(parameter, half, near, accept))
    }

    fn is_named(&self, parameter: usize) -> bool {
        self.naming.get(parameter).is_some_and(|rules| !rules.is_empty())
    }
}
