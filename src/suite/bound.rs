//! Proofs that no suite can be smaller.

use rustc_hash::FxHashSet;

use super::Problem;
use super::layout::Layout;
use crate::logic::Logic;
use crate::model::Row;

/// How many cells the search for the fullest parameters may read.
const MOST_READS: usize = 20_000_000;

/// No suite for `problem` has fewer rows than this. `rows` is a complete one.
pub fn lower_bound(problem: &Problem, logic: &Logic, rows: &[Row]) -> usize {
    let mut fullest = Fullest { rows, most: problem.seeds.len().max(1), reads: 0, picked: Vec::new() };
    for layout in Layout::all(&problem.columns, &problem.groups) {
        fullest.most = fullest.most.max(pairwise_bound(&layout, logic));
        fullest.pick(&layout, logic, 0, 1);
    }
    fullest.most
}

/// Kleitman and Spencer (1973), Katona (1973): n rows hold all pairs of at most
/// C(n - 1, ceil(n / 2)) free parameters of two values. Each further strength doubles the rows.
fn pairwise_bound(layout: &Layout, logic: &Logic) -> usize {
    let free = layout
        .parameters
        .iter()
        .zip(&layout.sizes)
        .filter(|&(&parameter, &size)| size > 1 && !logic.constrains(parameter));
    let Some(further) = layout.strength.checked_sub(2) else { return 0 };
    let paired = free.count().saturating_sub(further);
    let choose = |from: usize, picked: usize| (0..picked).fold(1, |ways, taken| ways * (from - taken) / (taken + 1));
    (4..)
        .find(|&rows: &usize| choose(rows - 1, rows.div_ceil(2)) >= paired)
        .filter(|_| paired >= 2)
        .map_or(0, |rows| rows << further)
}

/// A row holds one tuple of any given parameters, so a suite needs a row for each that is possible.
struct Fullest<'a> {
    rows: &'a [Row],
    most: usize,
    reads: usize,
    picked: Vec<usize>,
}

impl Fullest<'_> {
    /// Tries each way to pick the remaining positions from `first` on. Those picked have `product` tuples.
    fn pick(&mut self, layout: &Layout, logic: &Logic, first: usize, product: usize) {
        let wanted = layout.strength - self.picked.len();
        if wanted == 0 {
            let free = self.picked.iter().all(|&position| !logic.constrains(layout.parameters[position]));
            self.most = self.most.max(if free { product } else { self.held(layout) });
            return;
        }
        for position in first..=layout.len() - wanted {
            // Sizes fall, so no later position can do better.
            let ceiling = layout.sizes[position..position + wanted]
                .iter()
                .fold(product, |product, &size| product.saturating_mul(size));
            if ceiling.min(self.rows.len()) <= self.most || self.reads > MOST_READS {
                return;
            }
            self.picked.push(position);
            self.pick(layout, logic, position + 1, product * layout.sizes[position]);
            self.picked.pop();
        }
    }

    fn held(&mut self, layout: &Layout) -> usize {
        self.reads += self.rows.len() * (self.picked.len() + 4);
        let number = |row: &Row| {
            self.picked
                .iter()
                .try_fold(0, |number, &position| Some(number * layout.sizes[position] + layout.cell(row, position)?))
        };
        self.rows.iter().filter_map(number).collect::<FxHashSet<_>>().len()
    }
}
