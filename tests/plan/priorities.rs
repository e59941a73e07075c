//! What matters to a lab: required combinations, weights, ignored attributes, bands, groups and pinned machines.

use itertools::Itertools;

use crate::common::assert_says;
use crate::lab::*;

#[test]
fn a_required_combination_gets_its_machine_and_run_under_any_budget() {
    let lab = lab("[[require]]\nBoardChipset = \"C\"\ncpu_arch = \"z\"\ndisk_size = 100\nOs = \"bsd\"\nProxy = true");
    let wanted = [("board_chipset", "c"), ("cpu_arch", "z"), ("disk_size", "100"), ("Os", "bsd"), ("Proxy", "true")];
    for flags in ["", "--max-machines 1", "--max-runs 1", "--max-hours 0.2", "--method ranked"] {
        assert!(rows(&plan(&lab, flags)).iter().any(|row| holds(row, &wanted)), "{flags}");
    }
}

#[test]
fn a_required_combination_that_cannot_be_tested_gets_its_reason() {
    let required = [
        ("{ cpu_arch = \"z\", Browser = \"edge\" }", "the model forbids it: app.acts:7"),
        ("{ cpu_arch = \"x\", board_chipset = \"c\" }", "no machine can be built for it"),
        ("{ cpu_arch = \"v\" }", "no available part has cpu_arch = v"),
        ("{ cpu_arch = \"z\", disk_size = 900 }, { cpu_arch = \"x\", disk_size = 900 }", "serve other machines"),
    ];
    for (combinations, reason) in required {
        let lab = lab(&format!("require = [{combinations}]"));
        lab.fails("plan --effort quick", 1, &["required combination", reason]);
        assert_eq!(list(&lab.read_json("out/plan.json"), "unmet").len(), 1);
    }
}

#[test]
fn weights_decide_what_a_budget_goes_to() {
    let has_z = |settings| rows(&plan(&lab(settings), "--max-machines 1")).iter().any(|row| row["cpu_arch"] == "z");
    assert!(!has_z("") && has_z("weights.cpu_arch = { z = 10 }"));
    let rows = rows(&plan(&lab("weights.Os = { bsd = 50 }"), "--max-runs 3"));
    assert!(rows.iter().all(|row| row["Os"] == "bsd"));
}

#[test]
fn an_ignored_attribute_earns_nothing_and_still_binds() {
    let plan = plan(&lab("ignore = [\"Disk Size\"]"), "");
    let mut rows = rows(&plan);
    rows.iter_mut().for_each(|row| _ = row.remove("disk_size"));
    assert_eq!(covered(&plan), tuples(&rows, 2).len());
    assert_eq!(plan["parameters"]["hardware"], serde_json::json!(["board_chipset", "cpu_arch"]));
}

#[test]
fn bands_are_counted_while_constraints_see_true_sizes() {
    let plan = plan(&lab("bands.disk_size = { small = 0, large = 500 }"), "");
    let band = |size: &str| if size.parse::<u32>().unwrap() < 500 { "small" } else { "large" };
    let mut rows = rows(&plan);
    rows.iter_mut().for_each(|row| _ = row.insert("disk_size".into(), band(&row["disk_size"]).into()));
    assert_eq!(covered(&plan), tuples(&rows, 2).len());
    assert!(rows.iter().any(|row| holds(row, &[("disk_size", "small"), ("Cache", "150")])));
    assert!(
        list(&plan, "machines").iter().all(|it| it["bands"]["disk_size"] == band(&text(&it["hardware"]["disk_size"])))
    );
}

#[test]
fn a_group_is_covered_at_its_own_strength() {
    let settings = "strength = 1\n[[groups]]\nparameters = [\"Os\", \"Browser\", \"Proxy\"]\nstrength = 3";
    let rows = rows(&plan(&lab(settings), ""));
    // Edge runs only on Windows, which leaves 7 pairs.
    assert_eq!(rows.iter().map(|row| (&row["Os"], &row["Browser"], &row["Proxy"])).unique().count(), 7 * 2);
}

#[test]
fn pinned_machines_stay_as_given_even_if_they_add_nothing() {
    let plan = plan(&lab("[pinned]\nleft = [\"D1\", \"B1\", \"C1\"]\nright = [\"b4\", \"C4\", \"D5\"]"), "");
    let machines = machines(&plan);
    assert_eq!([&machines["left"], &machines["right"]], [&["B1", "C1", "D1"], &["B4", "C4", "D5"]]);
    assert!(machines.len() == 4 && list(&plan, "machines").iter().all(|machine| !rows_of(machine).is_empty()));
}

#[test]
fn a_required_version_keeps_its_last_zero() {
    let lab = lab("[[require]]\nPython = 3.10");
    lab.write("app.acts", MODEL.replace("[Constraint]", "Python (enum): 3.1, 3.10, 3.11\n[Constraint]"));
    assert_eq!(rows(&plan(&lab, "--max-runs 1"))[0]["Python"], "3.10");
}

#[test]
fn mistakes_in_settings_are_in_a_users_words() {
    lab("max_hours = 5").fails("plan --max-hours 0.01", 2, &["--max-hours: ", "enough for one run"]);
    lab("").fails("plan --max-runs 0", 2, &["--max-runs: ", "at least 1"]);
    lab("run_minutes = '10m'").fails("plan", 2, &["rigplan.toml:3", "expected a number, not string"]);
    lab("[weights]\nOs = { 22.10 = 3 }").fails("plan", 2, &["a key with a dot needs quotes"]);
    lab("bands.disk_size = { all = -inf }").fails("plan", 2, &["rigplan.toml:3", "starts at -inf"]);
    lab("machines.a.variables.FW = 22.10").fails("plan", 2, &["a decimal needs quotes"]);
    assert_says(&lab("previous = 'old'").run("plan --effort quick").stderr, &["no previous plan at old"]);

    let lab = lab("pinned.one = ['B1', 'C1', 'D1#2']");
    lab.write("lab/disk.csv", "id,size,quantity,status\nD1,100,2,failed\nD2,,1,\n");
    lab.fails("plan", 2, &["D1#2 is pinned, but it or its host is not available"]);
    lab.write("rigplan.toml", "inventory = 'lab'\nmodel = 'app.acts'");
    lab.fails("plan", 1, &["app.acts:9", "blank: disk_size"]);
    lab.write("lab/rules.txt", "disk_size < 500");
    lab.fails("plan", 1, &["rules.txt:1", "blank: disk_size"]);
}
