//! Small models on which other generators stall, go wrong or mislead.

use itertools::Itertools;

use crate::common::{Scratch, project};
use crate::oracle::{self, Texts, assert_is_suite, tuples, tuples_of};

/// The rows of a suite for the case, each of which is valid.
fn suite(case: &str, strength: usize) -> (rigplan::model::Model, Vec<Texts>) {
    let path = project(&format!("tests/generate/cases/{case}"));
    let model = oracle::read(&std::fs::read_to_string(&path).unwrap());
    let rows = oracle::rows(&Scratch::new().ok(&format!("generate '{path}' --strength {strength} --effort quick")));
    for row in &rows {
        let cells =
            model.parameters.iter().zip(row).map(|(parameter, text)| parameter.cell(text).unwrap()).collect_vec();
        assert_eq!(model.broken_by(&cells), None);
    }
    (model, rows)
}

#[test]
fn one_switch_turns_off_many_options() {
    assert_eq!(tuples(&suite("switched-off-options.acts", 2).1, 2).len(), 648);
}

#[test]
fn filler_cells_obey_the_constraints() {
    let (model, rows) = suite("each-value-once.acts", 1);
    assert!(rows.len() >= 40);
    assert_is_suite(&model, &rows, 1);
}

#[test]
fn shares_add_up() {
    let (_, rows) = suite("shares-add-up.acts", 2);
    assert!(rows.iter().all(|row| row[..4].iter().map(|share| share.parse::<u32>().unwrap()).sum::<u32>() == 100));
    assert_eq!(tuples(&rows, 2).len(), 360);
}

#[test]
fn a_group_that_is_tied_to_other_parameters_keeps_its_triples() {
    let (model, rows) = suite("group-loses-rows.acts", 1);
    assert_is_suite(&model, &rows, 1);
    assert_eq!(tuples_of(&rows, &[0, 1, 2], 3).len(), 12);
}

#[test]
fn too_many_tuples_are_refused_with_their_number() {
    let line = format!("generate '{}' --strength 4", project("tests/generate/cases/too-many-tuples.acts"));
    Scratch::new().fails(&line, 2, &["18.8 billion", "268,435,456", "strength", "values"]);
}

#[test]
fn a_first_constraint_may_start_with_not() {
    let (_, rows) = suite("starts-with-not.pict", 2);
    assert_eq!(tuples(&rows, 2).len(), 19);
    assert!(rows.iter().all(|row| row[1] != "webm" || row[0] != "h264" && row[2] != "aac"));
}

#[test]
fn a_parameter_may_follow_the_rule_that_names_it() {
    let (model, rows) = suite("parameter-after-rule.pict", 2);
    oracle::assert_means(&model, |row| row[0] != "16" || row[2] != "passive" || row[1] == "2000");
    assert_is_suite(&model, &rows, 2);
}

#[test]
fn the_small_example_works_alone() {
    let path = project("models/web-shop.acts");
    let rows = oracle::rows(&Scratch::new().ok(&format!("generate '{path}' --strength 3 --effort quick")));
    assert_is_suite(&oracle::read(&std::fs::read_to_string(path).unwrap()), &rows, 3);
}
