//! The example hooks, and the way from their results back to a pipeline.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use crate::common::{Scratch, assert_says, project};
use crate::lab;

/// Makes the runs that `render` chooses on this computer, and says whether all passed.
fn run_by_hand(scratch: &Scratch, render: &str, fault: &str) -> bool {
    let template = project("examples/hooks/by-hand.sh.tera");
    scratch.write("run.sh", scratch.ok(&format!("render {render} --template '{template}'")));
    let folder = Path::new(env!("CARGO_BIN_EXE_rigplan")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let variables = [("PATH", &*path), ("LAB_STATE", "state"), ("HISTORY", "lab.db"), ("FAULT", fault)];
    Command::new("sh").arg("run.sh").envs(variables).current_dir(scratch.root()).output().unwrap().status.success()
}

/// Settings for the example hooks, with `test` as the test hook.
fn settings(test: &str) -> String {
    let script = |hook| project(&format!("examples/hooks/{}.sh", if hook == "test" { test } else { hook }));
    lab::HOOKS.map(|hook| format!("hooks.{hook} = '\"{}\"'\n", script(hook))).concat()
}

/// The names of the tests in a report, in its order.
fn tests_in(scratch: &Scratch, report: &str) -> Vec<String> {
    let text = scratch.read(report);
    let document = roxmltree::Document::parse(&text).unwrap();
    let tests = document.descendants().filter(|node| node.has_tag_name("testcase"));
    tests.map(|test| test.attribute("name").unwrap().to_owned()).collect()
}

#[test]
fn a_second_pipeline_makes_only_the_failed_or_remaining_runs() {
    let scratch = lab::scratch(&lab::plan(2, 4, &settings("test")));
    assert!(!run_by_hand(&scratch, "plan.json --part 1/2", "RIG_SIZE_GB=-2"));
    scratch.ok("record --db lab.db --build old --at 2026-01-01 --plan plan.json results");
    let kept = |flags: &str| {
        let context = scratch.json(&format!("render plan.json --to jenkins --json --db lab.db {flags}"));
        let runs =
            context["machines"].as_array().unwrap().iter().flat_map(|machine| machine["runs"].as_array().unwrap());
        runs.map(|run| format!("{}{}", run["id"].as_str().unwrap(), if run["provision"] == true { "+" } else { "" }))
            .join(" ")
    };
    assert_eq!(kept("--only failed"), "r1-2+");
    assert_eq!(kept("--only remaining"), "r2-1+ r2-2 r2-3+ r2-4");
    let jenkinsfile = scratch.ok("render plan.json --to jenkins --only failed --db lab.db");
    assert!(jenkinsfile.contains("\nr1-2|") && !jenkinsfile.contains("r1-1") && !jenkinsfile.contains("rig-2"));

    std::fs::remove_dir_all(scratch.path("results")).unwrap();
    assert!(run_by_hand(&scratch, "plan.json --only failed --db lab.db", ""));
    scratch.ok("record --db lab.db --build new --at 2026-01-02 --plan plan.json results");
    assert_eq!(kept("--only remaining"), "r1-1+ r1-3+ r1-4 r2-1+ r2-2 r2-3+ r2-4");
    assert_eq!(kept("--only failed --build old"), "r1-2+");
    assert_says(&scratch.run("render plan.json --to gitlab --only failed --db lab.db").stderr, &["no such runs"]);
    scratch.fails("render plan.json --to jenkins --only failed", 2, &["--db"]);
}

#[test]
fn hooks_can_order_and_shard_by_history() {
    let scratch = lab::scratch(&lab::plan(1, 2, &settings("test-ordered")));
    assert!(!run_by_hand(&scratch, "plan.json", "RIG_OS=os1"));
    assert_eq!(tests_in(&scratch, "results/r1-1/tests.xml")[0], "writes");
    scratch.ok("record --db lab.db --plan plan.json results");
    assert!(run_by_hand(&scratch, "plan.json", ""));
    let ordered = tests_in(&scratch, "results/r1-1/tests.xml");
    assert_eq!((&*ordered[0], ordered.len()), ("starts", 4));

    scratch.write("plan.json", lab::plan(1, 2, &settings("test-sharded")).to_json());
    assert!(run_by_hand(&scratch, "plan.json", ""));
    let shards = [1, 2].map(|worker| tests_in(&scratch, &format!("results/r1-2/shard-{worker}.xml")));
    assert!(shards.iter().all(|shard| !shard.is_empty()));
    assert!(shards.concat().iter().sorted().eq(ordered.iter().sorted()));
    assert!(!run_by_hand(&scratch, "plan.json", "RIG_OS=os1"));
}

#[test]
fn a_machine_that_another_has_claimed_is_left_alone() {
    let scratch = lab::scratch(&lab::plan(2, 1, &settings("test")));
    scratch.write("state/rig-1/owner", "a colleague");
    assert!(!run_by_hand(&scratch, "plan.json", ""));
    assert_eq!(scratch.read("state/rig-1/owner"), "a colleague");
    assert!(!scratch.path("results/r1-1/tests.xml").exists() && scratch.path("results/r2-1/tests.xml").exists());
    assert!(!scratch.path("state/rig-2").exists());
}

#[test]
fn a_run_by_hand_passes_only_if_its_hooks_and_its_reports_do() {
    let report = |inside| {
        format!("echo '<testsuite><testcase name=\"t\">{inside}</testcase></testsuite>' > $RIGPLAN_RESULTS/t.xml")
    };
    let cases = [
        (format!("#!/bin/sh\n{}", report("")), "provision = 'true'", true, "2 passed, 0 failed"),
        ("true".into(), "", false, "0 passed, 2 failed"),
        (report("<failure/>"), "", false, "0 passed, 2 failed"),
        (report("") + "; exit 1", "", false, "0 passed, 2 failed"),
        (report(""), "provision = 'test $RIGPLAN_RUN = r1-2'", false, "1 passed, 1 failed"),
        (report(""), "release = 'false'", false, "2 passed, 0 failed"),
    ];
    for (test, other, is_green, runs) in cases {
        let scratch = lab::scratch(&lab::plan(1, 2, &format!("[hooks]\ntest = {}\n{other}", serde_json::json!(test))));
        assert_eq!(run_by_hand(&scratch, "plan.json", ""), is_green, "{test} {other}");
        scratch.ok("record --db lab.db --plan plan.json results");
        assert_says(&scratch.run("status plan.json --db lab.db").stdout, &[runs]);
    }
}
