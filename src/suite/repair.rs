//! Local search that drops a row from a complete suite, then changes cells until it is complete again.
//!
//! Each step takes an uncovered tuple and writes it into the row where that loses least, unless it
//! would lose more than it gains. Then the tuple gains weight instead, which in time drives the search
//! out of a local optimum (the breakout method). Rows are valid at all times.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicI32, Ordering};

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use indexmap::IndexMap;
use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::grid::{Grid, Key, MOST_STRENGTH};
use super::layout::ones;
use super::walk::{Stem, Walk};
use crate::logic::{Care, Judge};
use crate::model::{BLANK, Cell, Row};

/// A changed cell stays for at least so many steps.
const TENURE: u64 = 20;
/// How many rows a step tries when constraints get in the way.
const TRIES: usize = 12;
/// The weight that every tuple starts with.
const UNIT: i32 = 4;
/// Once so much weight has been added, it is all forgotten.
const MOST_WEIGHT: u64 = 1_000_000;
/// Added to the loss of a cell that may not change now. Losses stay far below it.
const BARRED: i32 = 1 << 27;

#[derive(Clone)]
pub struct Repair<'a> {
    pub rng: Pcg64Mcg,
    /// The smallest complete suite so far.
    pub best: Vec<Row>,
    /// The rows that may differ from it.
    touched: Vec<bool>,
    seeds: &'a [Row],
    grid: Grid,
    /// By parameter and row, the weight of the tuples that only this cell's row holds through it.
    losses: Vec<Vec<i32>>,
    uncovered: IndexMap<Key, i32, FxBuildHasher>,
    /// The weights of covered tuples, where they have grown.
    weights: FxHashMap<Key, i32>,
    /// The weight added since they were last forgotten.
    added: u64,
    /// Cells that changed lately and are barred, each with the step that frees it.
    barred: VecDeque<(u64, usize, usize)>,
    steps: u64,
    work: u64,
    costs: Vec<i32>,
    tuple: Vec<(usize, Cell)>,
    fixed: Row,
    trial: Row,
    chosen: Row,
}

