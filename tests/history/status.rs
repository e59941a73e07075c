use rigplan::model::Value;
use rigplan::plan::Plan;
use rigplan::store::results::experience;
use serde_json::json;

use crate::common::{Scratch, assert_says};
use crate::suspects::{pairs, plan};
use crate::{junit, write_at};

const RECORD: &str = "record --db lab.db --plan plan.json";

fn lab(plan: &Plan) -> Scratch {
    Scratch::with(&[("plan.json", &serde_json::to_string(plan).unwrap())])
}

fn states(scratch: &Scratch, flags: &str) -> String {
    let status = scratch.json(&format!("status plan.json --db lab.db --json {flags}"));
    status["runs"].as_array().unwrap().iter().map(|run| &run["state"].as_str().unwrap()[..1]).collect()
}

#[test]
fn only_a_run_in_which_a_test_passed_counts_as_passed() {
    let plan = plan(1, 7);
    let scratch = lab(&plan);
    assert_eq!(states(&scratch, ""), "rrrrrrr");
    scratch.write("results/r0-0/deep/a.xml", junit(&["A::a 1", "A::b 1 flakyFailure", "A::c 0 skipped"]));
    scratch.write("results/r0-1/a.xml", junit(&["A::a 1"]));
    scratch.write("results/r0-1/b.xml", junit(&["A::a 1 error"]));
    scratch.write("results/r0-2/a.xml", junit(&["A::a 0 skipped"]));
    scratch.write("results/r0-3/a.xml", "<testsuite tests='5'/>");
    scratch.write("results/r0-4/a.xml", junit(&["rigplan::provision 1 failure"]));
    scratch.write("results/r0-5/log.txt", "all fine");
    scratch.ok(&format!("{RECORD} results"));
    assert_eq!(states(&scratch, ""), "pfrrfrr");
    let (achieved, passed) = (pairs(&plan, |id| id <= "r0-1"), pairs(&plan, |id| id == "r0-0"));
    let coverage = json!({"achieved": achieved, "passed": passed, "planned": plan.coverage.covered});
    assert_eq!(scratch.json("status plan.json --db lab.db --json")["coverage"], coverage);
    assert_says(&scratch.ok("status plan.json --db lab.db"), &["1 passed, 2 failed, 4 not yet run"]);
}

#[test]
fn a_pass_counts_for_its_own_build_only() {
    let scratch = lab(&plan(1, 2));
    scratch.write("new/r0-1/a.xml", junit(&["A::a 1 failure"]));
    scratch.write("old/r0-0/a.xml", junit(&["A::a 1"]));
    scratch.ok(&format!("{RECORD} --build new --at 2027-02-01 new"));
    scratch.ok(&format!("{RECORD} --build old --at 2027-01-01 old"));
    assert_eq!([states(&scratch, ""), states(&scratch, "--build old")], ["rf", "pr"]);
    scratch.fails("status plan.json --db lab.db --build olde", 2, &["no build `olde`", "did you mean `old`"]);
}

#[test]
fn a_failure_stands_until_that_test_passes() {
    let scratch = lab(&plan(1, 4));
    let attempts = [
        ["A::a 1 failure", "A::a 1 failure", "rigplan::test 1 failure", "A::a 1"],
        ["A::a 2", "A::b 2", "A::a 2", "A::a 2 failure"],
    ];
    for (number, cases) in attempts.iter().enumerate() {
        cases
            .iter()
            .enumerate()
            .for_each(|(run, case)| scratch.write(&format!("{number}/r0-{run}/a.xml"), junit(&[case])));
    }
    for (folder, expected) in [(0, "fffp"), (1, "pfpf"), (0, "pfpf")] {
        scratch.ok(&format!("{RECORD} --build b {folder}"));
        assert_eq!(states(&scratch, ""), expected);
    }
}

#[test]
fn a_hook_failure_stands_until_tests_run_without_it() {
    let scratch = lab(&plan(1, 1));
    scratch.write("results/r0-0/hook.xml", junit(&["rigplan::test 0 failure"]));
    scratch.ok(&format!("{RECORD} --build b results"));
    scratch.write("results/r0-0/a.xml", junit(&["A::a 1"]));
    scratch.write("idle/r0-0/a.xml", junit(&["A::a 0 skipped"]));
    for folder in ["results", "idle"] {
        scratch.ok(&format!("{RECORD} --build b {folder}"));
        assert_eq!(states(&scratch, ""), "f");
    }
}

