//! The Jenkinsfile, run in real Groovy against stand-ins for Jenkins's steps.

use std::process::Command;

use itertools::Itertools;
use rigplan::output::{Consumer, Jenkinsfile};
use rigplan::plan::Plan;
use serde_json::{Value, json};

use crate::common::{Scratch, assert_says, project};
use crate::lab::{self, Call, story};

const SETTINGS: &str = r#"
[hooks]
claim = "claim"
provision = { command = "provision", label = "pxe && linux", timeout = "1h 30m", retries = 1, secrets = ["BMC"] }
install = "install"
test = { command = "test", timeout = 5 }
release = "release"
[machines.rig-2]
label = "bench-7"
variables = { HOST = "it's|$far" }
"#;

/// What each case did. One start of Groovy serves them all.
fn builds<const N: usize>(cases: [(&Plan, Value); N]) -> [Value; N] {
    let scratch = Scratch::new();
    let mut files = Vec::new();
    let cases = cases.map(|(plan, mut case)| {
        let index = files.iter().position(|known| std::ptr::eq(*known, plan)).unwrap_or(files.len());
        files.push(plan);
        case["file"] = format!("Jenkinsfile{index}").into();
        scratch.write(case["file"].as_str().unwrap(), Jenkinsfile.render(plan).unwrap());
        case
    });
    scratch.write("cases.json", json!(cases.as_slice()).to_string());
    let mut groovy = Command::new("groovy");
    groovy.current_dir(scratch.root()).args([&project("tests/pipelines/stand_ins.groovy"), "cases.json"]);
    serde_json::from_str::<Vec<Value>>(&lab::stdout(&mut groovy)).unwrap().try_into().unwrap()
}

fn calls(build: &Value) -> Vec<Call> {
    serde_json::from_value(build["calls"].clone()).unwrap()
}

#[test]
#[ignore = "needs groovy"]
fn each_run_is_made_once_on_its_machine_with_its_values() {
    let plan = lab::plan(2, 4, SETTINGS);
    let mut odd = lab::plan(1, 1, "hooks.test = \"#!/bin/sh\\necho 'C:\\\\users' \\\"$X\\\" '''\"");
    odd.machines[0].name = "Petr's rig (2)".into();
    let [build, odd_build] = builds([(&plan, json!({})), (&odd, json!({}))]);
    assert_eq!((&build["result"], &build["errors"]), (&json!("SUCCESS"), &json!([])));
    lab::assert_faithful(&plan, &calls(&build));
    for call in build["calls"].as_array().unwrap() {
        let machine = call["env"]["RIGPLAN_MACHINE"].as_str().unwrap();
        let own = if machine == "rig-2" { "bench-7" } else { machine };
        let expected = match call["script"].as_str().unwrap() {
            "provision" => json!([machine, "pxe && linux", 5400, ["BMC"]]),
            "test" => json!([machine, own, 300, []]),
            _ => json!([machine, own, 3600, []]),
        };
        assert_eq!(json!([call["lock"], call["node"], call["seconds"], call["secrets"]]), expected);
    }
    let reports = plan.runs().map(|(_, run)| format!("results/{}/tests.xml", run.id)).collect_vec();
    assert_eq!(build["published"], json!(reports));
    assert_says(&build["archived"].to_string(), &["rig-1:results/r1-1/**", "bench-7:results/r2-4/**"]);
    assert_eq!(build["checkouts"], json!(["rig-1:", "pxe && linux:", "bench-7:"]));

    let call = &odd_build["calls"][0];
    assert_eq!(call["script"], odd.inputs.pipeline.hooks.test.unwrap().command);
    assert_eq!((&call["lock"], &call["node"]), (&json!("Petr's rig (2)"), &json!("\"Petr's rig (2)\"")));
}

