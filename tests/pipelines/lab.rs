//! Plans built by hand, and what their hooks must be called with.

use std::collections::BTreeMap;
use std::process::Command;

use rigplan::inventory::Part;
use rigplan::model::Value;
use rigplan::plan::{Coverage, Machine, Parameters, Plan, Run, Values};

use crate::common::{Scratch, project};

pub const AWKWARD: [&str; 8] = [
    r"it's $HOME ${x} C:\users",
    "22.10",
    "žluťoučký 🐎",
    "a|b %7C 100% \\x41 & `id` $(id) \"q\" '''",
    "${{ github.token }} {{ x }} \\u0027 #",
    " two\nlines\r\tEOF\n\u{85}\u{2028} ",
    "=1+1 </script><img src=x onerror=alert(1)>",
    "no",
];

pub const HOOKS: [&str; 5] = ["claim", "provision", "install", "test", "release"];

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// Run `r{m}-{r}` is the run `r` of `rig-{m}`. `OS` is costly, and changes with every second run.
pub fn plan(machines: usize, runs: usize, settings: &str) -> Plan {
    let run = |m: usize, r: usize| Run {
        id: format!("r{m}-{r}"),
        software: Values::from([
            ("OS".into(), text(&format!("os{}", r.div_ceil(2)))),
            ("size GB".into(), Value::Integer(-(r as i64))),
            ("note".into(), text(AWKWARD[((m - 1) * runs + r - 1) % AWKWARD.len()])),
        ]),
        ..Run::default()
    };
    let machine = |m: usize| Machine {
        name: format!("rig-{m}"),
        parts: [("cpu".into(), format!("CPU'1#{m}"))].into(),
        hardware: [("cpu_uarch".into(), text(AWKWARD[0]))].into(),
        runs: (1..=runs).map(|r| run(m, r)).collect(),
        ..Machine::default()
    };
    let mut plan = Plan {
        format: Plan::FORMAT,
        strength: 2,
        parameters: Parameters {
            hardware: vec!["cpu_uarch".into()],
            software: ["OS", "size GB", "note"].map(Into::into).into(),
        },
        machines: (1..=machines).map(machine).collect(),
        coverage: Coverage::default(),
        run_minutes: 10.0,
        setup_minutes: [("OS".into(), 30.0)].into(),
        ..Plan::default()
    };
    let cpu = Part { model: "Ryzen <b>5</b>".into(), location: "shelf A3".into(), ..Part::new("cpu", "CPU'1") };
    plan.inputs.inventory.add(Part { quantity: machines as u32, ..cpu });
    plan.inputs.pipeline = toml::from_str(settings).unwrap();
    plan
}

pub fn scratch(plan: &Plan) -> Scratch {
    Scratch::with(&[("plan.json", &plan.to_json())])
}

/// One call of a hook.
#[derive(Debug, serde::Deserialize)]
pub struct Call {
    pub script: String,
    pub env: BTreeMap<String, String>,
}

/// The calls on `machine`, such as `claim:1 test:1`, where the number is the run's.
pub fn story(calls: &[Call], machine: &str) -> String {
    let own = calls.iter().filter(|call| call.env["RIGPLAN_MACHINE"] == machine);
    let word = |call: &Call| format!("{}:{}", call.script, call.env["RIGPLAN_RUN"].split_once('-').unwrap().1);
    own.map(word).collect::<Vec<_>>().join(" ")
}

/// Asserts that all five hooks were called in their order, each with its run's values, on a plan with four runs a machine.
pub fn assert_faithful(plan: &Plan, calls: &[Call]) {
    for machine in &plan.machines {
        let expected = "claim:1 provision:1 install:1 test:1 install:2 test:2 \
                        provision:3 install:3 test:3 install:4 test:4 release:4";
        assert_eq!(story(calls, &machine.name), expected);
    }
    assert_eq!(calls.len(), 12 * plan.machines.len());
    for call in calls {
        let (machine, run) = plan.runs().find(|(_, run)| run.id == call.env["RIGPLAN_RUN"]).unwrap();
        let expected = [
            ("RIGPLAN_MACHINE", machine.name.clone()),
            ("RIGPLAN_RESULTS", format!("results/{}", run.id)),
            ("RIGPLAN_PART_CPU", machine.parts["cpu"].clone()),
            ("RIG_CPU_UARCH", machine.hardware["cpu_uarch"].to_string()),
            ("RIG_OS", run.software["OS"].to_string()),
            ("RIG_SIZE_GB", run.software["size GB"].to_string()),
            ("RIG_NOTE", run.software["note"].to_string()),
        ];
        for (name, value) in expected {
            assert_eq!(call.env[name], value, "{name} in {}", run.id);
        }
        let host = plan.inputs.pipeline.machines.get(&machine.name).and_then(|agent| agent.variables.get("HOST"));
        assert_eq!(call.env.get("HOST"), host.map(ToString::to_string).as_ref());
    }
}

/// A program that `npm ci` installs for these tests.
pub fn node_tool(name: &str) -> Command {
    Command::new(project(&format!("tests/pipelines/node/node_modules/.bin/{name}")))
}

/// The standard output of a program that must succeed.
#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command:?}\n{text}\n{}", String::from_utf8_lossy(&output.stderr));
    text
}
