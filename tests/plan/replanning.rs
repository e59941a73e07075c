//! Plans that start from machines that exist.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Scratch, assert_says, project};
use crate::lab::*;

const AGAIN: &str = "--previous out/plan.json";

fn ids(plan: &Value, except: &str) -> BTreeSet<String> {
    let others = list(plan, "machines").iter().filter(|machine| machine["name"] != except);
    others.flat_map(|machine| list(machine, "runs")).map(|run| text(&run["id"])).collect()
}

/// The parts that are in another machine than before.
fn moved(before: &Value, after: &Value) -> usize {
    let before = machines(before);
    let is_new = |name: &String, id: &String| !before.get(name).is_some_and(|ids| ids.contains(id));
    machines(after).iter().map(|(name, ids)| ids.iter().filter(|id| is_new(name, id)).count()).sum()
}

#[test]
fn unchanged_inputs_change_nothing() {
    let lab = lab("");
    let first = plan(&lab, "--method ranked");
    assert_says(&lab.ok(&format!("plan {AGAIN} --seed 5 --effort quick")), &["No moves"]);
    assert_eq!(machines(&lab.read_json("out/plan.json")), machines(&first));
}

#[test]
fn a_dead_disk_is_replaced_from_the_shelf_and_all_else_stays() {
    let lab = lab("");
    let first = plan(&lab, "");
    let (name, disk) = machines(&first).into_iter().map(|(name, ids)| (name, ids[2].clone())).next().unwrap();
    let fail = |line: &str| if line.starts_with(&disk) { format!("{line}failed\n") } else { format!("{line}\n") };
    lab.write("lab/disk.csv", DISKS.lines().map(fail).collect::<String>());
    let summary = lab.ok(&format!("plan {AGAIN} --effort quick"));
    assert_says(&summary, &["1 move, for a gain of", &format!("from the shelf, put it in {name} in place of {disk}")]);
    let second = lab.read_json("out/plan.json");
    assert_eq!((moved(&first, &second), machines(&second).len()), (1, 4));
    assert!(ids(&first, &name).is_subset(&ids(&second, &name)));
}

#[test]
fn further_moves_go_where_they_gain() {
    let lab = lab("");
    let first = plan(&lab, "--max-machines 2 --out out");
    lab.write("first.json", lab.read("out/plan.json"));
    let mut least = covered(&first);
    for most in [0, 3, 6] {
        let next = plan(&lab, &format!("--previous first.json --max-moves {most}"));
        assert_eq!((moved(&first, &next), list(&next["changes"], "moves").len()), (most, most));
        assert_eq!(next["changes"]["gain"], covered(&next) - covered(&first));
        assert!(covered(&next) >= least);
        least = covered(&next) + 1;
    }
}

#[test]
fn one_move_revives_a_better_machine_that_spares_cannot_mend() {
    let lab = lab("");
    lab.write("lab/board.csv", "id,chipset\nB1,a\nB2,a\n");
    lab.write("lab/cpu.csv", "id,arch\nC1,x\nC2,y\n");
    lab.write("lab/disk.csv", "id,size\nD1,100\nD2,900\n");
    let first = plan(&lab, "");
    lab.write("first.json", lab.read("out/plan.json"));
    let (name, ids) = machines(&first).into_iter().find(|(_, ids)| ids[2] == "D2").unwrap();
    lab.write("lab/board.csv", format!("id,chipset\n{},a\n", if ids[0] == "B1" { "B2" } else { "B1" }));
    let (stays, moves) = (plan(&lab, "--previous first.json"), plan(&lab, "--previous first.json --max-moves 1"));
    assert_eq!(stays["changes"]["retired"], serde_json::json!([name]));
    assert!(covered(&moves) > covered(&stays) && moved(&first, &moves) == 1);
}

#[test]
fn a_plan_of_each_stored_format_opens_and_is_kept() {
    let lab = lab("");
    let stored = project("tests/plan/fixtures/format-1.json");
    let old: Value = serde_json::from_str(&std::fs::read_to_string(&stored).unwrap()).unwrap();
    let new = plan(&lab, &format!("--previous '{stored}'"));
    assert_eq!((machines(&new), ids(&new, "")), (machines(&old), ids(&old, "")));
}

#[test]
fn a_first_plan_leaves_machines_as_they_stand_unless_a_move_gains() {
    let lab = lab("");
    lab.write("lab/board.csv", "id,chipset,installed_in\nB1,a,north\nB2,b,south\n");
    lab.write("lab/cpu.csv", "id,arch,installed_in\nC1,x,south\nC2,y,north\nC3,x,\n");
    lab.write("lab/disk.csv", "id,size,installed_in\nD1,200,\nD2,200,south\nD3,500,north\n");
    for seed in 0..3 {
        let machines = machines(&plan(&lab, &format!("--seed {seed}")));
        assert_eq!([&machines["north"], &machines["south"]], [&["B1", "C2", "D3"], &["B2", "C1", "D2"]]);
    }
}

