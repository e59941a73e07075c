//! `inventory check`.

use itertools::Itertools;

use super::{Origin, Outcome, Settings, terminal};
use crate::inventory::{Inventory, Lab, Review, review};
use crate::model::{self, Parameter};
use crate::words::counted;
use crate::{Error, Mistake, Result};

/// Reports parts that fit nothing, accepted values that no part has, blank cells and likely typos
#[derive(clap::Args)]
#[command(after_help = "The exit code is 1 if there is a fault, and 0 if there are only notes.

Example:
  rigplan inventory check --db lab.db")]
pub struct Check {
    #[command(flatten)]
    origin: Origin,
}

impl Check {
    pub(super) fn run(self, settings: &Settings) -> Result<Outcome> {
        let mut warnings = Vec::new();
        let mut inventory = super::read(self.origin.db.as_deref(), settings, |found| warnings = found)?;
        inventory.ignore_columns(&settings.ignore_columns)?;
        let lab = Lab::new(&inventory, &settings.slots)?;
        let Review { faults, mut notes } = review(&inventory, &lab);
        notes.extend(read_rules(&inventory, &lab)?);
        notes.extend(warnings.into_iter().filter(|warning| !faults.contains(warning)));
        let labelled = faults.iter().map(|fault| ("fault", fault)).chain(notes.iter().map(|note| ("note", note)));
        let remarks = labelled.map(|(label, remark)| format!("{label}: {remark}\n")).join("");
        let counts = [(inventory.parts.len(), "part"), (faults.len(), "fault"), (notes.len(), "note")];
        terminal::print(format!("{remarks}{}\n", counts.map(|(count, noun)| counted(count, noun)).join(", ")))?;
        Ok(if faults.is_empty() { Outcome::Done } else { Outcome::Finding })
    }
}

/// Reads the rules, and returns a remark for each value that they name and no part has.
fn read_rules(inventory: &Inventory, lab: &Lab) -> Result<Vec<Mistake>> {
    let Some(rules) = &inventory.rules else { return Ok(Vec::new()) };
    let hardware = lab.attributes.iter().map(|attribute| Parameter::new(&attribute.name, attribute.values.clone()));
    let lacking = model::read_rules(rules, &hardware.collect_vec())?.lacking;
    let remark = |lacking: model::Lacking| {
        let name = &lab.attributes[lacking.parameter].name;
        rules.mistake(lacking.line, format_args!("no available part has {name} = {}", lacking.value))
    };
    Ok(lacking.into_iter().map(remark).collect())
}

/// What is wrong in the rules, if the rest of the inventory is whole enough to tell.
pub(super) fn rule_mistakes(inventory: &Inventory, settings: &Settings) -> Vec<Mistake> {
    match Lab::new(inventory, &settings.slots).map(|lab| read_rules(inventory, &lab)) {
        Ok(Err(Error::Input(mistakes))) => mistakes,
        _ => Vec::new(),
    }
}
