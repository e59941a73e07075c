//! Sifts out impossible tuples a word at a time, by remembering why earlier ones were impossible.

use rustc_hash::FxHashMap;

use super::layout::{Layout, set};
use crate::logic::Judge;
use crate::model::Cell;

pub struct Sieve<'a> {
    layout: &'a Layout,
    /// Bitsets of the values that no valid row has at all, with a given value, and with two given values.
    alone: Vec<u64>,
    with_one: Vec<Vec<u64>>,
    with_two: FxHashMap<[usize; 2], Vec<u64>>,
    tuple: Vec<(usize, Cell)>,
}

impl<'a> Sieve<'a> {
    pub fn new(layout: &'a Layout) -> Sieve<'a> {
        let alone = vec![0; layout.words(layout.len())];
        Sieve {
            layout,
            alone,
            with_one: vec![Vec::new(); layout.values.len()],
            with_two: FxHashMap::default(),
            tuple: Vec::new(),
        }
    }

    /// The tails of `word`, which is at `index`, that are not yet known to be impossible with `stem`.
    #[inline]
    pub fn sift(&self, stem: &[usize], index: usize, mut word: u64) -> u64 {
        let mut apply = |barred: &[u64]| {
            if !barred.is_empty() {
                let spoilt = stem.iter().fold(0, |spoilt, &bit| spoilt | barred[bit / 64] >> (bit % 64) & 1);
                word &= !barred[index] & spoilt.wrapping_sub(1);
            }
            word != 0
        };
        if apply(&self.alone) && stem.iter().all(|&bit| apply(&self.with_one[bit])) && !self.with_two.is_empty() {
            for (at, &one) in stem.iter().enumerate() {
                stem[..at]
                    .iter()
                    .filter_map(|&other| self.with_two.get(&pair(one, other)))
                    .for_each(|barred| _ = apply(barred));
            }
        }
        word
    }

    /// Whether a valid row has the values with these bits. If not, a small reason is remembered.
    pub fn allows(&mut self, judge: &mut Judge, bits: &[usize]) -> bool {
        if self.ask(judge, bits) {
            return true;
        }
        // A reason for a pair could only be a single value, which is seldom worth two more questions.
        if bits.len() > 2 {
            let mut reason = bits.to_vec();
            for at in (0..bits.len()).rev() {
                let left_out = reason.remove(at);
                if reason.is_empty() || self.ask(judge, &reason) {
                    reason.insert(at, left_out);
                }
            }
            self.remember(&reason);
        }
        false
    }

    fn ask(&mut self, judge: &mut Judge, bits: &[usize]) -> bool {
        self.tuple.clear();
        self.tuple.extend(bits.iter().map(|&bit| self.layout.values[bit]));
        judge.allows_tuple(&self.tuple)
    }

    fn remember(&mut self, reason: &[usize]) {
        let words = self.alone.len();
        for (at, &bit) in reason.iter().enumerate() {
            let other = |step: usize| reason[(at + step) % reason.len()];
            let barred = match reason.len() {
                1 => &mut self.alone,
                2 => &mut self.with_one[other(1)],
                3 if self.layout.strength > 3 => self.with_two.entry(pair(other(1), other(2))).or_default(),
                _ => return,
            };
            barred.resize(words, 0);
            set(barred, bit);
        }
    }
}

fn pair(one: usize, other: usize) -> [usize; 2] {
    [one.min(other), one.max(other)]
}
