//! What the terminal shows of a plan.

use std::fmt::{self, Display, Formatter};

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

use crate::Error;
use crate::plan::{Changes, Coverage, Plan, Unmet};
use crate::words::{counted, first_few, grouped, percent};

/// The files have the rest.
const MOST_MACHINES: usize = 24;
const MOST_GAPS: usize = 5;
const MOST_MOVES: usize = 100;

pub struct Summary<'a>(pub &'a Plan);

/// The finding that a required combination is not tested.
pub fn unmet(unmet: &Unmet) -> Error {
    let values = unmet.values.iter().map(|(name, value)| format!("{name}={value}")).join(" ");
    Error::Finding(format!("no run holds the required combination {values}: {}", unmet.reason))
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.machines(f)?;
        self.verdict(f)?;
        self.gaps(f)?;
        let Some(changes) = &self.0.changes else { return Ok(()) };
        moves(changes, f)?;
        let Plan { coverage, inputs, .. } = self.0;
        if changes.kept_runs > 0 && inputs.options.max_moves.is_none() && coverage.bound > Some(coverage.covered) {
            writeln!(f, "With --max-moves N, further parts may move or come into use")?;
        }
        Ok(())
    }
}

impl Summary<'_> {
    fn machines(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let machines = &self.0.machines;
        let slots = machines.iter().flat_map(|machine| machine.parts.keys()).unique().map(String::as_str).collect_vec();
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header([&["machine"], &slots[..], &["runs", "adds"]].concat());
        for machine in machines.iter().take(MOST_MACHINES) {
            let parts = slots.iter().map(|&slot| machine.parts.get(slot).map_or("-".into(), String::clone));
            let counts = [grouped(machine.runs.len()), grouped(machine.adds)];
            table.add_row([machine.name.clone()].into_iter().chain(parts).chain(counts));
        }
        for (at, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_cell_alignment(if at > slots.len() { CellAlignment::Right } else { CellAlignment::Left });
        }
        writeln!(f, "{}", table.trim_fmt())?;
        rest(machines.len(), MOST_MACHINES, "plan.json", f)
    }

    fn verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plan = self.0;
        let Coverage { covered, possible, bound } = plan.coverage;
        let (machines, runs) = (counted(plan.machines.len(), "machine"), counted(plan.runs().count(), "run"));
        let minutes = (plan.run_minutes * 100.0).round() / 100.0;
        writeln!(f, "\n{machines}, {runs}, about {:.1} hours at {minutes} minutes a run", plan.hours)?;
        let (share, strength) = (percent(covered, possible), plan.strength);
        writeln!(f, "Covers {} of {} possible {strength}-way tuples ({share})", grouped(covered), grouped(possible))?;
        let options = &plan.inputs.options;
        let is_limited = options.max_machines.or(options.max_runs).is_some() || options.max_hours.is_some();
        let means = if is_limited { "these parts and budgets" } else { "these parts" };
        if let Some(bound) = bound {
            let (share, most) = (percent(covered, bound), grouped(bound));
            writeln!(f, "That is at least {share} of the best possible: no plan from {means} covers more than {most}")?;
        }
        match plan.spare.len() {
            0 => writeln!(f, "No spare parts"),
            count => writeln!(f, "{}: {}", counted(count, "spare part"), first_few(&plan.spare, 8)),
        }
    }

    fn gaps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (title, values) in [("No run holds:", &self.0.uncovered), ("The lab lacks:", &self.0.lacking)] {
            if !values.is_empty() {
                writeln!(f, "\n{title}")?;
            }
            for gap in values.iter().take(MOST_GAPS) {
                writeln!(f, "  {} = {}: {}", gap.parameter, gap.value, gap.reason)?;
            }
            rest(values.len(), MOST_GAPS, "uncovered.txt", f)?;
        }
        Ok(())
    }
}

fn moves(changes: &Changes, f: &mut Formatter<'_>) -> fmt::Result {
    match changes.moves.len() {
        0 => writeln!(f, "\nNo moves")?,
        count => writeln!(f, "\n{}, for a gain of {}:", counted(count, "move"), counted(changes.gain, "tuple"))?,
    }
    changes.moves.iter().take(MOST_MOVES).try_for_each(|step| writeln!(f, "  {step}"))?;
    rest(changes.moves.len(), MOST_MOVES, "plan.json", f)?;
    if !changes.retired.is_empty() {
        writeln!(f, "No longer used: {}", first_few(&changes.retired, 12))?;
    }
    if changes.kept_runs > 0 {
        writeln!(f, "{} kept from the previous plan", counted(changes.kept_runs, "run"))?;
    }
    Ok(())
}

fn rest(count: usize, shown: usize, file: &str, f: &mut Formatter<'_>) -> fmt::Result {
    if count > shown { writeln!(f, "  and {} more in {file}", grouped(count - shown)) } else { Ok(()) }
}
