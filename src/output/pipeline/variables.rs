//! The names under which hooks get their values.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::plan::{Agent, Machine, Plan};
use crate::{Error, Mistake, Result};

pub(super) type Variables = IndexMap<String, String>;

/// The variable of each parameter and slot. No two share one, whatever their case.
pub(super) struct Names {
    pub software: Vec<String>,
    hardware: HashMap<String, String>,
    slots: HashMap<String, String>,
}

impl Names {
    pub fn new(plan: &Plan) -> Result<Names> {
        let attributes = plan.machines.iter().flat_map(|machine| machine.hardware.keys()).unique().collect_vec();
        let slots = plan.machines.iter().flat_map(|machine| machine.parts.keys()).unique().collect_vec();
        let named =
            |prefix, names: &[&String]| names.iter().map(|&name| (name.clone(), variable(prefix, name))).collect();
        let parameters = plan.parameters.software.iter().chain(attributes.iter().copied());
        let mut mistakes = clashes("RIG_", "parameters", parameters);
        mistakes.extend(clashes("RIGPLAN_PART_", "slots", slots.iter().copied()));
        for (machine, agent) in &plan.inputs.pipeline.machines {
            let place = format!("[machines.{machine}]");
            mistakes.extend(misnamed(agent.variables.keys()).into_iter().map(|mistake| mistake.at(&place)));
        }
        for (name, hook) in plan.inputs.pipeline.hooks.iter() {
            let place = format!("the secrets of the {name} hook");
            mistakes.extend(misnamed(hook.secrets.iter()).into_iter().map(|mistake| mistake.at(&place)));
        }
        Error::check(mistakes)?;
        Ok(Names {
            software: plan.parameters.software.iter().map(|name| variable("RIG_", name)).collect(),
            hardware: named("RIG_", &attributes),
            slots: named("RIGPLAN_PART_", &slots),
        })
    }

    /// What every hook on `machine` gets, whatever the run.
    pub fn of(&self, machine: &Machine, agent: Option<&Agent>) -> Variables {
        let mut variables = Variables::from([("RIGPLAN_MACHINE".to_owned(), machine.name.clone())]);
        variables.extend(machine.parts.iter().map(|(slot, id)| (self.slots[slot].clone(), id.clone())));
        variables.extend(machine.hardware.iter().map(|(name, value)| (self.hardware[name].clone(), value.to_string())));
        let own = agent.into_iter().flat_map(|agent| &agent.variables);
        variables.extend(own.map(|(name, value)| (name.clone(), value.to_string())));
        variables
    }
}

/// A shell reads only ASCII names, so another letter stands as its code point: `č` as `U010C`.
fn variable(prefix: &str, name: &str) -> String {
    let spell = |c: char| match c {
        'A'..='Z' | '0'..='9' => c.to_string(),
        _ if c.is_alphanumeric() => format!("U{:04X}", c as u32),
        _ => "_".to_owned(),
    };
    prefix.to_owned() + &name.to_uppercase().chars().map(spell).join("")
}

fn clashes<'a>(prefix: &str, noun: &str, names: impl Iterator<Item = &'a String>) -> Vec<Mistake> {
    let mut owners = HashMap::new();
    let clash = |name: &'a String| {
        let shared = variable(prefix, name);
        let other = owners.insert(shared.clone(), name)?;
        let cause = format!("the {noun} `{other}` and `{name}` would both reach the hooks as {shared}");
        Some(Mistake::new(cause).help("rename one of them"))
    };
    names.filter_map(clash).collect()
}

/// The faults among names that the lab chose itself.
fn misnamed<'a>(names: impl Iterator<Item = &'a String>) -> Vec<Mistake> {
    let mut seen = HashMap::new();
    let fault = |name: &'a String| {
        let upper = name.to_uppercase();
        let word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (cause, help) = if !word || name.chars().next().is_none_or(|c| c.is_ascii_digit()) {
            (format!("`{name}` cannot name a variable"), "use letters, digits and `_`, and start with a letter")
        } else if upper.starts_with("RIG_") || upper.starts_with("RIGPLAN_") {
            (format!("`{name}` starts like the variables that rigplan sets"), "drop the RIG_ or RIGPLAN_")
        } else {
            (format!("`{}` and `{name}` are one variable to Jenkins", seen.insert(upper, name)?), "rename one of them")
        };
        Some(Mistake::new(cause).help(help))
    };
    names.filter_map(fault).collect()
}
