//! What the report's scripts read. `templates/report/data.d.ts` describes it from their side.

use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use crate::history::{Achieved, RunStatus, Status};
use crate::model::Value;
use crate::output::bench::{Line, Shelf};
use crate::plan::gaps::{Cause, Gaps, Pair, Pairs, worded};
use crate::plan::{self, Coverage, Plan};

#[derive(Serialize)]
pub(super) struct Data<'a> {
    coverage: Coverage,
    hardware: Vec<Parameter<'a>>,
    software: Vec<Parameter<'a>>,
    machines: Vec<Machine<'a>>,
    moves: Vec<String>,
    pairs: Option<String>,
    causes: &'a [Cause],
    absent: Vec<Absent<'a>>,
    spare: Vec<Spare<'a>>,
    results: Option<Results<'a>>,
}

#[derive(Serialize)]
struct Parameter<'a> {
    name: &'a str,
    values: Vec<String>,
    /// Where its first value stands in the table of pairs, and how many of its values are there.
    first: usize,
    mapped: usize,
    #[serde(skip)]
    indices: IndexSet<&'a Value>,
}

#[derive(Serialize)]
struct Machine<'a> {
    name: &'a str,
    adds: u64,
    minutes: f64,
    parts: Vec<Line<'a>>,
    values: Vec<Option<usize>>,
    runs: Vec<Run<'a>>,
}

#[derive(Serialize)]
struct Run<'a> {
    id: &'a str,
    adds: u64,
    values: Vec<Option<usize>>,
}

#[derive(Serialize)]
struct Absent<'a> {
    what: String,
    reason: &'a str,
}

#[derive(Serialize)]
struct Spare<'a> {
    #[serde(flatten)]
    part: Line<'a>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Results<'a> {
    coverage: Achieved,
    runs: &'a [RunStatus],
    failures: Vec<Failure<'a>>,
}

#[derive(Serialize)]
struct Failure<'a> {
    tests: &'a [String],
    lines: &'a [String],
}

impl<'a> Data<'a> {
    pub fn new(plan: &'a Plan, gaps: &'a Gaps, status: Option<&'a Status>) -> Data<'a> {
        let shelf = Shelf::new(plan);
        let parameter = |name: &'a String| Parameter::new(plan, name, gaps.pairs.as_ref());
        let hardware = plan.parameters.hardware.iter().map(parameter).collect_vec();
        let software = plan.parameters.software.iter().map(parameter).collect_vec();
        let spare = gaps.spare.iter().map(|spare| Spare { part: shelf.line(None, &spare.part), reason: &spare.reason });
        Data {
            coverage: super::coverage(plan, gaps),
            machines: plan.machines.iter().map(|machine| Machine::new(machine, &shelf, &hardware, &software)).collect(),
            hardware,
            software,
            moves: plan.changes.iter().flat_map(|changes| &changes.moves).map(ToString::to_string).collect(),
            pairs: gaps.pairs.as_ref().map(letters),
            causes: &gaps.causes,
            absent: absent(plan, gaps),
            spare: spare.collect(),
            results: status.map(Results::new),
        }
    }
}

fn letters(pairs: &Pairs) -> String {
    let values = pairs.parameters.iter().map(|(_, values)| values.len()).sum();
    let letter = |state| match state {
        Pair::Covered => 'c',
        Pair::Missing => 'm',
        Pair::Forbidden => 'f',
        Pair::Unbuildable => 'u',
    };
    (0..values).flat_map(|a| (0..a).map(move |b| letter(pairs.get(a, b)))).collect()
}

impl<'a> Parameter<'a> {
    /// Its values in the table of pairs, then any others that runs hold.
    fn new(plan: &'a Plan, name: &'a str, pairs: Option<&'a Pairs>) -> Parameter<'a> {
        let table = pairs.map_or(&[][..], |pairs| &pairs.parameters);
        let mapped = table.iter().find(|entry| entry.0 == name).map_or(&[][..], |entry| &entry.1);
        let held = plan.runs().filter_map(|(machine, run)| machine.value(run, name));
        let indices: IndexSet<&Value> = mapped.iter().chain(held).collect();
        Parameter {
            name,
            values: indices.iter().map(ToString::to_string).collect(),
            first: table.iter().take_while(|entry| entry.0 != name).map(|entry| entry.1.len()).sum(),
            mapped: mapped.len(),
            indices,
        }
    }

    fn index(&self, value: Option<&Value>) -> Option<usize> {
        self.indices.get_index_of(value?)
    }
}

impl<'a> Machine<'a> {
    fn new(
        machine: &'a plan::Machine,
        shelf: &Shelf<'a>,
        hardware: &[Parameter<'_>],
        software: &[Parameter<'_>],
    ) -> Self {
        let indices = |parameters: &[Parameter<'_>], run: &plan::Run| {
            parameters.iter().map(|parameter| parameter.index(machine.value(run, parameter.name))).collect()
        };
        let run = |run: &'a plan::Run| Run { id: &run.id, adds: run.adds, values: indices(software, run) };
        Machine {
            name: &machine.name,
            adds: machine.adds,
            minutes: machine.minutes,
            parts: shelf.lines(machine),
            values: indices(hardware, &plan::Run::default()),
            runs: machine.runs.iter().map(run).collect(),
        }
    }
}

impl<'a> Results<'a> {
    fn new(status: &'a Status) -> Results<'a> {
        let failures = status.failures.iter().map(|failure| Failure { tests: &failure.tests, lines: &failure.lines });
        Results { coverage: status.coverage, runs: &status.runs, failures: failures.collect() }
    }
}

/// Required combinations that no run holds, then the lab's values, then those that only the model has.
fn absent<'a>(plan: &'a Plan, gaps: &'a Gaps) -> Vec<Absent<'a>> {
    let unmet = plan.unmet.iter().map(|unmet| (format!("{} (required)", worded(&unmet.values)), &unmet.reason));
    let values = gaps.uncovered.iter().chain(&plan.lacking);
    let values = values.map(|gap| (format!("{}={}", gap.parameter, gap.value), &gap.reason));
    unmet.chain(values).map(|(what, reason)| Absent { what, reason }).collect()
}
