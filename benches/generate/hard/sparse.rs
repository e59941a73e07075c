//! Models in which fewer than one row in a million is valid.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Random, Text, lines};

/// A permutation. Of 18 values, one row in 6 million is one.
pub fn all_different(count: usize) -> Text {
    let mut text = Text::default();
    let slots = text.integers("slot", count, 1..=count);
    distinguish(&mut text, &slots.iter().collect_vec());
    text
}

/// A square with each value once in every row and column.
pub fn latin_square(side: usize) -> Text {
    let mut text = Text::default();
    for line in lines(&text.integers("cell", side * side, 1..=side)) {
        distinguish(&mut text, &line);
    }
    text
}

fn distinguish(text: &mut Text, names: &[&String]) {
    for (at, name) in names.iter().enumerate() {
        names[..at].iter().for_each(|other| text.require(format!("{other} != {name}")));
    }
}

/// Digits in `base`, of which each of the `checks` follows from three of the `reach` digits before it.
/// So one row in `base` to the power of `checks` is valid.
pub fn checksums(random: &mut Random, base: usize, free: usize, checks: usize, reach: usize) -> Text {
    let mut text = Text::default();
    let digits = text.integers("digit", free + checks, 0..=base - 1);
    for check in 1..=checks {
        let at = check * digits.len() / checks - 1;
        let summands = digits[at.saturating_sub(reach)..at].sample(random, 3).join(" + ");
        text.require(format!("({summands} + {}) % {base} = {}", digits[at], random.random_range(0..base)));
    }
    text
}
