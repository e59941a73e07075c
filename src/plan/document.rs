//! The plan, field for field as `plan.json` holds it.

use std::collections::HashSet;
use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Options, Pipeline, Values};
use crate::Source;
use crate::inventory::Inventory;
use crate::model::Value;
use crate::suite::Effort;

/// Which machines to build, what to run on each, and what remains untested.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// The version of this format.
    pub format: u32,
    /// How many values a tuple has.
    pub strength: usize,
    /// The parameters that earn coverage.
    pub parameters: Parameters,
    /// The machines, most valuable first.
    pub machines: Vec<Machine>,
    /// How much the runs cover.
    pub coverage: Coverage,
    /// The estimated hours until the slowest machine ends.
    #[serde(default)]
    pub hours: f64,
    /// The minutes that a run is taken to last, without its setup.
    #[serde(default)]
    pub run_minutes: f64,
    /// The costly software parameters, costliest first, with the minutes that changing each takes.
    #[serde(default)]
    pub setup_minutes: IndexMap<String, f64>,
    /// Every value that no run holds.
    pub uncovered: Vec<Uncovered>,
    /// Hardware values that the model names, and no available part has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacking: Vec<Uncovered>,
    /// What was accepted in the inputs, but may not be what their author meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Required combinations that no run holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmet: Vec<Unmet>,
    /// The ids of the usable parts that stay on the shelf.
    #[serde(default)]
    pub spare: Vec<String>,
    /// What differs from the previous plan, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// What the plan was made from.
    pub inputs: Inputs,
}

/// The names of the parameters that earn coverage.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Parameters {
    /// Attributes of parts, without the ignored ones.
    pub hardware: Vec<String>,
    /// The model's parameters.
    pub software: Vec<String>,
}

/// Parts that fit together, and the runs on them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Machine {
    /// Unique in the plan.
    pub name: String,
    /// The id of the part in each slot. An optional slot that stays empty is left out.
    pub parts: IndexMap<String, String>,
    /// The true value of each attribute, ignored ones included. An unknown one is left out.
    pub hardware: Values,
    /// For each attribute that is counted in bands, its band.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub bands: Values,
    /// The tuples that its runs add to those of the machines before it.
    #[serde(default)]
    pub adds: u64,
    /// The estimated minutes of its runs and their setups.
    #[serde(default)]
    pub minutes: f64,
    /// The runs, in the order in which to make them.
    pub runs: Vec<Run>,
}

/// A value for each software parameter, on one machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// Unique in the plan. It follows from the part ids and the software values.
    pub id: String,
    /// The values, in the model's order.
    pub software: Values,
    /// The costly parameters that differ from the run before: on a machine's first run, all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<String>,
    /// The tuples that it adds to all runs listed before it.
    #[serde(default)]
    pub adds: u64,
}

/// Counts of tuples: `covered <= bound <= possible`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// Those that some run holds.
    pub covered: u64,
    /// Those that a valid run on some buildable machine could hold, were parts not scarce.
    pub possible: u64,
    /// No plan from these parts, within these budgets, covers more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<u64>,
}

/// A value that no run holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Uncovered {
    /// A software parameter or a hardware attribute.
    pub parameter: String,
    /// Its value.
    pub value: Value,
    /// Why, in words.
    pub reason: String,
}

/// A required combination that no run holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unmet {
    /// The combination.
    pub values: Values,
    /// Why, in words.
    pub reason: String,
}

/// The way from the previous plan to this one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    /// The parts to move.
    pub moves: Vec<Move>,
    /// The tuples that the moves add to what the intact machines cover.
    pub gain: u64,
    /// The names of the previous machines that are no longer used.
    pub retired: Vec<String>,
    /// How many runs keep their ids.
    pub kept_runs: usize,
}

/// One part to put into a machine, or back on the shelf.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    /// The part's id.
    pub part: String,
    /// The slot that it goes to, or else the one that it leaves.
    pub slot: String,
    /// The machine that has it now, or none for the shelf.
    pub from: Option<String>,
    /// The machine that gets it, or none for the shelf.
    pub to: Option<String>,
    /// The part that has to come out of that slot first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
}

/// What a plan was made from, and all that is needed to make it again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inputs {
    /// The model's text, under the name of its file.
    pub model: Source,
    /// The parts.
    pub inventory: Inventory,
    /// Strength, budgets, priorities and costs.
    #[serde(default)]
    pub options: Options,
    /// Hooks, and the real machines behind the names.
    #[serde(default)]
    pub pipeline: Pipeline,
    /// How much work followed construction.
    #[serde(default)]
    pub effort: Effort,
    /// The seed of the search.
    #[serde(default)]
    pub seed: u64,
}

impl Plan {
    /// The format that this release writes, and the newest that it reads.
    pub const FORMAT: u32 = 1;

    /// Every run with its machine, in the plan's order.
    pub fn runs(&self) -> impl Iterator<Item = (&Machine, &Run)> {
        self.machines.iter().flat_map(|machine| machine.runs.iter().map(move |run| (machine, run)))
    }

    /// The ids of the parts that its machines use.
    pub fn used_parts(&self) -> HashSet<&str> {
        self.machines.iter().flat_map(|machine| machine.parts.values()).map(String::as_str).collect()
    }
}

impl Parameters {
    /// Hardware, then software.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.hardware.iter().chain(&self.software).map(String::as_str)
    }
}

impl Machine {
    /// The value that `run` on this machine covers for a parameter: of a banded attribute, the band.
    pub fn value<'a>(&'a self, run: &'a Run, parameter: &str) -> Option<&'a Value> {
        [&run.software, &self.bands, &self.hardware].into_iter().find_map(|values| values.get(parameter))
    }

    /// Its runs, in stretches that share one setup.
    pub fn setup_groups(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|_, next| next.setup.is_empty())
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "take {} from {}, ", self.part, self.from.as_deref().unwrap_or("the shelf"))?;
        match &self.to {
            Some(machine) => write!(f, "put it in {machine}")?,
            None => f.write_str("put it on the shelf")?,
        }
        self.replaces.iter().try_for_each(|part| write!(f, " in place of {part}"))
    }
}
