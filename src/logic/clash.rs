//! Finds the few conditions that rule something out.

use super::Logic;
use crate::model::{Cell, Condition};

/// The positions of a few conditions that together rule out `row`, none of them needless.
/// `None` if the row can be completed.
pub fn clash(sizes: &[usize], conditions: &[Condition], row: &[Cell]) -> Option<Vec<usize>> {
    let rules_out = |kept: &[usize]| {
        let kept: Vec<Condition> = kept.iter().map(|&index| conditions[index].clone()).collect();
        !Logic::new(sizes, &kept).judge().allows(row)
    };
    let mut kept: Vec<usize> = (0..conditions.len()).collect();
    if !rules_out(&kept) {
        return None;
    }
    // By deletion, since varisat's own cores can be wrong. Halving runs go first, as most conditions play no part.
    let mut run = kept.len().next_power_of_two();
    while run > 0 {
        let mut start = 0;
        while start < kept.len() {
            let without = [&kept[..start], &kept[kept.len().min(start + run)..]].concat();
            if rules_out(&without) {
                kept = without;
            } else {
                start += run;
            }
        }
        run /= 2;
    }
    Some(kept)
}
