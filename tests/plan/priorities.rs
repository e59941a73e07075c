//! What matters to a lab: required combinations, weights, ignored attributes, bands, groups and pinned machines.

use itertools::Itertools;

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
