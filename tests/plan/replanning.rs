//! Plans that start from machines that exist.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::assert_says;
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