impl<'a> Repair<'a> {
    /// `grid` holds a complete suite that starts with `seeds`.
    pub fn new(grid: Grid, seeds: &'a [Row], rng: Pcg64Mcg) -> Repair<'a> {
        let mut repair = Repair {
            rng,
            best: grid.rows.clone(),
            touched: vec![false; grid.rows.len()],
            seeds,
            grid,
            losses: Vec::new(),
            uncovered: IndexMap::default(),
            weights: FxHashMap::default(),
            added: 0,
            barred: VecDeque::new(),
            steps: 0,
            work: 0,
            costs: Vec::new(),
            tuple: Vec::new(),
            fixed: Row::new(),
            trial: Row::new(),
            chosen: Row::new(),
        };
        repair.forget();
        repair
    }

    /// How far it is from the next complete suite.
    pub fn uncovered(&self) -> usize {
        self.uncovered.len()
    }

    /// Searches for about `work` nanoseconds, or until the suite has only `fewest` rows.
    pub fn run(&mut self, judge: &mut Judge, work: u64, fewest: usize) {
        let spent = |repair: &Repair, judge: &Judge| repair.work + repair.grid.work() + judge.work();
        let end = spent(self, judge) + work;
        while self.best.len() > fewest && spent(self, judge) < end {
            if self.uncovered.is_empty() {
                self.drop_row();
            } else {
                self.step(judge);
            }
            if self.uncovered.is_empty() {
                self.keep();
            }
        }
    }

    /// Sets every weight back to one, and counts the losses anew.
    fn forget(&mut self) {
        let rows = &self.grid.rows;
        let losses =
            self.grid.columns.iter().map(|_| rows.iter().map(|_| AtomicI32::new(0)).collect_vec()).collect_vec();

        for layout in self.grid.layouts() {
            let walk = Walk::new(layout, rows);
            walk.parts().for_each(|part| {
                walk.take(part, &mut |stem: &Stem| {
                    for (index, tails) in stem.words() {
                        let (once, twice) = stem
                            .held(index)
                            .fold((0, 0), |(once, twice), (_, held)| (once | held, twice | once & held));
                        let lone = tails & once & !twice;
                        for (row, held) in stem.held(index).take_while(|_| lone != 0) {
                            for bit in ones(index, held & lone) {
                                for (parameter, _) in stem.bits.iter().chain([&bit]).map(|&bit| layout.values[bit]) {
                                    losses[parameter][row].fetch_add(UNIT, Ordering::Relaxed);
                                }
                            }
                        }
                    }
                })
            });
        }
        self.losses =
            losses.into_iter().map(|column| column.into_iter().map(AtomicI32::into_inner).collect()).collect();
        for (row, seed) in self.seeds.iter().enumerate() {
            seed.iter().positions(|&cell| cell != BLANK).for_each(|parameter| self.losses[parameter][row] += BARRED);
        }
        self.barred.clear();
        self.weights.clear();
        self.uncovered.values_mut().for_each(|weight| *weight = UNIT);
        self.added = 0;
    }

    fn keep(&mut self) {
        self.best.truncate(self.grid.rows.len());
        for ((best, row), touched) in self.best.iter_mut().zip(&self.grid.rows).zip(&mut self.touched) {
            if std::mem::take(touched) {
                best.clone_from(row);
            }
        }
    }

    /// Drops the row that loses least.
    fn drop_row(&mut self) {
        self.free_until(u64::MAX);
        let mut totals = vec![0; self.grid.rows.len()];
        for losses in &self.losses {
            totals.iter_mut().zip(losses).for_each(|(total, &loss)| *total += i64::from(loss));
        }
        self.work += (totals.len() * (self.losses.len() + 4) / 3) as u64;
        let row = self.seeds.len() + totals[self.seeds.len()..].iter().position_min().expect("a row follows the seeds");
        (0..self.losses.len()).for_each(|parameter| self.blank(row, parameter));
        self.grid.swap_remove(row);
        self.losses.iter_mut().for_each(|losses| _ = losses.swap_remove(row));
        self.touched[row] = true;
    }

    fn free_until(&mut self, step: u64) {
        while let Some((_, parameter, row)) = self.barred.pop_front_if(|barred| barred.0 <= step) {
            self.losses[parameter][row] -= BARRED;
        }
    }

    fn step(&mut self, judge: &mut Judge) {
        self.steps += 1;
        self.free_until(self.steps);
        let index = self.rng.random_range(0..self.uncovered.len() as u32) as usize;
        match dispatch!(Level::new(), simd => self.choose(simd, judge, index)) {
            Ok(row) => self.write(row),
            Err(least) => {
                // Halfway to a move, which saves the steps that would only count up to it.
                let more = 1 + if least < BARRED / 2 { least.max(0) / 2 } else { 0 };
                self.uncovered[index] += more;
                self.added += more as u64;
            }
        }
        if self.added > MOST_WEIGHT {
            self.forget();
        }
    }

    /// The row that best takes the uncovered tuple at `index`, which is left in `chosen` as it would be.
    /// If each would lose by it, the least that one would lose, constraints aside.
    #[simd]
    fn choose<S: Simd>(&mut self, _: S, judge: &mut Judge, index: usize) -> Result<usize, i32> {
        self.tuple.clear();
        self.tuple.extend(self.uncovered.get_index(index).into_iter().flat_map(|(key, _)| key.values()));
        self.price(index);
        let mut least = self.costs.iter().copied().fold(i32::MAX, i32::min);
        let (mut best, mut limit) = (Err(least), 1);
        for _ in 0..TRIES {
            if least >= limit {
                break;
            }
            let start = self.rng.random_range(0..self.costs.len() as u32) as usize;
            let row = find(&self.costs[start..], least)
                .map(|row| start + row)
                .or_else(|| find(&self.costs, least))
                .expect("it is there");
            self.work += (60 + self.costs.len() / 8 + self.losses.len()) as u64;
            if let Some(cost) =
                self.try_row(judge, row).map(|extra| least.saturating_add(extra)).filter(|&cost| cost < limit)
            {
                (best, limit) = (Ok(row), cost);
                std::mem::swap(&mut self.trial, &mut self.chosen);
            }
            if limit > least {
                self.costs[row] = i32::MAX;
                least = self.costs.iter().copied().fold(i32::MAX, i32::min);
            }
        }
        best
    }

    /// Sets each row's cost of taking the tuple: what its changed cells lose, less what they gain.
    #[inline(always)]
    fn price(&mut self, index: usize) {
        self.costs.clear();
        self.costs.resize(self.grid.rows.len(), -self.uncovered[index]);
        for &(parameter, wanted) in &self.tuple {
            let cells = self.grid.columns[parameter].iter().zip(&self.losses[parameter]);
            self.costs
                .iter_mut()
                .zip(cells)
                .for_each(|(cost, (&cell, &loss))| *cost += if cell == wanted { 0 } else { loss });
        }
        self.work += (60 + self.costs.len() * self.tuple.len() / 12 + 6 * self.uncovered.len()) as u64;
        self.fixed.clear();
        self.fixed.resize(self.losses.len(), BLANK);
        self.tuple.iter().for_each(|&(parameter, cell)| self.fixed[parameter] = cell);
        for (key, &weight) in &self.uncovered {
            let (mut shared, mut clashes, mut rest, mut needed) = (0, false, [&[][..]; MOST_STRENGTH], 0);
            for (parameter, cell) in key.values() {
                shared += usize::from(self.fixed[parameter] == cell);
                clashes |= ![BLANK, cell].contains(&self.fixed[parameter]);
            }
            if shared == 0 || clashes {
                continue;
            }
            for value in key.values().filter(|value| self.fixed[value.0] == BLANK) {
                rest[needed] = &self.grid[value];
                needed += 1;
            }
            for word in 0..rest[0].len() {
                let rows = rest[..needed].iter().fold(u64::MAX, |rows, holders| rows & holders[word]);
                self.work += 2 + u64::from(rows.count_ones());
                ones(word, rows).for_each(|row| self.costs[row] -= weight);
            }
        }
    }

    /// Writes the tuple into a copy of `row`, and mends that. Gives the loss of the further cells that had to change.
    fn try_row(&mut self, judge: &mut Judge, row: usize) -> Option<i32> {
        let (before, seed) = (&self.grid.rows[row], self.seeds.get(row));
        self.trial.clone_from(before);
        self.fixed.fill(BLANK);
        seed.inspect(|seed| self.fixed.clone_from(seed));
        self.tuple.iter().for_each(|&(parameter, cell)| self.fixed[parameter] = cell);
        judge.force(&self.tuple, &self.fixed, &mut self.trial, Care::Cheap).then(|| {
            let mut loss = 0_i32;
            for (((new, old), &fixed), losses) in self.trial.iter().zip(before).zip(&self.fixed).zip(&self.losses) {
                if new != old && fixed == BLANK {
                    loss = loss.saturating_add(losses[row]);
                }
            }
            loss
        })
    }

    /// Makes `row` what `chosen` is. All old cells go before any new one comes, since a mixture may be invalid.
    fn write(&mut self, row: usize) {
        let changed = self.chosen.iter().zip(&self.grid.rows[row]).positions(|(new, old)| new != old).collect_vec();
        changed.iter().for_each(|&parameter| self.blank(row, parameter));
        let until = self.steps + 1 + TENURE + u64::from(self.rng.random_range(0..2_u32));
        for parameter in changed {
            self.fill(row, parameter, self.chosen[parameter]);
            self.losses[parameter][row] += BARRED;
            self.barred.push_back((until, parameter, row));
        }
        self.touched[row] = true;
    }

    fn blank(&mut self, row: usize, parameter: usize) {
        for &(key, other) in self.grid.rare(row, parameter) {
            let weight = self.weights.get(&key).copied().unwrap_or(UNIT);
            if other.is_none() {
                self.uncovered.insert(key, weight);
            }
            let (holder, change) = other.map_or((row, -weight), |other| (other as usize, weight));
            key.values().for_each(|(parameter, _)| self.losses[parameter][holder] += change);
        }
        self.grid.set(row, parameter, BLANK);
    }

    fn fill(&mut self, row: usize, parameter: usize, cell: Cell) {
        self.grid.set(row, parameter, cell);
        for &(key, other) in self.grid.rare(row, parameter) {
            if other.is_none()
                && let Some(weight) = self.uncovered.swap_remove(&key)
                && weight != UNIT
            {
                self.weights.insert(key, weight);
            }
            let weight = self.weights.get(&key).copied().unwrap_or(UNIT);
            let (holder, change) = other.map_or((row, weight), |other| (other as usize, -weight));
            key.values().for_each(|(parameter, _)| self.losses[parameter][holder] += change);
        }
    }
}

/// The first position of `cost`, looked for a vector at a time.
#[inline(always)]
fn find(costs: &[i32], cost: i32) -> Option<usize> {
    let chunk = costs.chunks(64).position(|chunk| chunk.iter().fold(false, |found, &other| found | (other == cost)))?;
    costs[64 * chunk..].iter().position(|&other| other == cost).map(|at| 64 * chunk + at)
}
