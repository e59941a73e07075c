//! Seeded models whose constraints are hard, as ACTS text. Each has a valid row by construction.

mod arithmetic;
mod clauses;
mod features;
mod sparse;

use std::fmt::Display;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg as Random;

type Recipe = fn(&mut Random) -> Text;

const RECIPES: &[(&str, Recipe)] = &[
    ("features-200", |random| features::tree(random, 200, 30)),
    ("features-400", |random| features::tree(random, 400, 80)),
    ("features-600", |random| features::tree(random, 600, 120)),
    ("features-300-shuffled", |random| features::tree(random, 300, 60).shuffled(random)),
    ("features-600-shuffled", |random| features::tree(random, 600, 120).shuffled(random)),
    ("features-400-tangled", |random| features::tree(random, 400, 400).shuffled(random)),
    // Random 3-SAT is hardest near 4.26 clauses for each variable.
    ("cnf-100-loose", |random| clauses::three_sat(random, 100, 250)),
    ("cnf-200-loose", |random| clauses::three_sat(random, 200, 600)),
    ("cnf-100-threshold", |random| clauses::three_sat(random, 100, 420)),
    ("cnf-150-threshold", |random| clauses::three_sat(random, 150, 620)),
    ("cnf-enums-40", |random| clauses::over_enums(random, 40, 600, 4..=8)),
    ("cnf-enums-100", |random| clauses::over_enums(random, 100, 3000, 5..=15)),
    ("sum-4", |_| arithmetic::shares(4)),
    ("sum-8", |_| arithmetic::shares(8)),
    ("sum-grid", |_| arithmetic::grid(3)),
    ("budgets", |random| arithmetic::budgets(random, 8, 3)),
    ("chain", |_| arithmetic::chain(8)),
    ("products", |_| arithmetic::products()),
    ("division", |_| arithmetic::division()),
    ("all-different-18", |_| sparse::all_different(18)),
    ("latin-square-6", |_| sparse::latin_square(6)),
    ("parity-chain", |random| sparse::checksums(random, 2, 30, 30, 6)),
    ("parity-scattered", |random| sparse::checksums(random, 2, 50, 40, 90).shuffled(random)),
    ("check-digits", |random| sparse::checksums(random, 10, 12, 7, 8)),
];

/// The name and text of each model.
pub fn models(seed: u64) -> impl Iterator<Item = (&'static str, String)> {
    RECIPES.iter().map(move |&(name, recipe)| (name, recipe(&mut Random::seed_from_u64(seed)).finish(name)))
}

/// The lines of a model.
#[derive(Default)]
struct Text {
    parameters: Vec<String>,
    constraints: Vec<String>,
}

impl Text {
    fn declare(&mut self, name: &str, kind: &str, values: impl IntoIterator<Item: Display>) {
        self.parameters.push(format!("{name} ({kind}) : {}", values.into_iter().format(", ")));
    }

    /// Declares `count` integers, and returns their names.
    fn integers(&mut self, stem: &str, count: usize, range: RangeInclusive<usize>) -> Vec<String> {
        let names = (0..count).map(|number| format!("{stem}{number}")).collect_vec();
        names.iter().for_each(|name| self.declare(name, "int", range.clone()));
        names
    }

    /// Declares `count` booleans, each named by `stem` and its position.
    fn booleans(&mut self, stem: &str, count: usize) {
        (0..count).for_each(|number| self.declare(&format!("{stem}{number}"), "boolean", [true, false]));
    }

    fn require(&mut self, constraint: impl Into<String>) {
        self.constraints.push(constraint.into());
    }

    /// The same model, with no hint of its structure in the order of its lines.
    fn shuffled(mut self, random: &mut Random) -> Text {
        self.parameters.shuffle(random);
        self.constraints.shuffle(random);
        self
    }

    fn finish(self, name: &str) -> String {
        let (parameters, constraints) = (self.parameters.join("\n"), self.constraints.join("\n"));
        format!("[System]\nName: {name}\n\n[Parameter]\n{parameters}\n\n[Constraint]\n{constraints}\n")
    }
}

/// The rows, then the columns, of a square whose `cells` are listed row by row.
fn lines(cells: &[String]) -> Vec<Vec<&String>> {
    let side = cells.len().isqrt();
    let rows = cells.chunks(side).map(|row| row.iter().collect());
    rows.chain((0..side).map(|column| cells[column..].iter().step_by(side).collect())).collect()
}
