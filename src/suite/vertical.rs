//! Vertical growth: places the tuples that horizontal growth left uncovered, in blanks or new rows.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use super::drafts::Drafts;
use super::layout::{Layout, clear, ones, set};
use super::sieve::Sieve;
use super::table::Table;
use crate::model::{BLANK, Cell};

#[simd]
pub fn grow<S: Simd>(
    _: S,
    drafts: &mut Drafts,
    layout: &Layout,
    position: usize,
    tables: &[&Table],
    sieve: &mut Sieve,
) {
    let mut pool = None;
    let (mut stem, mut bits, mut tuple) = (Vec::new(), Vec::new(), Vec::new());
    for (table, (address, word)) in tables.iter().flat_map(|table| table.leftovers().map(move |word| (table, word))) {
        let index = table.stem(address, &mut stem);
        let mut narrowed = false;
        // Impossible tuples stay in the table until here, as no valid row could have scored them.
        for tail in table.tails(index, if layout.strength > 1 { sieve.sift(&stem, index, word) } else { word }) {
            bits.clear();
            tail.iter().chain(&stem).for_each(|&bit| bits.push(bit));
            if pool.is_none() && !sieve.allows(&mut drafts.judge, &bits) {
                continue;
            }
            let pool = pool.get_or_insert_with(|| Pool::new(drafts, layout, position));
            if !std::mem::replace(&mut narrowed, true) {
                pool.narrow(&stem);
            }
            if !pool.holds(&bits) && sieve.allows(&mut drafts.judge, &bits) {
                tuple.clear();
                tuple.extend(bits.iter().map(|&bit| layout.values[bit]));
                pool.place(drafts, &bits, &tuple);
            }
        }
    }
}

/// The rows that have a blank. Each has a slot, which is its bit in the sets below.
struct Pool<'a> {
    layout: &'a Layout,
    /// Positions up to this one are in play.
    last: usize,
    rows: Vec<usize>,
    /// For each value, the slots that have it or may take it.
    open: Vec<Vec<u64>>,
    /// For each position, the slots that are blank there.
    blank: Vec<Vec<u64>>,
    position_of: Vec<usize>,
    /// The words of slots that may take the current stem, and those that may take the current tuple.
    narrowed: Vec<(usize, u64)>,
    candidates: Vec<(usize, [u64; 3])>,
    scratch: Vec<u64>,
}

