//! `audit PLAN.json` and `uncovered.txt`.

use serde_json::{Value, json};

use crate::common::{Scratch, assert_says};
use crate::lab::{covered, lab, list, plan, rows, tuples};

fn audit(lab: &Scratch, flags: &str) -> (i32, Value) {
    let output = lab.run(&format!("audit out/plan.json --json {flags}"));
    (output.code, serde_json::from_str(&output.stdout).expect(&output.stderr))
}

#[test]
fn causes_add_up_and_the_threshold_decides() {
    let lab = lab("max_machines = 2\nmax_runs = 5");
    let (plan, (code, answer)) = (plan(&lab, ""), audit(&lab, ""));
    let possible = plan["coverage"]["possible"].as_u64().unwrap();
    assert_eq!((code, &answer["covered"], &answer["possible"]), (1, &json!(covered(&plan)), &json!(possible)));
    let missing: u64 = list(&answer, "causes").iter().map(|cause| cause["tuples"].as_u64().unwrap()).sum();
    assert_eq!(missing, possible - covered(&plan) as u64);
    let share = covered(&plan) as u64 * 100 / possible;
    assert_eq!([share, share + 1].map(|least| audit(&lab, &format!("--fail-under {least}")).0), [0, 1]);
    assert_eq!(audit(&lab, "--strength 3").1["covered"], tuples(&rows(&plan), 3).len());
}

#[test]
fn the_file_lists_values_and_spare_parts_with_their_reasons() {
    let lab = lab("max_machines = 2");
    lab.write("app.acts", format!("{}cpu_arch = \"arm\" => Proxy\n", crate::lab::MODEL));
    let (plan, text) = (plan(&lab, ""), lab.read("out/uncovered.txt"));
    assert_says(&text, &["max_machines = 2 rules it out", "cpu_arch = w: no machine can be built", "cpu_arch = arm: "]);
    assert_says(&text, &["C5: no board of the lab fits it"]);
    assert!(list(&plan, "spare").iter().all(|part| text.contains(part.as_str().unwrap())));
    assert!(lab.run("audit out").stdout.ends_with(text.split_once("\n\n").unwrap().1));
}

#[test]
fn an_edited_plan_cannot_overstate() {
    let lab = lab("");
    let original = plan(&lab, "");
    let edited = |edit: &dyn Fn(&mut Value)| {
        let mut plan = original.clone();
        edit(&mut plan);
        lab.write("out/plan.json", plan.to_string());
        (plan, audit(&lab, "--fail-under 0"))
    };
    let (mut plan, (code, answer)) = edited(&|plan| {
        plan["machines"][0]["runs"][1]["software"]["Browser"] = json!("edge");
        plan["machines"][0]["runs"][1]["software"]["Os"] = json!("bsd");
    });
    assert_eq!((code, &answer["invalid_rows"]), (1, &json!([2])));
    assert_says(answer["invalid"][0]["reason"].as_str().unwrap(), &["app.acts:7"]);
    plan["machines"][0]["runs"].as_array_mut().unwrap().remove(1);
    assert_eq!(answer["covered"], tuples(&rows(&plan), 2).len());

    for (field, name, value) in [("parts", "cpu", "C5"), ("parts", "cpu", "C9"), ("hardware", "cpu_arch", "w")] {
        let (plan, (code, answer)) = edited(&|plan| plan["machines"][0][field][name] = json!(value));
        assert_eq!((code, list(&answer, "invalid_rows").len()), (1, list(&plan["machines"][0], "runs").len()));
    }
    let (_, (code, answer)) = edited(&|plan| plan["machines"] = json!([]));
    assert_eq!((code, &answer["covered"]), (0, &json!(0)));
    lab.fails("audit out/plan.json", 1, &["the plan states"]);
}

#[test]
fn damaged_and_newer_plans_are_refused() {
    let lab = lab("");
    let original = plan(&lab, "");
    let (mut newer, mut garbled) = (original.clone(), original.clone());
    newer["format"] = json!(99);
    garbled["inputs"]["model"]["text"] = json!("[Parameter]\nOs (enum)");
    let cut = original.to_string()[..200].to_owned();
    for (text, phrase) in [(newer.to_string(), "newer"), (garbled.to_string(), "damaged"), (cut, "damaged")] {
        lab.write("bad.json", text);
        for line in ["audit bad.json", "explain bad.json Os=win", "advise bad.json"] {
            lab.fails(line, 2, &[phrase]);
        }
    }
}
