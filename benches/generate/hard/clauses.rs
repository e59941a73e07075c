//! Long lists of random clauses, all of which one planted row satisfies.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::index;

use super::{Random, Text};

/// Clauses of three booleans each.
pub fn three_sat(random: &mut Random, parameters: usize, clauses: usize) -> Text {
    let mut text = Text::default();
    text.booleans("x", parameters);
    let planted: Vec<bool> = (0..parameters).map(|_| random.random()).collect();
    plant(&mut text, random, clauses, 3..=3, |random, at| {
        let value: bool = random.random();
        (format!("x{at} = {value}"), planted[at] == value)
    });
    text
}

/// Clauses of the given `lengths` over enums of two to eight values.
pub fn over_enums(random: &mut Random, parameters: usize, clauses: usize, lengths: RangeInclusive<usize>) -> Text {
    let mut text = Text::default();
    let sizes: Vec<usize> = (0..parameters).map(|_| random.random_range(2..=8)).collect();
    for (at, &size) in sizes.iter().enumerate() {
        text.declare(&format!("e{at}"), "enum", (0..size).map(|value| format!("v{value}")));
    }
    let planted = sizes.iter().map(|&size| random.random_range(0..size)).collect_vec();
    plant(&mut text, random, clauses, lengths, |random, at| {
        let (value, equal) = (random.random_range(0..sizes[at]), random.random_bool(0.5));
        (format!("e{at} {} \"v{value}\"", if equal { "=" } else { "!=" }), (planted[at] == value) == equal)
    });
    text
}

/// Adds `clauses` clauses. `literal` draws one for a parameter, and says whether the planted row satisfies it.
fn plant(
    text: &mut Text,
    random: &mut Random,
    clauses: usize,
    lengths: RangeInclusive<usize>,
    literal: impl Fn(&mut Random, usize) -> (String, bool),
) {
    while text.constraints.len() < clauses {
        let length = random.random_range(lengths.clone());
        let parameters = index::sample(random, text.parameters.len(), length);
        let (literals, satisfied): (Vec<_>, Vec<_>) = parameters.iter().map(|at| literal(random, at)).unzip();
        if satisfied.contains(&true) {
            text.require(literals.join(" || "));
        }
    }
}
