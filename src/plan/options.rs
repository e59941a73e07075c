//! What a lab asks of its plan: strength, budgets, priorities and costs.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inventory::Slots;
use crate::model::Value;

/// Values by the name of their parameter or attribute.
pub type Values = IndexMap<String, Value>;

/// How machines are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Rate each machine by what it adds to the others, and generate runs for the whole lab at once.
    #[default]
    #[serde(alias = "default")]
    #[value(alias = "default")]
    Joint,
    /// The published baseline, SysCCIT: rate each machine alone and take the best first.
    Ranked,
}

/// Everything but the model and the inventory that decides a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// How many values a tuple has. Without it, as many as the model asks for, or else 2.
    pub strength: Option<usize>,
    /// How machines are chosen.
    pub method: Method,
    /// The strength of the base configurations of the ranked method.
    pub base_strength: usize,
    /// Build at most so many machines.
    pub max_machines: Option<usize>,
    /// Make at most so many runs.
    pub max_runs: Option<usize>,
    /// End within so many hours, with the machines working side by side.
    pub max_hours: Option<f64>,
    /// When replanning, move at most so many parts beyond those that mend broken machines.
    pub max_moves: Option<usize>,
    /// The slots of a machine, where they are not one for each kind.
    pub slots: Slots,
    /// Combinations that some run must hold.
    pub require: Vec<Values>,
    /// For a parameter, the weights of its values. A value that is not listed weighs 1.
    pub weights: IndexMap<String, IndexMap<String, u32>>,
    /// Attributes that earn no coverage. Constraints still see them.
    pub ignore: Vec<String>,
    /// For a numeric attribute, the names of its bands, each with the least number in it.
    pub bands: IndexMap<String, IndexMap<String, f64>>,
    /// Parameters that are covered at a higher strength.
    pub groups: Vec<Group>,
    /// Machines that are built as given: for a name, the ids of its parts.
    pub pinned: IndexMap<String, Vec<String>>,
    /// The minutes that a run takes, without its setup.
    pub run_minutes: f64,
    /// The minutes that it takes to change a parameter between two runs.
    pub setup_minutes: IndexMap<String, f64>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            strength: None,
            method: Method::default(),
            base_strength: 2,
            max_machines: None,
            max_runs: None,
            max_hours: None,
            max_moves: None,
            slots: Slots::default(),
            require: Vec::new(),
            weights: IndexMap::new(),
            ignore: Vec::new(),
            bands: IndexMap::new(),
            groups: Vec::new(),
            pinned: IndexMap::new(),
            run_minutes: 10.0,
            setup_minutes: IndexMap::new(),
        }
    }
}

/// Parameters that are covered at a strength of their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// Software parameters and hardware attributes.
    pub parameters: Vec<String>,
    /// How many values their tuples have.
    pub strength: usize,
}

/// What earlier results say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Experience {
    /// The minutes that a run has been measured to take. They replace [`Options::run_minutes`].
    pub run_minutes: Option<f64>,
    /// Combinations that failed lately, worst first. Runs that hold them go first; those that the
    /// lab or the model no longer has are passed over.
    pub run_first: Vec<Values>,
}
