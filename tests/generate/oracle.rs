//! Brute force over the texts of values, for models of a few thousand rows.

use std::collections::BTreeSet;

use itertools::Itertools;
use rigplan::model::{self, Cell, Model, Options};
use rigplan::{Error, Source};

pub type Texts = Vec<String>;

#[track_caller]
pub fn read(text: &str) -> Model {
    model::read(&Source::new("m", text), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// All that is wrong with a model, as the terminal shows it.
#[track_caller]
pub fn mistakes(text: &str) -> String {
    match model::read(&Source::new("m", text), &Options::default()) {
        Err(error @ Error::Input(_)) => error.to_string(),
        other => panic!("expected mistakes, but got {other:?}"),
    }
}

pub fn spell(model: &Model, row: &[Cell]) -> Texts {
    let text = |(parameter, &cell): (&model::Parameter, &Cell)| {
        let mark = if parameter.is_negative(cell) { "~" } else { "" };
        parameter.values.get(usize::from(cell)).map_or("*".into(), |value| format!("{mark}{value}"))
    };
    model.parameters.iter().zip(row).map(text).collect()
}

/// Each row, and whether the constraints allow it.
pub fn judged(model: &Model) -> Vec<(Texts, bool)> {
    let rows = model.sizes().into_iter().map(|size| 0..size as Cell).multi_cartesian_product();
    rows.map(|row| (spell(model, &row), model.broken_by(&row).is_none())).collect()
}

pub fn negatives(row: &[String]) -> usize {
    row.iter().filter(|text| text.starts_with('~')).count()
}

pub fn valid(model: &Model) -> Vec<Texts> {
    judged(model).into_iter().filter(|(row, valid)| *valid && negatives(row) < 2).map(|(row, _)| row).collect()
}

/// Asserts that the model allows just the rows that `rule` does, and that these are some but not all.
#[track_caller]
pub fn assert_means(model: &Model, rule: impl Fn(&[&str]) -> bool) {
    let rows = judged(model);
    assert!(rows.iter().map(|row| row.1).unique().count() == 2, "the rule decides nothing");
    for (row, valid) in rows {
        assert_eq!(valid, rule(&row.iter().map(String::as_str).collect_vec()), "{row:?}");
    }
}

/// The tuples of `columns` that `rows` test. A row with a negative value tests only the tuples that hold it.
pub fn tuples_of(rows: &[Texts], columns: &[usize], strength: usize) -> BTreeSet<Vec<(usize, String)>> {
    let mut found = BTreeSet::new();
    for row in rows {
        let cells = columns.iter().map(|&column| (column, row[column].clone())).filter(|(_, text)| text != "*");
        let tuples = cells.combinations(strength);
        found.extend(tuples.filter(|tuple| negatives(row) == 0 || tuple.iter().any(|(_, text)| text.starts_with('~'))));
    }
    found
}

pub fn tuples(rows: &[Texts], strength: usize) -> BTreeSet<Vec<(usize, String)>> {
    tuples_of(rows, &(0..rows.first().map_or(0, Vec::len)).collect_vec(), strength)
}

/// The rows of plain CSV or TSV, without the header.
pub fn rows(suite: &str) -> Vec<Texts> {
    let lines = suite.lines().filter(|line| !line.starts_with('#')).skip(1);
    lines.map(|line| line.split([',', '\t']).map(str::to_owned).collect()).collect()
}

#[track_caller]
pub fn assert_is_suite(model: &Model, rows: &[Texts], strength: usize) {
    let valid = valid(model);
    rows.iter().for_each(|row| assert!(valid.contains(row), "{row:?} is invalid"));
    assert_eq!(tuples(rows, strength), tuples(&valid, strength));
}