#[test]
#[ignore = "needs groovy"]
fn faults_are_recorded_and_choices_are_followed() {
    let plan = lab::plan(2, 3, SETTINGS);
    let untested = lab::plan(1, 1, "hooks.claim = 'claim'");
    let faults = |faults: Value| (&plan, json!({ "faults": faults }));
    let choice = |params: Value| (&plan, json!({ "params": params }));
    let [failed, retried, unprovisioned, unclaimed, aborted, by_machine, by_run, misspelt, refused] = builds([
        faults(json!({ "test r1-1": "hang", "test r1-2": "red", "test r1-3": "silent", "install r2-1": "fail" })),
        faults(json!({ "provision r1-1": "hang" })),
        faults(json!({ "provision r1-1": "fail fail" })),
        faults(json!({ "claim r1-1": "fail" })),
        faults(json!({ "provision r1-3": "abort" })),
        choice(json!({ "MACHINES": " rig-2, " })),
        choice(json!({ "RUNS": "r1-2, r2-3" })),
        choice(json!({ "MACHINES": "rig-1,rig-9", "RUNS": "r1-1,r2-1" })),
        (&untested, json!({})),
    ]);
    let whole = "claim:1 provision:1 install:1 test:1 install:2 test:2 provision:3 install:3 test:3 release:3";
    let check = |build: &Value, result: &str, first: &str, second: &str| {
        assert_eq!(build["result"], result, "{}", build["errors"]);
        assert_eq!([story(&calls(build), "rig-1"), story(&calls(build), "rig-2")], [first, second]);
    };
    check(&failed, "FAILURE", whole, &whole.replace(" test:1", ""));
    let published = failed["published"].as_array().unwrap().iter().map(|file| file.as_str().unwrap());
    let recorded = published.filter_map(|file| file.strip_circumfix("results/", "/rigplan-hook.xml")).collect_vec();
    assert_eq!(recorded, ["r1-1", "r1-3", "r2-1"]);
    check(&retried, "SUCCESS", &whole.replace("provision:1", "provision:1 provision:1"), whole);
    check(&unprovisioned, "FAILURE", &whole.replace("install:1 test:1", "provision:1 provision:2"), whole);
    check(&unclaimed, "FAILURE", "claim:1 release:1", whole);
    check(&aborted, "ABORTED", &whole.replace("install:3 test:3 ", ""), "");
    check(&by_machine, "SUCCESS", "", whole);
    let alone = |run: &str| lab::HOOKS.map(|hook| format!("{hook}:{run}")).join(" ");
    check(&by_run, "SUCCESS", &alone("2"), &alone("3"));
    check(&misspelt, "FAILURE", "", "");
    assert_says(&misspelt["errors"].to_string(), &["rig-9, r2-1"]);
    check(&refused, "FAILURE", "", "");
    assert_says(&refused["errors"].to_string(), &["set `test` under [hooks]"]);
}

#[test]
#[ignore = "needs groovy"]
fn a_large_plan_compiles_and_reaches_its_last_run() {
    let mut plan = lab::plan(500, 40, SETTINGS);
    let long = "🐎'\\".repeat(30_000);
    plan.machines[499].runs[39].software["note"] = rigplan::model::Value::Text(long.clone());
    let [build] = builds([(&plan, json!({ "params": { "MACHINES": "rig-500" } }))]);
    let tests = calls(&build).into_iter().filter(|call| call.script == "test").collect_vec();
    assert_eq!(tests.len(), 40);
    assert!(tests[39].env["RIG_NOTE"] == long);
}

#[test]
fn a_large_plan_keeps_to_the_limits_that_plain_groovy_does_not_check() {
    let mut plan = lab::plan(500, 40, SETTINGS);
    for run in plan.machines.iter_mut().flat_map(|machine| &mut machine.runs) {
        run.software["note"] = rigplan::model::Value::Text("é".repeat(300));
    }
    let text = Jenkinsfile.render(&plan).unwrap();
    let code = |text: &str| text.split_once("String table()").unwrap().0.to_owned();
    assert_eq!(code(&text), code(&Jenkinsfile.render(&lab::plan(1, 1, SETTINGS)).unwrap()));
    let methods =
        text.split("\nString table").skip(2).map(|method| method.split("'''").skip(1).step_by(2).collect_vec());
    let methods = methods.collect_vec();
    assert!(methods.len() > 2 && methods.iter().all(|strings| strings.len() <= 250));
    assert!(methods.iter().flatten().all(|string| string.len() < 65_535));
    assert_eq!(methods.concat().concat().lines().filter(|line| line.ends_with('é')).count(), 20_000);
}
