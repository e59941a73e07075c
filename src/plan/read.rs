//! Reads `plan.json`, and refuses what a consumer could not rely on.

use itertools::Itertools;
use serde::Deserialize;

use super::{Machine, Plan};
use crate::{Error, Mistake, Result, Source};

const HELP: &str = "make the plan again with `rigplan plan`";

impl Plan {
    /// Reads the text of a `plan.json`.
    ///
    /// In the result, machine names, run ids, parameter names and used parts are unique, a run id is
    /// safe as a folder name, each run has exactly the software parameters, and no time is negative.
    pub fn read(source: &Source) -> Result<Plan> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let damaged = |error: serde_json::Error| {
            Mistake::new(format_args!("this is not a plan, or it is damaged: {error}")).at(&source.name).help(HELP)
        };
        let Header { format } = serde_json::from_str(&source.text).map_err(damaged)?;
        if format > Plan::FORMAT.into() {
            let cause = format!("this plan has format {format}, and this rigplan reads up to {}", Plan::FORMAT);
            return Err(Mistake::new(cause).at(&source.name).help("install a newer rigplan").into());
        }
        let plan: Plan = serde_json::from_str(&source.text).map_err(damaged)?;
        let mistake = |fault| Mistake::new(format_args!("this plan is damaged: {fault}")).at(&source.name).help(HELP);
        Error::check(plan.faults().into_iter().map(mistake).collect())?;
        Ok(plan)
    }

    /// The text of `plan.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a plan has only text keys") + "\n"
    }

    fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut unique = |noun: &str, names: Vec<&str>| {
            faults.extend(names.into_iter().duplicates().map(|name| format!("it has {noun} `{name}` twice")));
        };
        unique("the parameter", self.parameters.all().collect());
        unique("the machine", self.machines.iter().map(|machine| &*machine.name).collect());
        unique("the run", self.runs().map(|(_, run)| &*run.id).collect());
        unique("the part", self.machines.iter().flat_map(|machine| machine.parts.values()).map(|id| &**id).collect());

        let (covered, possible) = (self.coverage.covered, self.coverage.possible);
        let adds: u128 = self.runs().map(|(_, run)| u128::from(run.adds)).sum();
        let machine_adds: u128 = self.machines.iter().map(|machine| u128::from(machine.adds)).sum();
        let times = [self.hours, self.run_minutes].into_iter().chain(self.setup_minutes.values().copied());
        let mut times = times.chain(self.machines.iter().map(|machine| machine.minutes));
        let checks = [
            (self.format > 0, "its format is 0"),
            ((1..=super::MOST_STRENGTH).contains(&self.strength), "its strength is out of range"),
            (
                (covered..=possible).contains(&self.coverage.bound.unwrap_or(possible)),
                "covered, bound and possible are not in rising order",
            ),
            (adds.max(machine_adds) <= possible.into(), "its runs add more tuples than are possible"),
            (times.all(|time| time >= 0.0), "it has a negative time"),
            (
                self.setup_minutes.keys().all(|name| self.parameters.software.contains(name)),
                "it has a setup time for something that is no software parameter",
            ),
        ];
        faults.extend(checks.into_iter().filter(|(holds, _)| !holds).map(|(_, fault)| fault.to_owned()));
        faults.extend(self.machines.iter().filter_map(|machine| self.fault_of(machine)));
        faults
    }

    fn fault_of(&self, machine: &Machine) -> Option<String> {
        if machine.name.trim().is_empty() {
            return Some("a machine has no name".into());
        }
        let software = &self.parameters.software;
        machine.runs.iter().find_map(|run| {
            let id = &run.id;
            let plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
            if id.is_empty() || !id.chars().all(plain) {
                Some(format!("the run id `{id}` is not made of letters, digits, `-` and `_`"))
            } else if let Some(name) = software.iter().find(|name| !run.software.contains_key(*name)) {
                Some(format!("run {id} has no value for `{name}`"))
            } else {
                let stranger = run.software.keys().chain(&run.setup).find(|name| !software.contains(name))?;
                Some(format!("run {id} names `{stranger}`, which is no software parameter"))
            }
        })
    }
}
