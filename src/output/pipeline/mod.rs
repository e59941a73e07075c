//! Pipelines: what each hook is called with, and the file that makes a CI service call it.

mod jenkins;
mod jobs;
mod services;
mod variables;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

pub use jenkins::Jenkinsfile;
pub use services::{GitHub, GitLab};

use crate::plan::{Hook, Machine, Plan};
use crate::{Result, words};
use variables::{Names, Variables};

/// A hook without a timeout gets this long, or [`TIMEOUT_FACTOR`] times its estimate if that is longer.
const DEFAULT_TIMEOUT_MINUTES: f64 = 60.0;
const TIMEOUT_FACTOR: f64 = 3.0;

const NO_TEST_HOOK: &str = "No test hook is set, so nothing would be tested. \
    In rigplan.toml, set `test` under [hooks] to the command that runs your tests, and plan again.";

/// A plan as a pipeline sees it, with every default filled in.
pub(super) struct Lab<'a> {
    hooks: Vec<Step<'a>>,
    machines: Vec<Rig<'a>>,
    /// The names of the variables of the software parameters, in the model's order.
    software: Vec<String>,
    /// Why the pipeline must fail at once, if it must.
    refusal: Option<&'static str>,
}

#[derive(Serialize)]
struct Step<'a> {
    name: &'static str,
    command: &'a str,
    label: Option<&'a str>,
    seconds: u32,
    retries: u8,
    secrets: &'a [String],
}

struct Rig<'a> {
    name: &'a str,
    /// A Jenkins label expression.
    label: String,
    minutes: f64,
    variables: Variables,
    runs: Vec<Turn<'a>>,
}

struct Turn<'a> {
    id: &'a str,
    /// Equal for those runs of a machine that agree in every costly setting.
    setup: usize,
    provision: bool,
    /// In the order of [`Lab::software`].
    values: Vec<String>,
}

impl<'a> Lab<'a> {
    pub fn new(plan: &'a Plan) -> Result<Lab<'a>> {
        let names = Names::new(plan)?;
        let hooks = steps(plan);
        let tests = hooks.iter().any(|hook| hook.name == "test");
        let busy = plan.machines.iter().filter(|machine| !machine.runs.is_empty());
        Ok(Lab {
            hooks,
            machines: busy.map(|machine| Rig::new(plan, machine, &names)).collect(),
            software: names.software,
            refusal: (!tests).then_some(NO_TEST_HOOK),
        })
    }

    fn hook(&self, name: &str) -> Option<&Step<'a>> {
        self.hooks.iter().find(|hook| hook.name == name)
    }

    pub fn hooks_by_name(&self) -> impl Serialize {
        self.hooks.iter().map(|hook| (hook.name, hook)).collect::<IndexMap<_, _>>()
    }

    /// The machines, with all the variables of each run spelled out.
    pub fn machines_in_full(&self) -> impl Serialize {
        let run = |rig: &Rig<'_>, run: &Turn<'_>| {
            let own =
                [("RIGPLAN_RUN".into(), run.id.into()), ("RIGPLAN_RESULTS".into(), format!("results/{}", run.id))];
            let software = self.software.iter().cloned().zip(run.values.iter().cloned());
            let variables: Variables = rig.variables.clone().into_iter().chain(own).chain(software).collect();
            json!({ "id": run.id, "provision": run.provision, "variables": variables })
        };
        let machine = |rig: &Rig<'_>| {
            let runs = rig.runs.iter().map(|turn| run(rig, turn)).collect_vec();
            json!({ "name": rig.name, "label": rig.label, "variables": rig.variables, "runs": runs })
        };
        self.machines.iter().map(machine).collect_vec()
    }
}

fn steps(plan: &Plan) -> Vec<Step<'_>> {
    let set = plan.inputs.pipeline.hooks.iter().filter(|(_, hook)| !hook.command.trim().is_empty());
    set.map(|(name, hook)| Step::new(plan, name, hook)).collect()
}

impl<'a> Step<'a> {
    fn new(plan: &Plan, name: &'static str, hook: &'a Hook) -> Step<'a> {
        let estimate = match name {
            "test" | "install" => plan.run_minutes,
            "provision" => plan.setup_minutes.values().sum(),
            _ => 0.0,
        };
        let default = (estimate * TIMEOUT_FACTOR).max(DEFAULT_TIMEOUT_MINUTES).ceil() * 60.0;
        Step {
            name,
            command: &hook.command,
            label: hook.label.as_deref().filter(|label| !label.trim().is_empty()),
            seconds: hook.timeout.map_or(default as u32, |timeout| timeout.seconds),
            retries: hook.retries,
            secrets: &hook.secrets,
        }
    }
}

impl<'a> Rig<'a> {
    fn new(plan: &'a Plan, machine: &'a Machine, names: &Names) -> Rig<'a> {
        let agent = plan.inputs.pipeline.machines.get(&machine.name);
        // An empty label would match any agent, and so test the wrong hardware.
        let mut labels =
            agent.and_then(|agent| agent.label.as_ref()).into_iter().chain(&plan.inputs.pipeline.hooks.label);
        let label = labels.find(|label| !label.trim().is_empty()).cloned();
        let mut setups = IndexSet::new();
        let mut previous = None;
        let runs = machine.runs.iter().map(|run| {
            let setup =
                setups.insert_full(plan.setup_minutes.keys().map(|name| run.software.get(name)).collect_vec()).0;
            let value = |name| run.software.get(name).map(ToString::to_string).unwrap_or_default();
            let values = plan.parameters.software.iter().map(value).collect();
            Turn { id: &run.id, setup, provision: previous.replace(setup) != Some(setup), values }
        });
        Rig {
            name: &machine.name,
            label: label.unwrap_or_else(|| label_of(&machine.name)),
            minutes: machine.minutes,
            variables: names.of(machine, agent),
            runs: runs.collect(),
        }
    }
}

impl Turn<'_> {
    /// Its id, setup and values, with `|` between them.
    fn row(&self, escape: impl Fn(&str) -> String) -> String {
        let start = [escape(self.id), self.setup.to_string()];
        start.into_iter().chain(self.values.iter().map(|value| escape(value))).join("|")
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// The label expression that matches just `name`.
fn label_of(name: &str) -> String {
    if name.chars().all(is_plain) { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}

/// What in a plan's pipeline settings may not be what the lab meant.
pub fn warnings(plan: &Plan) -> Vec<String> {
    let pipeline = &plan.inputs.pipeline;
    let names = plan.machines.iter().map(|machine| machine.name.as_str()).collect_vec();
    let strangers = pipeline.machines.keys().filter(|name| !names.contains(&name.as_str()));
    let unknown =
        |name: &String| format!("[machines.{name}] is no machine of this plan; {}", words::suggest(name, &names));
    let mut warnings = strangers.map(unknown).collect_vec();
    if !steps(plan).iter().any(|hook| hook.name == "test") {
        warnings.push("the pipeline will fail until rigplan.toml sets `test` under [hooks]".into());
    }
    if pipeline.hooks.provision.is_some() && plan.setup_minutes.is_empty() {
        let cause = "no setting is costly, so `provision` runs only once on each machine";
        warnings.push(format!("{cause}; list the settings that it applies under [setup_minutes]"));
    }
    warnings
}
