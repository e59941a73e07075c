//! How much better a combination explains failures than chance does, as a log Bayes factor.
//!
//! Runs that hold a fault fail always, nearly always, or at any rate; other runs fail never, seldom,
//! or at any rate. Each rate is integrated out. A combination pays for the number of others of
//! its size that could have been tried.

use crate::history::odds::{ln_add, ln_beta};

/// "Nearly always" and "seldom" mean all but about one in this many.
const SELDOM: usize = 30;
/// The chances of a rate that is exact, nearly exact, or anything: inside a fault, and outside.
const INSIDE: [f64; 3] = [0.7, 0.2, 0.1];
const OUTSIDE: [f64; 3] = [0.5, 0.35, 0.15];
/// A broken part is taken to be this many times less likely than a faulty value.
const MACHINE_ODDS: f64 = 10.0;

/// Counts of runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub failed: usize,
    pub passed: usize,
}

impl std::ops::Sub for Tally {
    type Output = Tally;

    fn sub(self, part: Tally) -> Tally {
        Tally { failed: self.failed - part.failed, passed: self.passed - part.passed }
    }
}

pub struct Scales {
    ln_factorials: Vec<f64>,
    /// By the size of a combination.
    costs: Vec<f64>,
    ln_inside: [f64; 3],
    ln_outside: [f64; 3],
}

impl Scales {
    pub fn new(runs: usize, values: usize, most: usize) -> Scales {
        let mut ln_factorials = vec![0.0];
        (1..runs + SELDOM + 2).for_each(|n| ln_factorials.push(ln_factorials[n - 1] + (n as f64).ln()));
        let values = values.max(2 * most) as f64;
        let ln_choices = |size: f64| -ln_beta(size + 1.0, values - size + 1.0) - (values + 1.0).ln();
        let costs = (0..=most + 1).map(|size| ln_choices(size as f64) + 1.0 + size.saturating_sub(3) as f64).collect();
        Scales { ln_factorials, costs, ln_inside: INSIDE.map(f64::ln), ln_outside: OUTSIDE.map(f64::ln) }
    }

    pub fn cost(&self, size: usize, has_machine: bool) -> f64 {
        self.costs[size] + if has_machine { MACHINE_ODDS.ln() } else { 0.0 }
    }

    /// The log likelihood of `all` runs when those `held` have a fault. A `steady` fault is one that
    /// does not come and go.
    pub fn fit(&self, held: Tally, all: Tally, steady: bool) -> f64 {
        let [exact, nearly, any] = self.ln_inside;
        let inside = self.mixture(held.failed, held.passed, [exact, nearly, if steady { f64::MIN } else { any }]);
        inside + self.chance(all - held)
    }

    /// The log likelihood of runs that hold no fault.
    pub fn chance(&self, runs: Tally) -> f64 {
        self.mixture(runs.passed, runs.failed, self.ln_outside)
    }

    fn mixture(&self, expected: usize, exceptions: usize, [exact, nearly, any]: [f64; 3]) -> f64 {
        let beta = |a: usize, b: usize| self.ln_factorials[a] + self.ln_factorials[b] - self.ln_factorials[a + b + 1];
        let seldom = beta(expected + SELDOM - 1, exceptions) - beta(SELDOM - 1, 0);
        let inexact = ln_add(nearly + seldom, any + beta(expected, exceptions));
        if exceptions == 0 { ln_add(exact, inexact) } else { inexact }
    }
}
