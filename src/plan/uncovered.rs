//! The values and required combinations that no run holds, and why.

use std::collections::HashSet;

use itertools::Itertools;

use super::assemble::Draft;
use super::space::{Build, holds};
use super::{Uncovered, Unmet};
use crate::model::{Cell, Lacking, Model, Value};
use crate::suite::Tuple;
use crate::words::{first_few, nearest};

impl Draft<'_> {
    pub(super) fn uncovered(&self, builds: &[Build]) -> Vec<Uncovered> {
        let space = self.space;
        let held: HashSet<(usize, Cell)> =
            self.placed.iter().flat_map(|run| run.row.iter().copied().enumerate()).collect();
        let size = |column: usize| space.hardware.get(column).map_or(space.wishes.columns[column].size, |it| it.known);
        let values =
            space.wishes.groups[0].parameters.iter().flat_map(|&at| (0..size(at) as Cell).map(move |it| (at, it)));
        let uncovered = |(column, cell): (usize, Cell)| Uncovered {
            parameter: space.name(column).to_owned(),
            value: space.value(column, cell).clone(),
            reason: self.reason(builds, &[(column, cell)]),
        };
        values.filter(|value| !held.contains(value)).map(uncovered).collect()
    }

    pub(super) fn unmet(&self, builds: &[Build]) -> Vec<Unmet> {
        let unmet = self.space.wishes.required.iter().filter_map(|requirement| {
            let reason = match &requirement.tuple {
                Ok(tuple) if self.placed.iter().any(|run| holds(&run.row, tuple)) => return None,
                Ok(tuple) => self.reason(builds, tuple),
                Err(reason) => reason.clone(),
            };
            Some(Unmet { values: requirement.values.clone(), reason })
        });
        unmet.collect()
    }

    pub(super) fn lacking(&self) -> Vec<Uncovered> {
        let model = &self.space.model;
        let lacking = model.lacking.iter().map(|lacking| Uncovered {
            parameter: self.space.name(lacking.parameter).to_owned(),
            value: lacking.value.parse().map_or_else(|_| Value::Text(lacking.value.clone()), Value::Integer),
            reason: self.no_part_has(model, lacking),
        });
        lacking.collect()
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let (space, rules) = (self.space, &self.space.rules);
        let lacking = rules.lacking.iter().map(|lacking| {
            format!("{} = {}: {}", space.name(lacking.parameter), lacking.value, self.no_part_has(rules, lacking))
        });
        let listed = (!space.model.test_set.rows.is_empty())
            .then(|| format!("{}: plans do not use the test set; list such runs under `require`", space.model.file));
        let special = space.model.software().iter().filter(|it| it.is_result || it.strength.is_some());
        let special =
            special.map(|it| format!("{}: a plan covers `{}` like any other parameter", space.model.file, it.name));
        space
            .model
            .warnings
            .iter()
            .chain(&rules.warnings)
            .map(ToString::to_string)
            .chain(lacking)
            .chain(listed)
            .chain(special)
            .collect()
    }

    fn no_part_has(&self, model: &Model, lacking: &Lacking) -> String {
        let values = self.space.lab.attributes[self.space.hardware[lacking.parameter].attribute].values.iter();
        let texts = values.map(Value::to_string).collect_vec();
        let near = match nearest(&lacking.value, &texts) {
            Some(near) => format!("the lab's nearest is {near}"),
            None if texts.is_empty() => "the lab's parts leave it blank".to_owned(),
            None => format!("the lab has {}", first_few(&texts, 5)),
        };
        format!("{}:{} names it, but no available part has it; {near}", model.file, lacking.line)
    }

    fn reason(&self, builds: &[Build], tuple: &Tuple) -> String {
        let (space, options) = (self.space, &self.space.inputs.options);
        if let Some(reason) = space.why_impossible(tuple) {
            return reason;
        }
        let budgets = [("max_runs", options.max_runs.is_some()), ("max_hours", options.max_hours.is_some())];
        let budgets = budgets.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name).join(" and ");
        let all = self.rigs.iter().map(|rig| rig.build.clone()).collect_vec();
        if !budgets.is_empty() && space.could_hold(&all, tuple) {
            format!("no run is left for it within {budgets}")
        } else if let Some(parts) = self.parts_elsewhere(builds, tuple) {
            format!("a machine for it needs parts that serve other machines, such as {parts}")
        } else if options.max_machines.is_some_and(|most| builds.len() >= most) {
            "spare parts make a machine for it, but max_machines is reached".into()
        } else if options.max_runs.is_some_and(|most| all.len() >= most) {
            "spare parts make a machine for it, but max_runs leaves it no run".into()
        } else if self.previous.is_some() || options.max_moves.is_some() {
            "spare parts make a machine for it, but that takes more moves than max_moves allows".into()
        } else {
            "spare parts make a machine for it, but the method did not choose one".into()
        }
    }

    /// The fewest parts in use that a machine for `tuple` needs, unless spare parts make one.
    fn parts_elsewhere(&self, builds: &[Build], tuple: &Tuple) -> Option<String> {
        let space = self.space;
        let used: HashSet<usize> = builds.iter().flatten().flatten().copied().collect();
        let spares = |sort: usize| match &space.sorts.all[sort].units[..] {
            [] => usize::MAX,
            units => units.iter().filter(|unit| !used.contains(unit)).count(),
        };
        let spares = (0..space.sorts.all.len()).map(spares).collect_vec();
        let short = space.shortage(tuple, &spares)?;
        let in_use = |sort: usize| space.sorts.all[sort].units.iter().copied().find(|unit| used.contains(unit));
        let names = short.into_iter().filter_map(in_use).map(|unit| &space.lab.units[unit].name).join(", ");
        (!names.is_empty()).then_some(names)
    }
}
