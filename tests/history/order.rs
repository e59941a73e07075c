use crate::common::{Scratch, assert_says};
use crate::record;
use crate::simulate::{self, KINDS, Kind, score, simple_rule, without_files};

/// Records one build for each letter: `.` passed, `F` failed, `r` passed on a retry.
fn lab(tests: &[(&str, f64, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for build in 0..tests[0].2.len() {
        let child = |results: &str| [" failure", " flakyFailure", ""]["Fr.".find(&results[build..=build]).unwrap()];
        let cases: Vec<_> =
            tests.iter().map(|(name, seconds, results)| format!("A::{name} {seconds}{}", child(results))).collect();
        record(&scratch, build, &cases, "");
    }
    scratch
}

fn mean(kind: Kind, measure: impl Fn(rigplan::history::History) -> f64) -> f64 {
    (0..4).map(|seed| measure(simulate::history(kind, 120, 80, seed))).sum::<f64>() / 4.0
}

#[test]
fn it_beats_the_simple_rule_on_every_kind_of_history() {
    for kind in KINDS {
        assert!(mean(kind, |history| score(&history) - simple_rule(&history)) > 0.0, "{kind:?}");
    }
}

#[test]
fn changed_files_help_only_where_they_matter_and_cost_nothing() {
    let gain = |kind| mean(kind, |history| score(&history) - score(&without_files(history)));
    assert!(gain(Kind::Files) > 0.03);
    for kind in [Kind::Streaks, Kind::Steady, Kind::Outages] {
        assert!(gain(kind).abs() < 0.003, "{kind:?}");
    }
}

#[test]
fn broken_tests_lead_flaky_ones_and_new_ones_come_early() {
    let scratch = lab(&[
        ("stable", 1.0, "............"),
        ("quick", 0.01, "............"),
        ("flips", 1.0, ".F..F.F..F.F"),
        ("retries", 1.0, "r.rr.r.rr.rF"),
        ("broken", 1.0, "..........FF"),
    ]);
    scratch
        .write("tests", "A::stable\r\nA::quick\r\n\r\nA::flips\r\nA::retries\r\nA::new\r\nA::broken\r\nA::stable\r\n");
    let order = scratch.ok("order --db lab.db --tests tests");
    let place = |name: &str| order.lines().position(|line| line == format!("A::{name}")).unwrap();
    assert_eq!(order.lines().count(), 6);
    for (early, late) in
        [("broken", "flips"), ("broken", "retries"), ("flips", "stable"), ("new", "quick"), ("quick", "stable")]
    {
        assert!(place(early) < place(late), "{early} before {late}:\n{order}");
    }
}

#[test]
fn a_changed_file_brings_its_tests_forward() {
    let scratch = Scratch::new();
    for build in 0..16 {
        let changed = [0, 1, 2, 3, 1, 3, 0, 2][build % 8];
        scratch.write("changed", format!("README.md\nsrc/{changed}.c\n"));
        let cases: Vec<_> =
            (0..8).map(|test| format!("A::t{test} 1{}", if test == changed { " failure" } else { "" })).collect();
        record(&scratch, build, &cases, "--changed changed");
    }
    for file in 0..4 {
        scratch.write("changed", format!("src/{file}.c\nsrc/unknown.c\n"));
        assert_eq!(scratch.ok("order --db lab.db --changed changed --select 1"), format!("A::t{file}\n"));
    }
}

#[test]
fn a_cut_says_what_it_would_have_caught() {
    let quiet = |name| (name, 10.0, ".....");
    let scratch = lab(&[
        quiet("a"),
        quiet("b"),
        quiet("c"),
        ("d", 10.0, "....F"),
        ("long", 200.0, "....."),
        ("broken", 10.0, "FFFFF"),
    ]);
    let output = scratch.run("order --db lab.db --select 1");
    assert_eq!(output.stdout, "A::broken\n");
    assert_says(&output.stderr, &["Kept 1 of 6 tests", "80.0% of past failures (4 of 5, in 4 builds)"]);
    assert_eq!(scratch.ok("order --db lab.db --budget 25s"), "A::broken\nA::d\n");
    assert_eq!(scratch.ok("order --db lab.db --budget 1m").lines().count(), 5);
    let backtest = scratch.json("order --db lab.db --backtest --json");
    // The broken test is found after 5 of 250 seconds; in the last build, `d` after 45.
    assert!((backtest["score"].as_f64().unwrap() - (3.0 * 0.98 + 0.9) / 4.0).abs() < 1e-9);
}

#[test]
fn without_history_the_order_is_kept_and_called_a_guess() {
    let scratch = Scratch::with(&[("tests", "B::b\nA::a\n")]);
    let output = scratch.run("order --db lab.db --tests tests");
    assert_eq!((output.code, output.stdout.as_str()), (0, "B::b\nA::a\n"));
    assert_says(&output.stderr, &["guess"]);
    assert!(!scratch.path("lab.db").exists());
}
