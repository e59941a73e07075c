//! Build sheets, and the spreadsheet of runs.

use rigplan::plan::{Changes, Move};

use crate::common::assert_says;
use crate::lab;

#[test]
fn the_spreadsheet_has_a_row_for_each_run_and_no_formula() {
    let scratch = lab::scratch(&lab::plan(2, 4, ""));
    let text = scratch.ok("render plan.json --to csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(reader.headers().unwrap(), &vec!["run", "machine", "part_cpu", "cpu_uarch", "OS", "size GB", "note"]);
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 8);
    assert_eq!(rows[5], vec!["r2-2", "rig-2", "CPU'1#2", lab::AWKWARD[0], "os1", "-2", lab::AWKWARD[5]]);
    assert!(rows[6][6].starts_with("'=1+1"));
    assert_eq!(scratch.json("render plan.json --to csv --json")[6]["note"], lab::AWKWARD[6]);
}

#[test]
fn a_sheet_shows_parts_and_after_a_replan_the_moves() {
    let mut plan = lab::plan(2, 1, "");
    let page = |plan: &_, index: usize| {
        lab::scratch(plan).ok("render plan.json --to sheet").split("<section>").nth(index).unwrap().to_owned()
    };
    assert_says(&page(&plan, 2), &["rig-2", "1#2", "Ryzen &lt;b&gt;5", "shelf A3", "cpu_uarch"]);
    assert!(!page(&plan, 2).contains("move"));

    let step = Move {
        part: "NIC-4".into(),
        slot: "nic".into(),
        from: Some("rig-9".into()),
        to: Some("rig-2".into()),
        replaces: None,
    };
    plan.changes = Some(Changes { moves: vec![step], retired: vec!["rig-9".into()], ..Changes::default() });
    assert_says(&page(&plan, 1), &["rig-9", "no longer", "take NIC-4 from rig-9, put it in rig-2"]);
    assert_says(&page(&plan, 2), &["rig-1", "No part moves"]);
    assert_says(&page(&plan, 3), &["rig-2", "take NIC-4 from rig-9"]);
    assert_eq!(
        lab::scratch(&plan).json("render plan.json --to sheet --json")["machines"][1]["parts"][0]["slot"],
        "cpu"
    );
}