#[test]
fn a_run_that_is_made_again_counts_even_if_it_writes_the_same_bytes() {
    for (flags, failure) in
        [("--build b", "A::a 1 failure"), ("--build b", "rigplan::test 0 error"), ("", "A::a 1 error")]
    {
        let scratch = lab(&plan(1, 1));
        for (round, (case, state)) in (1..).zip([(failure, "f"), ("A::a 1", "p")].repeat(3)) {
            write_at(&scratch, "results/r0-0/a.xml", 10 * round, &[case]);
            scratch.ok(&format!("{RECORD} {flags} results"));
            assert_eq!(states(&scratch, ""), state, "{flags} {failure} in round {round}");
            // Downloading it again is not running it again.
            write_at(&scratch, "results/r0-0/a.xml", 10 * round + 1, &[case]);
            let before = std::fs::read(scratch.path("lab.db")).unwrap();
            assert_says(&scratch.ok(&format!("{RECORD} {flags} results")), &["nothing changed"]);
            assert!(before == std::fs::read(scratch.path("lab.db")).unwrap());
        }
    }
}

#[test]
fn a_copy_of_a_pass_clears_no_later_failure() {
    let scratch = lab(&plan(1, 1));
    write_at(&scratch, "old/r0-0/a.xml", 1, &["A::a 1"]);
    write_at(&scratch, "copy/r0-0/a.xml", 2, &["A::a 1"]);
    write_at(&scratch, "new/r0-0/a.xml", 3, &["A::a 1 failure"]);
    for folder in ["old", "new", "copy"] {
        scratch.ok(&format!("{RECORD} --build b {folder}"));
    }
    assert_eq!(states(&scratch, ""), "f");
}

#[test]
fn recording_a_run_bit_by_bit_hides_no_failure() {
    let scratch = lab(&plan(1, 1));
    for (file, case) in [("a", "A::a 1 failure"), ("b", "A::a 1")] {
        scratch.write(&format!("results/r0-0/{file}.xml"), junit(&[case]));
        scratch.ok(&format!("{RECORD} --build b results"));
        assert_eq!(states(&scratch, ""), "f");
    }
}

#[test]
fn a_hook_did_not_pass_where_an_earlier_one_failed() {
    let scratch = lab(&plan(1, 3));
    for (run, case) in ["rigplan::provision 0 error", "rigplan::install 0 error", "A::a 1"].iter().enumerate() {
        scratch.write(&format!("results/r0-{run}/a.xml"), junit(&[case]));
    }
    scratch.ok(&format!("{RECORD} results"));
    let failures = &scratch.json("status plan.json --db lab.db --json")["failures"];
    assert_eq!(json!([failures[0]["passed"], failures[1]["passed"]]), json!([1, 1]));
}

#[test]
fn a_cut_off_report_holds_back_its_run_only() {
    let scratch = lab(&plan(1, 2));
    scratch.write("results/r0-0/a.xml", junit(&["A::a 1"]));
    scratch.write("results/r0-0/b.xml", "<testsuite><testcase name='b'/>");
    scratch.write("results/r0-1/a.xml", junit(&["A::a 1"]));
    scratch.fails(&format!("{RECORD} results"), 2, &["b.xml:1: this report is cut off", "nothing of run r0-0"]);
    assert_eq!(states(&scratch, ""), "rp");
}

#[test]
fn reports_of_another_plan_are_refused() {
    let scratch = lab(&plan(1, 2));
    scratch.write("results/r9-9/a.xml", junit(&["A::a 1"]));
    scratch.fails(&format!("{RECORD} results"), 2, &["r9-9", "run of this plan"]);
    assert!(!scratch.path("lab.db").exists());
}

#[test]
fn recorded_runs_teach_the_planner_and_the_order() {
    let plan = plan(4, 10);
    let scratch = lab(&plan);
    let on = |os: &str| {
        plan.runs()
            .filter(|(_, run)| run.software["os"] == Value::Text(os.into()))
            .map(|(_, run)| &run.id)
            .collect::<Vec<_>>()
    };
    for (_, run) in plan.runs() {
        let case = |os: &str| format!("A::{os} 60{}", if on(os).contains(&&run.id) { " failure" } else { "" });
        scratch.write(&format!("results/{}/a.xml", run.id), junit(&["none", "win", "mac"].map(case)));
    }
    scratch.ok(&format!("{RECORD} results"));
    let experience = experience(&scratch.path("lab.db")).unwrap();
    assert_eq!(experience.run_minutes, Some(3.0));
    let mut failing: Vec<_> = experience.run_first.iter().map(|values| json!(values).to_string()).collect();
    failing.sort();
    assert_eq!(failing, [r#"{"os":"mac"}"#, r#"{"os":"win"}"#]);
    for (os, flags) in [("win", ""), ("mac", "--plan plan.json")] {
        assert!(
            scratch.ok(&format!("order --db lab.db --run {} {flags}", on(os)[0])).starts_with(&format!("A::{os}\n"))
        );
    }
    scratch.fails("order --db lab.db --run r77 --plan plan.json", 2, &["no run `r77`"]);
}
