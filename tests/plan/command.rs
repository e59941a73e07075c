//! What `rigplan plan` writes and says.

use itertools::Itertools;

use crate::common::{Scratch, assert_says, project};
use crate::lab::*;

#[test]
fn writes_the_plan_the_gaps_and_the_pipeline() {
    let lab = lab("");
    let summary = lab.ok("plan --effort quick");
    assert_says(
        &summary,
        &["rig-01", "4 machines", "possible 2-way tuples", "of the best possible", "spare parts: C5"],
    );
    assert_says(&lab.read("out/uncovered.txt"), &["cpu_arch", "no board fits the cpu C5"]);
    assert_says(&lab.read("out/Jenkinsfile"), &["rig-04"]);
    let plan = lab.read_json("out/plan.json");
    assert_eq!(covered(&plan), tuples(&rows(&plan), 2).len());
    assert_eq!(plan["parameters"]["hardware"], serde_json::json!(["board_chipset", "cpu_arch", "disk_size"]));
    let adds = list(&plan, "machines").iter().map(|machine| machine["adds"].as_u64().unwrap()).collect_vec();
    assert!(adds.iter().rev().is_sorted(), "{adds:?}");
}

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_threads_and_from_any_folder() {
    let lab = lab("");
    lab.ok("plan --threads 1 --seed 7 --out one");
    lab.ok(&format!("plan --threads 2 --seed 7 --out two --model '{}'", lab.path("app.acts").display()));
    assert_eq!(lab.read("one/plan.json"), lab.read("two/plan.json"));
}

#[test]
fn the_default_method_covers_at_least_what_the_ranked_one_does_in_fewer_runs() {
    let lab = lab("");
    let (joint, ranked) = (plan(&lab, "--strength 3"), plan(&lab, "--strength 3 --method ranked"));
    assert!(covered(&joint) >= covered(&ranked));
    assert!(rows(&joint).len() * machines(&ranked).len() < rows(&ranked).len() * machines(&joint).len());
}

#[test]
fn the_example_labs_have_plans() {
    for folder in ["", "inventory/sensors"] {
        let out = Scratch::new();
        let mut command = out.command();
        command.current_dir(project(folder)).args(["plan", "--effort", "quick", "--out"]).arg(out.root());
        assert!(command.output().unwrap().status.success());
        assert!(machines(&out.read_json("plan.json")).len() > 3);
    }
}

#[test]
fn a_value_that_the_lab_lacks_is_reported_beside_the_nearest() {
    let lab = lab("");
    lab.write("app.acts", format!("{MODEL}Proxy => disk_size != 1000 && board_chipset != \"bb\"\n"));
    assert_says(&lab.ok("plan --effort quick"), &["board_chipset = bb", "app.acts:10", "nearest is b"]);
}

#[test]
fn what_has_no_answer_is_a_finding_and_leaves_the_outputs() {
    let lab = lab("");
    let before = plan(&lab, "");
    lab.write("app.acts", format!("{MODEL}Browser = \"edge\"\nOs = \"bsd\"\n"));
    lab.fails("plan", 1, &["contradictory", "app.acts:7", "app.acts:10", "app.acts:11"]);
    lab.write("app.acts", MODEL);
    lab.write("lab/rules.txt", "disk_size > 5000");
    lab.fails("plan", 1, &["no machine can be built", "rules.txt:1"]);
    lab.write("lab/rules.txt", "");
    lab.write("lab/cpu.csv", "id,arch\nC5,w\n");
    lab.fails("plan", 1, &["no machine can be built", "no board fits the cpu C5"]);
    lab.write("lab/disk.csv", "id,size,status\nD1,100,failed\n");
    lab.fails("plan", 1, &["no disk is available"]);
    assert_eq!(lab.read_json("out/plan.json"), before);
}

#[test]
fn mistakes_in_the_settings_come_together_with_their_lines() {
    let settings = "ignore = [\"cpu_arc\"]\n[weights]\nOs = { linuks = 2 }\n[setup_minutes]\ndisk_size = 4\n";
    let phrases = ["rigplan.toml:3", "`cpu_arch`?", "rigplan.toml:5", "`linux`?", "rigplan.toml:7", "is hardware"];
    lab(settings).fails("plan", 2, &phrases);
    lab("max_machins = 3").fails("plan", 2, &["rigplan.toml:3", "`max_machines`?"]);
    Scratch::new().fails("plan", 2, &["there is no model", "--model"]);
}

#[test]
fn a_mistaken_line_that_may_hold_a_password_is_not_shown() {
    let output = lab("url = \"postgres://lab:hunter2@db/parts\"").run("plan");
    assert!(output.code == 2 && output.stderr.contains("rigplan.toml:3") && !output.stderr.contains("hunter2"));
}

#[test]
fn contradictory_settings_are_named() {
    let two = "[pinned]\na = [\"B1\", \"C1\", \"D1\"]\nb = [\"B2\", \"C2\", \"D2\"]\n";
    lab(two).fails("plan --max-machines 1", 2, &["`max_machines`", "`pinned`"]);
    lab(&two.replace("D2", "D1")).fails("plan", 2, &["a and b both have D1"]);
    lab(&two.replace("C2", "C3")).fails("plan", 2, &["rigplan.toml:5", "B2 and C3 do not fit"]);
    lab("ignore = [\"disk_size\"]\nbands.disk_size = { all = 0 }").fails("plan", 2, &["`ignore` and `bands`"]);
    lab("setup_minutes.Os = 55").fails("plan --max-hours 1", 2, &["`max_hours`", "`setup_minutes`", "65 minutes"]);
    lab("bands.disk_size = { large = 500 }").fails("plan", 2, &["100, which is in no band"]);
    lab("").fails("plan --max-moves 2", 2, &["--previous"]);
}

#[test]
fn the_ranked_method_refuses_a_lab_that_it_would_not_finish() {
    let lab = lab("");
    lab.write("lab/cpu.csv", "id,arch,quantity\nC1,x,300\n");
    lab.write("lab/disk.csv", "id,size,quantity\nD1,100,300\n");
    lab.fails("plan --method ranked", 2, &["50,000 pairs", "90,000"]);
    plan(&lab, "--method ranked --base-strength 1");
}

#[test]
fn recorded_results_set_the_minutes_and_put_a_failed_run_first() {
    let lab = lab("");
    let first = plan(&lab, "--max-machines 1");
    let runs = list(&first["machines"][0], "runs");
    for run in runs {
        let failure = if Some(run) == runs.last() { "<failure/>" } else { "" };
        let report = format!("<testsuite><testcase name='t' time='120'>{failure}</testcase></testsuite>");
        lab.write(&format!("results/{}/t.xml", text(&run["id"])), report);
    }
    lab.ok("record --db lab.db --plan out/plan.json results");
    let second = plan(&lab, "--previous out --db lab.db");
    assert_eq!(second["run_minutes"], 2.0);
    assert_eq!(second["machines"][0]["runs"][0]["id"], runs[runs.len() - 1]["id"]);
}