impl<'a> Pool<'a> {
    fn new(drafts: &Drafts, layout: &'a Layout, last: usize) -> Pool<'a> {
        let mut pool = Pool {
            layout,
            last,
            rows: Vec::new(),
            open: vec![Vec::new(); layout.offsets[last + 1]],
            blank: vec![Vec::new(); last + 1],
            position_of: (0..=last)
                .flat_map(|position| std::iter::repeat_n(position, layout.sizes[position]))
                .collect(),
            narrowed: Vec::new(),
            candidates: Vec::new(),
            scratch: Vec::new(),
        };
        for (index, row) in drafts.rows.iter().enumerate() {
            pool.admit(index, row);
        }
        pool
    }

    /// Gives a row a slot, if it has a blank.
    fn admit(&mut self, index: usize, row: &[Cell]) {
        let parameters = &self.layout.parameters[..=self.last];
        if parameters.iter().all(|&parameter| row[parameter] != BLANK) {
            return;
        }
        let slot = self.rows.len();
        self.rows.push(index);
        if slot.is_multiple_of(64) {
            self.open.iter_mut().chain(&mut self.blank).for_each(|slots| slots.push(0));
        }
        for (position, &parameter) in parameters.iter().enumerate() {
            let values = &mut self.open[self.layout.offsets[position]..self.layout.offsets[position + 1]];
            if row[parameter] == BLANK {
                set(&mut self.blank[position], slot);
                values.iter_mut().for_each(|slots| set(slots, slot));
            } else if let Some(slots) = values.get_mut(usize::from(row[parameter])) {
                set(slots, slot);
            }
        }
        match self.narrowed.last_mut() {
            Some((word, slots)) if *word == slot / 64 => *slots |= 1 << (slot % 64),
            _ => self.narrowed.push((slot / 64, 1 << (slot % 64))),
        }
    }

    /// Finds the slots that may take `stem`, once for all of its tails.
    #[inline(always)]
    fn narrow(&mut self, stem: &[usize]) {
        self.scratch.clone_from(&self.open[stem[0]]);
        for &bit in &stem[1..] {
            self.scratch.iter_mut().zip(&self.open[bit]).for_each(|(slots, open)| *slots &= open);
        }
        self.narrowed.clear();
        self.narrowed.extend(self.scratch.iter().copied().enumerate().filter(|word| word.1 != 0));
    }

    /// Whether a row has got a tuple by now. If not, notes those that may take it.
    #[inline(always)]
    fn holds(&mut self, bits: &[usize]) -> bool {
        self.candidates.clear();
        for &(word, slots) in &self.narrowed {
            if slots & self.open[bits[0]][word] == 0 {
                continue;
            }
            // The slots that need at most zero, one, two and any number of blanks.
            let mut needing = [bits.iter().fold(slots, |slots, &bit| slots & self.open[bit][word]); 4];
            for &bit in bits {
                let given = !self.blank[self.position_of[bit]][word];
                needing =
                    [needing[0] & given, needing[1] & given | needing[0], needing[2] & given | needing[1], needing[3]];
            }
            if needing[0] != 0 {
                return true;
            }
            self.candidates.push((word, [needing[1], needing[2] & !needing[1], needing[3] & !needing[2]]));
        }
        false
    }

    /// Puts that tuple, given both as bits and as values, where it uses up the fewest blanks.
    #[inline(always)]
    fn place(&mut self, drafts: &mut Drafts, bits: &[usize], tuple: &[(usize, Cell)]) {
        let candidates = std::mem::take(&mut self.candidates);
        let slots = (0..3).flat_map(|rank| candidates.iter().flat_map(move |(word, slots)| ones(*word, slots[rank])));
        let (patience, mut placed) = (drafts.patience(), false);
        for slot in slots {
            placed = self.offer(drafts, slot, bits, tuple);
            if placed || drafts.judge.work() > patience {
                break;
            }
        }
        self.candidates = candidates;
        if !placed {
            assert!(drafts.add(tuple), "the tuple is possible");
            self.admit(drafts.rows.len() - 1, &drafts.rows[drafts.rows.len() - 1]);
        }
    }

    fn offer(&mut self, drafts: &mut Drafts, slot: usize, bits: &[usize], tuple: &[(usize, Cell)]) -> bool {
        let index = self.rows[slot];
        if drafts.put(index, tuple) {
            for &bit in bits {
                let position = self.position_of[bit];
                if self.blank[position][slot / 64] >> (slot % 64) & 1 == 1 {
                    clear(&mut self.blank[position], slot);
                    let others = (self.layout.offsets[position]..self.layout.offsets[position + 1])
                        .filter(|&other| other != bit);
                    others.for_each(|other| clear(&mut self.open[other], slot));
                }
            }
            return true;
        }
        // A value that a row refuses by itself is refused for good, since rows only fill up.
        let wanted = tuple.iter().filter(|value| drafts.rows[index][value.0] == BLANK).count();
        for (&bit, &value) in bits.iter().zip(tuple) {
            if drafts.rows[index][value.0] == BLANK && (wanted == 1 || !drafts.admits(index, value)) {
                clear(&mut self.open[bit], slot);
                let position = self.position_of[bit];
                let values = &mut self.open[self.layout.offsets[position]..self.layout.offsets[position + 1]];
                if values.len() > 2 {
                    drafts
                        .refused(index, value.0)
                        .for_each(|cell| _ = values.get_mut(cell).map(|slots| clear(slots, slot)));
                }
            }
        }
        false
    }
}
