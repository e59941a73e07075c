//! Budgets, and the time that runs and setups take.

use itertools::Itertools;
use serde_json::Value;

use crate::lab::*;

const COSTLY: &str = "strength = 3\nrun_minutes = 5\nsetup_minutes = { Os = 40 }";

fn minutes(machine: &Value) -> usize {
    let rows = rows_of(machine);
    5 * rows.len() + 40 * rows.iter().map(|row| &row["Os"]).dedup().count()
}

#[test]
fn a_budget_of_machines_lowers_the_bound_too() {
    let lab = lab("strength = 3");
    let (full, two) = (plan(&lab, ""), plan(&lab, "--max-machines 2"));
    let cut = list(&full, "machines")[..2].iter().flat_map(rows_of).collect_vec();
    assert_eq!(machines(&two).len(), 2);
    assert!(tuples(&rows(&two), 3).len() > tuples(&cut, 3).len());
    assert!(two["coverage"]["bound"].as_u64().unwrap() < covered(&full) as u64);
}

#[test]
fn a_budget_of_runs_beats_the_full_plan_cut_short() {
    let lab = lab("strength = 3");
    let (full, few) = (plan(&lab, ""), plan(&lab, "--max-runs 8 --effort normal"));
    assert_eq!((rows(&few).len(), covered(&few)), (8, tuples(&rows(&few), 3).len()));
    assert!(covered(&few) > tuples(&rows(&full)[..8], 3).len());
}

#[test]
fn no_machine_works_past_the_hours() {
    let lab = lab(COSTLY);
    let (full, short) = (plan(&lab, ""), plan(&lab, "--max-hours 1.5"));
    assert!(full["hours"].as_f64().unwrap() > 1.5);
    assert!(list(&short, "machines").iter().all(|machine| minutes(machine) <= 90));
    assert_eq!((machines(&short).len(), covered(&short)), (4, tuples(&rows(&short), 3).len()));
}

#[test]
fn twins_share_the_runs_when_time_is_short() {
    let lab = lab("run_minutes = 30");
    lab.write("lab/board.csv", "id,chipset,quantity\nB,a,6\n");
    lab.write("lab/cpu.csv", "id,arch,quantity\nC,x,6\n");
    lab.write("lab/disk.csv", "id,size,quantity\nD,500,6\n");
    let (alone, shared) = (plan(&lab, ""), plan(&lab, "--max-hours 1"));
    assert_eq!(machines(&alone).len(), 1);
    assert_eq!(covered(&shared), covered(&alone));
    assert!(list(&shared, "machines").iter().all(|machine| rows_of(machine).len() <= 2));
}

#[test]
fn each_setup_is_done_once_and_the_hours_add_up() {
    let plan = plan(&lab(COSTLY), "");
    for machine in list(&plan, "machines") {
        assert!(rows_of(machine).iter().map(|row| &row["Os"]).dedup().all_unique());
        assert_eq!(machine["minutes"], minutes(machine) as f64);
    }
    assert_eq!(plan["hours"], list(&plan, "machines").iter().map(minutes).max().unwrap() as f64 / 60.0);
}

#[test]
fn without_setups_each_machine_makes_its_best_runs_first() {
    let plan = plan(&lab("strength = 3"), "");
    for machine in list(&plan, "machines") {
        assert!(list(machine, "runs").iter().rev().map(|run| run["adds"].as_u64()).is_sorted());
    }
}
