//! What a set of rows covers and misses.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::layout::{Layout, ones};
use super::sieve::Sieve;
use super::walk::{Stem, Visitor, Walk};
use super::{Column, Group, Problem, Tuple};
use crate::logic::{Judge, Logic};
use crate::model::{Cell, Row};

/// How many of the group's tuples `rows` hold. Blank cells hold nothing.
pub fn covered(columns: &[Column], group: &Group, rows: &[Row]) -> u64 {
    let layout = Layout::new(columns, group);
    let walk = Walk::new(&layout, rows);
    let count = |part| {
        let mut count = 0;
        walk.take(part, &mut |stem: &Stem| {
            count +=
                stem.words().map(|(index, tails)| u64::from((stem.covered(index) & tails).count_ones())).sum::<u64>();
        });
        count
    };
    walk.parts().map(count).sum()
}

/// The (weighted) tuples that each row adds to those before it.
pub fn gains(problem: &Problem, rows: &[Row]) -> Vec<u64> {
    let gains = Vec::from_iter(rows.iter().map(|_| AtomicU64::new(0)));
    let weighted = problem.weighted();
    for layout in Layout::all(&problem.columns, &problem.groups) {
        let walk = Walk::new(&layout, rows);
        walk.parts().for_each(|part| {
            let mut own = vec![0_u64; rows.len()];
            walk.take(part, &mut |stem: &Stem| {
                for (index, mut uncovered) in stem.words() {
                    for (row, held) in stem.held(index) {
                        own[row] = own[row].saturating_add(layout.worth(weighted, stem.bits, index, held & uncovered));
                        uncovered &= !held;
                        if uncovered == 0 {
                            break;
                        }
                    }
                }
            });
            gains.iter().zip(own).for_each(|(gain, own)| _ = gain.fetch_add(own, Ordering::Relaxed));
        });
    }
    gains.into_iter().map(AtomicU64::into_inner).collect()
}

/// Shows `visit` each tuple of the group that `logic` allows and no row holds, on all cores.
/// Returns the states that `start` made, in an order that does not depend on the threads.
pub fn missing<S: Send>(
    columns: &[Column],
    group: &Group,
    rows: &[Row],
    logic: &Logic,
    start: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, &Tuple) + Sync,
) -> Vec<S> {
    let layout = Layout::new(columns, group);
    let walk = Walk::new(&layout, rows);
    let search = |part| {
        let mut state = start();
        let found = |tuple: &Tuple| visit(&mut state, tuple);
        walk.take(
            part,
            &mut Missing {
                layout: &layout,
                judge: logic.judge(),
                sieve: Sieve::new(&layout),
                bits: Vec::new(),
                tuple: Vec::new(),
                found,
            },
        );
        state
    };
    walk.parts().map(search).collect()
}

struct Missing<'a, F> {
    layout: &'a Layout,
    judge: Judge<'a>,
    sieve: Sieve<'a>,
    bits: Vec<usize>,
    tuple: Vec<(usize, Cell)>,
    found: F,
}

impl<F: FnMut(&Tuple)> Visitor for Missing<'_, F> {
    fn visit(&mut self, stem: &Stem) {
        for (index, tails) in stem.words() {
            let unheld = tails & !stem.covered(index);
            for bit in ones(index, if unheld == 0 { 0 } else { self.sieve.sift(stem.bits, index, unheld) }) {
                self.bits.clear();
                self.bits.extend(stem.bits.iter().chain([&bit]));
                if self.sieve.allows(&mut self.judge, &self.bits) {
                    self.tuple.clear();
                    self.tuple.extend(self.bits.iter().map(|&bit| self.layout.values[bit]));
                    self.tuple.sort_unstable();
                    (self.found)(&self.tuple);
                }
            }
        }
    }

    fn wants_unheld(&mut self, bits: &[usize]) -> bool {
        let Some((&last, stem)) = bits.split_last() else { return true };
        self.sieve.sift(stem, last / 64, 1 << (last % 64)) != 0 && self.sieve.allows(&mut self.judge, bits)
    }
}
