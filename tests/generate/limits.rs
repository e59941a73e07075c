//! Texts that are too large, too deep, or damaged at random.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::Source;
use rigplan::import::suites;
use rigplan::model::limits::{MOST_BYTES, MOST_NESTING, MOST_PARAMETERS, MOST_VALUES};
use rigplan::model::{self, Options, Parameter, Value};

use crate::common::{Scratch, assert_says};
use crate::oracle::{mistakes, read};

const ACTS: &str = "[Parameter]\nA (boolean): true, false\nB (boolean): true, false\nN (int): 1, 2\n[Constraint]\n";

#[test]
fn the_deepest_constraints_are_solved_and_deeper_ones_refused() {
    let acts = |depth: usize| format!("{ACTS}{}A{}", "B => N = 1 || A && (".repeat(depth / 4), ")".repeat(depth / 4));
    let pict = |depth| {
        format!("A: 1, 2\nB: 1, 2\n{}[A] = 1{};", "[B] = 1 OR [A] = 2 AND NOT (".repeat(depth), ")".repeat(depth))
    };
    let sum = |depth| format!("{ACTS}N{} > 0", " + N".repeat(depth));
    let left = |depth: usize| format!("{ACTS}{}A{}", "(".repeat(depth - 2), " && B || A)".repeat(depth - 2));
    for model in [&acts as &dyn Fn(usize) -> String, &left, &pict, &sum] {
        Scratch::with(&[("m", &model(MOST_NESTING))]).ok("generate m --effort quick --check");
        assert_says(&mistakes(&model(MOST_NESTING * 100)), &["more than 500"]);
    }
    assert_says(&mistakes(&format!("{ACTS}{}A", "!".repeat(100_000))), &["nested"]);
    assert_says(&mistakes(&format!("<System>{}", "<a>".repeat(100_000))), &["nested"]);
}

#[test]
fn long_flat_constraints_are_no_nesting() {
    assert_eq!(read(&format!("{ACTS}A{}", " || B".repeat(50_000))).constraints.len(), 1);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let values = |count| format!("A: {}", (0..count).join(","));
    assert_eq!(read(&values(MOST_VALUES)).sizes(), [MOST_VALUES]);
    assert_says(&mistakes(&values(MOST_VALUES + 1)), &["more than 65,000 values"]);
    assert_says(
        &mistakes(&(0..=MOST_PARAMETERS).map(|at| format!("P{at}: 1")).join("\n")),
        &["more than 20,000 parameters"],
    );
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("m")).unwrap().set_len(MOST_BYTES * 4).unwrap();
    scratch.fails("generate m", 2, &["at most 33,554,432 bytes"]);
}

#[test]
fn a_short_text_cannot_ask_for_all_memory() {
    assert_says(
        &mistakes(&format!("{ACTS}(A || B){}", " = (A && B)".repeat(100))),
        &["the constraints need more than"],
    );
    let doubling = (1..60).map(|at| format!("P{at}: <P{0}>, <P{0}>", at - 1)).join("\n");
    assert_eq!(read(&format!("P0: a | b\n{doubling}")).parameters[59].aliases[&0], ["b"]);
}

fn mutated(rng: &mut Pcg64Mcg, text: &str) -> String {
    let pieces = "( ) [ ] { } \" \\ ; : , | ~ @ < > = ! - * / % . 0 é \u{feff} \n 9223372036854775807 0.00000000000000000001 => && NOT IF";
    let pieces = pieces.split(' ').collect_vec();
    let mut text = text.to_owned();
    for _ in 0..rng.random_range(1..5) {
        let mut span = |longest: usize| {
            let start = text.floor_char_boundary(rng.random_range(0..=text.len()));
            start..text.floor_char_boundary(start + rng.random_range(0..longest))
        };
        let (replaced, copied) = (span(6), text[span(30)].to_owned());
        text.replace_range(replaced, [pieces.choose(rng).unwrap(), copied.as_str(), ""].choose(rng).unwrap());
    }
    text
}

fn cases() -> u64 {
    std::env::var("PROPTEST_CASES").map_or(6_000, |cases| cases.parse().unwrap())
}

#[test]
fn damaged_models_give_mistakes_or_sound_models() {
    let acts = "[System]\nName: x\n[Parameter]\nOs (enum): [a], b; c\nOn (bool): true, false\nN (int): -1, 2\n[Relation]\nR: (Os, N, 2)\n\
        [Constraint]\nC1: Os = \"a\" => !(On || N * 2 % 3 >= -size / 1.5) && (N < 2) = On\nOs != cpu\n[Test Set]\nOs, N\na, *";
    let pict = "A @ 2: x | y (3), ~z\nB: <A>, w\nN: 1.5, 2\n$R: 1, 2\n{ A, B } @ 1\nIF [A] LIKE \"x*\" AND NOT ([N] IN {2} OR [A] < [B]) \
        THEN IsNegative(A) ELSE [size] > [N];\n[cpu] NOT IN {\"a\"};";
    let size = Parameter::new("size", vec![Value::Integer(1), Value::Text("2.5".into()), Value::Text("(none)".into())]);
    let options =
        Options { hardware: vec![size, Parameter::new("cpu", vec![Value::Text("a".into())])], ..Options::default() };
    let mut accepted = 0;
    for seed in 0..cases() {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let text = mutated(rng, [acts, pict, crate::acts::XML][seed as usize % 3]);
        let Ok(model) = model::read(&Source::new("m", text), &options) else { continue };
        // Evaluating a condition indexes by each parameter and value that it names.
        let last = model.sizes().iter().map(|&size| size as model::Cell - 1).collect_vec();
        model.constraints.iter().for_each(|constraint| _ = constraint.condition.holds(&last));
        accepted += 1;
    }
    assert!(accepted > cases() / 50);
}

#[test]
fn damaged_suites_give_mistakes_or_sound_rows() {
    let model = read("A: x | y, ~z\nN: 1.5, 2");
    let suites = [
        "# title\nN,A\n1.5,\"y\"\n*,~z\n",
        "# x\nConfiguration #1:\n1 = A=x\n2 = N=2\nConfiguration #2:\n1 = A=*",
        r#"[{"A": "x", "N": 2}, [{"key": "A", "value": "y"}]]"#,
    ];
    for seed in 0..cases() / 2 {
        let text = mutated(&mut Pcg64Mcg::seed_from_u64(seed), suites[seed as usize % 3]);
        for listed in suites::read(&Source::new("s", text), &model).unwrap_or_default().rows {
            assert!(listed.row.len() == 2 && listed.row.iter().all(|&cell| cell < 2 || cell == model::BLANK));
        }
    }
}
