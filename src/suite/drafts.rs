//! The rows of a suite under construction.
//!
//! Invariant: every row, blanks included, extends to a valid full row. Filling a blank can break
//! this even where no single condition is violated, so each row keeps such a full row as its
//! witness, and a value goes in only if the witness can follow. In return, the final fill cannot
//! fail and no row is ever withdrawn.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::{Column, Tuple};
use crate::logic::{Judge, Logic};
use crate::model::{BLANK, Cell, Row};

pub struct Drafts<'a> {
    pub rows: Vec<Row>,
    pub judge: Judge<'a>,
    witnesses: Vec<Cell>,
    example: &'a [Cell],
    filled: Vec<usize>,
}

impl<'a> Drafts<'a> {
    /// No rows yet. `None` if no row is valid.
    pub fn new(logic: &'a Logic) -> Option<Drafts<'a>> {
        let example = logic.example()?;
        Some(Drafts { rows: Vec::new(), judge: logic.judge(), witnesses: Vec::new(), example, filled: Vec::new() })
    }

    /// Adds a row with these values, and says whether they could go in.
    pub fn add(&mut self, values: &Tuple) -> bool {
        self.rows.push(vec![BLANK; self.example.len()]);
        self.witnesses.extend(self.example);
        self.put(self.rows.len() - 1, values)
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
        let fits = self.judge.force(values, row, &mut self.witnesses[index * row.len()..][..row.len()]);
        if !fits {
            self.filled.iter().for_each(|&parameter| row[parameter] = BLANK);
        }
        fits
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
        for row in self.rows.iter_mut().filter(|row| row.contains(&BLANK)) {
            given.clone_from(row);
            for (cell, column) in row.iter_mut().zip(columns).filter(|(cell, _)| **cell == BLANK) {
                *cell = draw(column, rng);
            }
            assert!(self.judge.repair(&given, row), "a row with a witness can be completed");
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
