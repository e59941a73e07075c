//! `report.html`, as text and in a real browser.

use std::process::Command;

use crate::common::{Scratch, assert_says, project};
use crate::lab;

const MODEL: &str = r#"[System]
Name: shop
[Parameter]
os (enum): linux, bsd, win
note (enum): plain, "</script><img src=x onerror=alert(1)>", other, more
size (int): -5, 2, 9, 10, 100
[Constraint]
os = "bsd" => nic_chip != "old"
"#;

/// A lab of two machines, planned at strength 2, in which one test has failed wherever `os` is `bsd`.
fn recorded_lab() -> Scratch {
    let scratch = Scratch::with(&[
        ("shop.acts", MODEL),
        ("lab/cpu.csv", "id,model,uarch\nC1,<!--<script>,zen2\nC2,Core i5,skylake\n"),
        ("lab/nic.csv", "id,model,chip\nN1,PRO/1000,old\nN2,X710,new\nN3,X710,new\n"),
    ]);
    scratch.ok("plan --inventory lab --model shop.acts --out out --effort quick");
    let plan = scratch.read_json("out/plan.json");
    for run in plan["machines"].as_array().unwrap().iter().flat_map(|machine| machine["runs"].as_array().unwrap()) {
        let outcome = if run["software"]["os"] == "bsd" { "<failure/>" } else { "" };
        let report = format!("<testsuite><testcase classname='service' name='starts'>{outcome}</testcase></testsuite>");
        scratch.write(&format!("results/{}/tests.xml", run["id"].as_str().unwrap()), report);
    }
    scratch.ok("record --db lab.db --build <b>7 --plan out/plan.json results");
    scratch
}

#[test]
fn every_plan_comes_with_a_report_that_render_can_repeat() {
    let scratch = recorded_lab();
    let report = scratch.read("out/report.html");
    assert_eq!(scratch.ok("render out/plan.json --to html"), report);
    assert_says(&report, &["<h1>2 machines and", "possible 2-way combinations"]);
    assert!(!report.contains("<img") && !report.contains("id=\"results\""));
    assert_says(&scratch.ok("render out/plan.json --to html --db lab.db"), &["Build &lt;b&gt;7:", "0 not yet run"]);
    scratch.ok("plan --inventory lab --model shop.acts --out again --effort quick --db lab.db");
    assert_says(&scratch.read("again/report.html"), &["Results and suspects", "os=bsd"]);
    let data = scratch.json("render out/plan.json --to html --json");
    assert_eq!(data["coverage"], scratch.read_json("out/plan.json")["coverage"]);
    assert_eq!(data["spare"][0]["model"], "X710");
    scratch.fails("render out/plan.json --to html --only failed --db lab.db", 2, &["whole plan"]);
}

#[test]
#[ignore = "needs chromium and playwright-core"]
fn the_report_works_in_a_browser() {
    let scratch = recorded_lab();
    scratch.write("report.html", scratch.ok("render out/plan.json --to html --db lab.db"));
    let path = std::env::var_os("PATH").unwrap();
    let chromium = std::env::split_paths(&path).map(|folder| folder.join("chromium")).find(|file| file.exists());
    let browse = project("tests/pipelines/node/browse.js");
    lab::stdout(Command::new("node").arg(browse).arg(chromium.expect("chromium on PATH")).arg(scratch.root()));
}