#[test]
fn a_damaged_or_newer_plan_is_refused() {
    let lab = lab("");
    plan(&lab, "");
    let text = lab.read("out/plan.json");
    let edits = [
        (text[..text.len() / 2].to_owned(), "damaged"),
        (text.replacen("\"format\": 1", "\"format\": 2", 1), "newer rigplan"),
        (text.replacen("rig-02", "rig-01", 1), "the machine `rig-01` twice"),
        (text.replacen("\"id\": \"run-", "\"id\": \"../", 1), "run id"),
    ];
    for (edited, cause) in edits {
        lab.write("edited.json", edited);
        lab.fails("plan --previous edited.json", 2, &["edited.json", cause]);
    }
}

/// A board with two optional slots, whose cards are alike.
fn lab_with_cards(cards: &str) -> Scratch {
    Scratch::with(&[
        ("rigplan.toml", "inventory = 'lab'\nmodel = 'app.acts'\nslots = { gpu.optional = true, nic.optional = true }"),
        ("app.acts", "[Parameter]\nOs (enum): a, b\n[Constraint]\nOs = \"a\" => gpu_watts > 50"),
        ("lab/board.csv", "id,chipset\nB1,a\n"),
        ("lab/gpu.csv", &format!("id,watts,status\n{cards}")),
        ("lab/nic.csv", "id,speed,status\nN1,10,failed\n"),
    ])
}

#[test]
fn a_lost_optional_part_is_replaced_and_an_empty_slot_stays_empty() {
    for effort in ["quick", "normal"] {
        let lab = lab_with_cards("G1,100,\n");
        lab.ok("plan --effort quick");
        lab.write("lab/gpu.csv", "id,watts,status\nG1,100,failed\nG2,100,\n");
        lab.write("lab/nic.csv", "id,speed\nN1,10\n");
        lab.write("app.acts", lab.read("app.acts").replace("a, b", "a, b, c") + "\nOs = \"c\" => nic_speed > 0");
        assert_says(&lab.ok(&format!("plan {AGAIN} --effort {effort}")), &["1 move", "in place of G1"]);
        assert_eq!(machines(&lab.read_json("out/plan.json"))["rig-01"], ["B1", "G2"]);
    }
}

#[test]
fn a_lab_goes_on_without_its_last_optional_part() {
    let lab = lab_with_cards("G1,100,\n");
    lab.ok("plan --effort quick");
    lab.write("lab/gpu.csv", "id,watts,status\nG1,100,failed\n");
    lab.ok(&format!("plan {AGAIN} --effort quick"));
    assert_eq!(lab.read_json("out/plan.json")["machines"][0]["hardware"]["gpu_watts"], 0);
}

#[test]
fn a_machine_is_mended_with_a_part_from_its_other_slot() {
    let lab = lab_with_cards("G1,100,\nG2,100,\n");
    let slots = "inventory = 'lab/gpu.csv'\nmodel = 'app.acts'\nslots.a.kind = 'gpu'\nslots.b = { kind = 'gpu', optional = true }\n";
    lab.write("app.acts", "[Parameter]\nOs (enum): a, b");
    lab.write("rigplan.toml", format!("{slots}pinned.rig = ['G1', 'G2']"));
    lab.ok("plan --effort quick");
    lab.write("rigplan.toml", slots);
    lab.write("lab/gpu.csv", "id,watts,status\nG1,100,failed\nG2,100,\n");
    lab.ok(&format!("plan {AGAIN} --effort quick"));
    assert_eq!(lab.read_json("out/plan.json")["machines"][0]["parts"], serde_json::json!({ "a": "G2" }));
}

#[test]
fn a_plan_has_at_most_one_machine_without_parts() {
    let lab = lab_with_cards("G1,100,\nG2,200,\n");
    lab.write("rigplan.toml", "inventory = 'lab'\nmodel = 'app.acts'\neffort = 'quick'\n[slots]\nboard.optional = true\ngpu.optional = true\nnic.optional = true");
    lab.write("lab/board.csv", "id,status\nB1,failed\n");
    let bare = || machines(&lab.read_json("out/plan.json")).values().filter(|ids| ids.is_empty()).count();
    lab.ok("plan --max-hours 0.2");
    assert!(bare() <= 1);
    lab.write("lab/gpu.csv", "id,watts,status\nG1,100,failed\nG2,200,failed\nG3,300,\n");
    lab.ok(&format!("plan {AGAIN}"));
    assert!(bare() <= 1);
    lab.ok("render out/plan.json --to csv");
}
