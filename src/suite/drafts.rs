//! The rows of a suite under construction.
//!
//! Invariant: every row, blanks included, extends to a valid full row. Filling a blank can break
//! this even where no single condition is violated, so each row keeps such a full row as its
//! witness, and a value goes in only if the witness can follow. In return, the final fill cannot
//! fail and no row is ever withdrawn.

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::{Column, Tuple};
use crate::logic::{Care, Judge, Logic};
use crate::model::{BLANK, Cell, Row};

/// Roughly in nanoseconds; see [`Drafts::patience`].
const PATIENCE: u64 = 200_000_000;
const LEAST_PATIENCE: u64 = 10_000;

pub struct Drafts<'a> {
    pub rows: Vec<Row>,
    pub judge: Judge<'a>,
    witnesses: Vec<Cell>,

    filled: Vec<usize>,
    allowed: Vec<bool>,
}

impl<'a> Drafts<'a> {
    /// No rows yet. `None` if no row is valid.
    pub fn new(logic: &'a Logic) -> Option<Drafts<'a>> {
        logic.example()?;
        Some(Drafts {
            rows: Vec::new(),
            judge: logic.judge(),
            witnesses: Vec::new(),
            filled: Vec::new(),
            allowed: Vec::new(),
        })
    }

    /// Adds a row with these values, and says whether they could go in.
    pub fn add(&mut self, values: &Tuple) -> bool {
        let possible = self.judge.allows_tuple(values);
        if possible {
            let row = self.rows.push_mut(vec![BLANK; self.judge.witness().len()]);
            values.iter().for_each(|&(parameter, cell)| row[parameter] = cell);
            self.witnesses.extend(self.judge.witness());
        }
        possible
    }

    /// The judge's work up to which one value or tuple is worth trying further rows for.
    /// A row matters less the more there are.
    pub fn patience(&self) -> u64 {
        self.judge.work() + LEAST_PATIENCE.max(PATIENCE / (self.rows.len() as u64 + 1))
    }

    /// Puts all of `values` into a row, or none. Where it has a value already, it must be the same.
    #[inline]
    pub fn put(&mut self, index: usize, values: &Tuple) -> bool {
        let row = &mut self.rows[index];
        self.filled.clear();
        for &(parameter, cell) in values {
            if std::mem::replace(&mut row[parameter], cell) == BLANK {
                self.filled.push(parameter);
            }
        }
        let fits = self.judge.force(values, row, &mut self.witnesses[index * row.len()..][..row.len()], Care::Cheap);
        if !fits {
            self.filled.iter().for_each(|&parameter| row[parameter] = BLANK);
        }
        fits
    }

    /// Values that the blank cell of `parameter` cannot take. There may be more.
    pub fn refused(&mut self, index: usize, parameter: usize) -> impl Iterator<Item = usize> {
        self.judge.options(&self.rows[index], parameter, &mut self.allowed);
        self.allowed.iter().positions(|&allowed| !allowed)
    }

    /// Whether the value could go into a blank cell, which stays blank.
    pub fn admits(&mut self, index: usize, value: (usize, Cell)) -> bool {
        let fits = self.put(index, &[value]);
        self.rows[index][value.0] = BLANK;
        fits
    }

    /// The rows, with each blank filled at random as far as the conditions allow.
    pub fn finish(mut self, columns: &[Column], rng: &mut Pcg64Mcg) -> Vec<Row> {
        let mut given = Row::new();
        let witnesses = self.witnesses.chunks_exact(columns.len().max(1));
        for (row, witness) in self.rows.iter_mut().zip(witnesses).filter(|(row, _)| row.contains(&BLANK)) {
            given.clone_from(row);
            for (cell, column) in row.iter_mut().zip(columns).filter(|(cell, _)| **cell == BLANK) {
                *cell = draw(column, rng);
            }
            if !self.judge.repair(&given, row, Care::Cheap) {
                row.copy_from_slice(witness);
            }
        }
        self.rows
    }
}

/// A value that counts, if there is one, as often as its weight says.
fn draw(column: &Column, rng: &mut Pcg64Mcg) -> Cell {
    let values = 0..column.counted.max(1) as Cell;
    if column.weights.is_empty() {
        return rng.random_range(values);
    }
    let weights = values.map(|cell| u64::from(column.weight(cell)));
    let mut ticket = rng.random_range(0..weights.clone().sum::<u64>().max(1));
    weights.into_iter().position(|weight| ticket.checked_sub(weight).map(|rest| ticket = rest).is_none()).unwrap_or(0)
        as Cell
}
