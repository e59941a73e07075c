//! For people at the bench: a build sheet for each machine, and a spreadsheet of runs.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::Consumer;
use super::template::{embedded, fill};
use crate::Result;
use crate::import::table::to_csv;
use crate::inventory::Part;
use crate::plan::{Machine, Plan, Values};

/// `sheets.html`: a page to print for each machine.
pub struct Sheet;

impl Sheet {
    /// What the sheets say.
    pub fn data(plan: &Plan) -> impl Serialize {
        #[derive(Serialize)]
        struct Sheets<'a> {
            replanned: bool,
            /// The previous machines that only give parts away.
            retired: Vec<Page<'a>>,
            machines: Vec<Page<'a>>,
        }
        let shelf = Shelf::new(plan);
        let retired = plan.changes.iter().flat_map(|changes| &changes.retired);
        Sheets {
            replanned: plan.changes.is_some(),
            retired: retired.map(|name| Page { name, moves: shelf.moves(name), ..Page::default() }).collect(),
            machines: plan.machines.iter().map(|machine| shelf.page(machine)).collect(),
        }
    }
}

impl Consumer for Sheet {
    fn file_name(&self) -> &str {
        "sheets.html"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        fill(&embedded!("sheets.html.tera"), &Sheet::data(plan))
    }
}

#[derive(Default, Serialize)]
struct Page<'a> {
    name: &'a str,
    parts: Vec<Line<'a>>,
    hardware: Option<&'a Values>,
    moves: Vec<String>,
    runs: usize,
    hours: String,
}

/// A part, as one who must find it needs to know it.
#[derive(Serialize)]
pub(super) struct Line<'a> {
    slot: &'a str,
    id: &'a str,
    model: &'a str,
    location: &'a str,
    built_into: &'a str,
    notes: &'a str,
}

/// The inventory's parts, by the names that a plan gives their units.
pub(super) struct Shelf<'a> {
    plan: &'a Plan,
    parts: HashMap<&'a str, &'a Part>,
}

impl<'a> Shelf<'a> {
    pub fn new(plan: &'a Plan) -> Shelf<'a> {
        Shelf { plan, parts: plan.inputs.inventory.parts.iter().map(|part| (part.id.as_str(), part)).collect() }
    }

    fn part(&self, id: &str) -> Option<&'a Part> {
        self.parts.get(id).or_else(|| self.parts.get(id.rsplit_once('#')?.0)).copied()
    }

    /// The line of the part `id`. With no `slot`, its kind stands in.
    pub fn line(&self, slot: Option<&'a str>, id: &'a str) -> Line<'a> {
        let cell = |of: fn(&Part) -> &str| self.part(id).map_or("", of);
        Line {
            slot: slot.unwrap_or_else(|| cell(|part| &part.kind)),
            id,
            model: cell(|part| &part.model),
            location: cell(|part| &part.location),
            built_into: cell(|part| &part.built_into),
            notes: cell(|part| &part.notes),
        }
    }

    pub fn lines(&self, machine: &'a Machine) -> Vec<Line<'a>> {
        machine.parts.iter().map(|(slot, id)| self.line(Some(slot), id)).collect()
    }

    /// What leaves a machine, then what enters it.
    fn moves(&self, machine: &str) -> Vec<String> {
        let moves = || self.plan.changes.iter().flat_map(|changes| &changes.moves);
        let leaving = moves().filter(|step| step.from.as_deref() == Some(machine));
        let entering = moves().filter(|step| step.to.as_deref() == Some(machine) && step.from != step.to);
        leaving.chain(entering).map(ToString::to_string).collect()
    }

    fn page(&self, machine: &'a Machine) -> Page<'a> {
        Page {
            name: &machine.name,
            parts: self.lines(machine),
            hardware: Some(&machine.hardware),
            moves: self.moves(&machine.name),
            runs: machine.runs.len(),
            hours: format!("{:.1}", machine.minutes / 60.0),
        }
    }
}

/// `runs.csv`: a row for each run, safe to open in a spreadsheet.
pub struct Csv;

impl Csv {
    /// The rows, each as an object.
    pub fn data(plan: &Plan) -> impl Serialize {
        let (header, rows) = table(plan);
        rows.map(|row| header.iter().cloned().zip(row).collect::<IndexMap<_, _>>()).collect_vec()
    }
}

impl Consumer for Csv {
    fn file_name(&self) -> &str {
        "runs.csv"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        let (header, rows) = table(plan);
        Ok(to_csv(std::iter::once(header).chain(rows)))
    }

    fn wrote(&self, start: &str) -> bool {
        start.starts_with("run,machine,part_")
    }
}

fn table(plan: &Plan) -> (Vec<String>, impl Iterator<Item = Vec<String>>) {
    let slots = plan.machines.iter().flat_map(|machine| machine.parts.keys()).unique().collect_vec();
    let known = plan.machines.iter().flat_map(|machine| machine.hardware.keys());
    let attributes = plan.parameters.hardware.iter().chain(known).unique().collect_vec();
    let parameters = attributes.into_iter().chain(&plan.parameters.software).collect_vec();
    let own =
        ["run".to_owned(), "machine".to_owned()].into_iter().chain(slots.iter().map(|slot| format!("part_{slot}")));
    // A parameter keeps its name, even one of ours.
    let distinct = |name: String| if parameters.contains(&&name) { format!("rigplan_{name}") } else { name };
    let header = own.map(distinct).chain(parameters.iter().map(|&name| name.clone())).collect();
    let rows = plan.runs().map(move |(machine, run)| {
        let parts = slots.iter().map(|&slot| machine.parts.get(slot).cloned());
        let values = parameters.iter().map(|&name| run.software.get(name).or_else(|| machine.hardware.get(name)));
        let cells = parts.chain(values.map(|value| value.map(ToString::to_string))).map(Option::unwrap_or_default);
        [run.id.clone(), machine.name.clone()].into_iter().chain(cells).collect()
    });
    (header, rows)
}
