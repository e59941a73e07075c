//! A small lab for the command line, and plain readings of its plans.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value;

use crate::common::Scratch;

pub type Row = BTreeMap<String, String>;

const BOARDS: &str = "id,chipset,accepts_cpu_arch
B1,a,x|y
B2,b,x|y
B3,c,y|z
B4,a,x|y
";

const CPUS: &str = "id,arch
C1,x
C2,y
C3,z
C4,x
C5,w
";

pub const DISKS: &str = "id,size,status
D1,100,
D2,200,
D3,500,
D4,900,
D5,100,
D6,200,
";

pub const MODEL: &str = r#"[Parameter]
Os (enum): bsd, linux, win
Browser (enum): chrome, edge, firefox
Cache (int): 50, 150
Proxy (boolean): true, false
[Constraint]
Browser = "edge" => Os = "win"
cpu_arch = "z" => Os != "win"
Cache <= disk_size
"#;

/// The lab, with these further settings.
pub fn lab(settings: &str) -> Scratch {
    let settings = format!("inventory = \"lab\"\nmodel = \"app.acts\"\n{settings}");
    let sheets = [("lab/board.csv", BOARDS), ("lab/cpu.csv", CPUS), ("lab/disk.csv", DISKS)];
    Scratch::with(&[&sheets[..], &[("app.acts", MODEL), ("rigplan.toml", &settings)]].concat())
}

/// Plans quickly, unless `flags` ask for an effort, and checks the runs against the model.
pub fn plan(lab: &Scratch, flags: &str) -> Value {
    lab.ok(&format!("plan {flags} {}", if flags.contains("--effort") { "" } else { "--effort quick" }));
    let plan = lab.read_json("out/plan.json");
    for row in rows(&plan) {
        assert!(row["Browser"] != "edge" || row["Os"] == "win", "{row:?}");
        assert!(row["cpu_arch"] != "z" || row["Os"] != "win", "{row:?}");
        assert!(row["Cache"].parse::<u32>().unwrap() <= row["disk_size"].parse().unwrap(), "{row:?}");
    }
    plan
}

pub fn list<'a>(value: &'a Value, field: &str) -> &'a [Value] {
    value[field].as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn rows_of(machine: &Value) -> Vec<Row> {
    let values = |values: &Value| values.as_object().unwrap().iter().map(|it| (it.0.clone(), text(it.1))).collect_vec();
    let row = |run: &Value| values(&machine["hardware"]).into_iter().chain(values(&run["software"])).collect();
    list(machine, "runs").iter().map(row).collect()
}

pub fn rows(plan: &Value) -> Vec<Row> {
    list(plan, "machines").iter().flat_map(rows_of).collect()
}

pub fn tuples(rows: &[Row], strength: usize) -> BTreeSet<Vec<(&String, &String)>> {
    rows.iter().flat_map(|row| row.iter().combinations(strength)).collect()
}

pub fn covered(plan: &Value) -> usize {
    plan["coverage"]["covered"].as_u64().unwrap() as usize
}

/// Each machine's name, with the ids of its parts.
pub fn machines(plan: &Value) -> BTreeMap<String, Vec<String>> {
    let parts = |machine: &Value| machine["parts"].as_object().unwrap().values().map(text).collect();
    list(plan, "machines").iter().map(|machine| (text(&machine["name"]), parts(machine))).collect()
}

pub fn holds(row: &Row, values: &[(&str, &str)]) -> bool {
    values.iter().all(|(name, value)| row[*name] == *value)
}
