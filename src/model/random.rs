//! Small random conditions and rows, for tests that compare with brute force.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::{BLANK, Cell, Comparison, Condition, Operator, Row, Term};

pub fn every_row(sizes: &[usize]) -> impl Iterator<Item = Row> {
    sizes.iter().map(|&size| 0..size as Cell).multi_cartesian_product()
}

/// A row in which about `share` of the cells have a value.
pub fn partial_row(rng: &mut Pcg64Mcg, sizes: &[usize], share: f64) -> Row {
    sizes.iter().map(|&size| if rng.random_bool(share) { rng.random_range(0..size as Cell) } else { BLANK }).collect()
}

pub fn conditions(rng: &mut Pcg64Mcg, sizes: &[usize]) -> Vec<Condition> {
    (0..rng.random_range(0..6))
        .map(|_| Condition::Any(vec![condition(rng, sizes, 2), condition(rng, sizes, 1)]))
        .collect()
}

fn condition(rng: &mut Pcg64Mcg, sizes: &[usize], depth: usize) -> Condition {
    let parts = |rng: &mut Pcg64Mcg| (0..rng.random_range(0..4)).map(|_| condition(rng, sizes, depth - 1)).collect();
    match rng.random_range(0..if depth == 0 { 6 } else { 9 }) {
        0..3 => {
            let parameter = rng.random_range(0..sizes.len());
            Condition::In(parameter, (0..sizes[parameter]).map(|_| rng.random()).collect())
        }
        3..5 => {
            use Comparison::*;
            let comparison = *[Equal, NotEqual, Less, AtMost, Greater, AtLeast].choose(rng).unwrap();
            Condition::Compare(term(rng, sizes, 2), comparison, term(rng, sizes, 1))
        }
        5 => {
            let mut parameters = (0..sizes.len()).collect_vec();
            parameters.shuffle(rng);
            parameters.truncate(3);
            let own = parameters.iter().map(|&parameter| sizes[parameter]).collect_vec();
            Condition::Table(parameters, (0..rng.random_range(0..8)).map(|_| partial_row(rng, &own, 1.0)).collect())
        }
        6 => Condition::Not(Box::new(condition(rng, sizes, depth - 1))),
        7 => Condition::All(parts(rng)),
        _ => Condition::Any(parts(rng)),
    }
}

fn term(rng: &mut Pcg64Mcg, sizes: &[usize], depth: usize) -> Term {
    let number = |rng: &mut Pcg64Mcg| match rng.random_range(0..150) {
        0 => i64::MIN,
        1 => i64::MAX,
        _ => rng.random_range(-4..9),
    };
    match rng.random_range(0..if depth == 0 { 3 } else { 6 }) {
        0 => Term::Number(number(rng)),
        1..3 => {
            let parameter = rng.random_range(0..sizes.len());
            Term::Lookup(parameter, (0..sizes[parameter]).map(|_| number(rng)).collect())
        }
        _ => {
            use Operator::*;
            let operator = *[Add, Subtract, Multiply, Divide, Remainder].choose(rng).unwrap();
            Term::Compute(Box::new(term(rng, sizes, depth - 1)), operator, Box::new(term(rng, sizes, depth - 1)))
        }
    }
}
