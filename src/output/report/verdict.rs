//! The opening of the report, in words and figures.

use serde::Serialize;

use crate::history::Status;
use crate::plan::{Coverage, Plan};
use crate::words::{counted, grouped, percent};

#[derive(Serialize)]
pub(super) struct Verdict<'a> {
    title: &'a str,
    headline: String,
    meaning: String,
    results: Option<String>,
    bands: Vec<Band>,
    figures: Vec<(&'static str, String)>,
    parameters: String,
}

/// A stretch of the bar that stands for all possible tuples.
#[derive(Serialize)]
struct Band {
    name: &'static str,
    tuples: u64,
    label: String,
}

impl<'a> Verdict<'a> {
    pub fn new(plan: &'a Plan, coverage: Coverage, status: Option<&Status>) -> Verdict<'a> {
        let Coverage { covered, possible, bound } = coverage;
        let (machines, runs) = (plan.machines.len(), plan.runs().count());
        let share =
            if covered == possible { "all".to_owned() } else { format!("{} of the", percent(covered, possible)) };
        let subject = format!("{} and {}", counted(machines, "machine"), counted(runs, "run"));
        let mut figures = vec![
            ("Machines", grouped(machines)),
            ("Runs", grouped(runs)),
            ("Hours", format!("{:.1}", plan.hours)),
            ("Covered", grouped(covered)),
        ];
        figures.extend(bound.map(|bound| ("Bound", grouped(bound))));
        figures.push(("Possible", grouped(possible)));
        Verdict {
            title: &plan.inputs.model.name,
            headline: format!("{subject} cover {share} possible {}-way combinations", plan.strength),
            meaning: meaning(coverage),
            results: status.map(results),
            bands: bands(coverage),
            figures,
            parameters: counted(plan.strength, "parameter"),
        }
    }
}

fn meaning(Coverage { covered, possible, bound }: Coverage) -> String {
    match bound {
        _ if covered == possible => "Nothing that this lab can test is left out.".to_owned(),
        Some(bound) if bound == covered => "No plan from these parts, within these budgets, covers more.".to_owned(),
        Some(bound) => format!(
            "That is at least {} of what the best plan from these parts and budgets covers.",
            percent(covered, bound)
        ),
        None => format!("That leaves {} untested.", grouped(possible.saturating_sub(covered))),
    }
}

fn bands(Coverage { covered, possible, bound }: Coverage) -> Vec<Band> {
    let ceiling = bound.unwrap_or(possible);
    let bands = [
        ("covered", covered, "covered"),
        (
            "within",
            ceiling.saturating_sub(covered),
            if bound.is_some() { "missing, within the bound" } else { "missing" },
        ),
        ("beyond", possible.saturating_sub(ceiling), "beyond these parts and budgets"),
    ];
    let band = |(name, tuples, words)| Band { name, tuples, label: format!("{} {words}", grouped(tuples)) };
    bands.into_iter().filter(|band| band.1 > 0).map(band).collect()
}

fn results(status: &Status) -> String {
    let Some(build) = &status.build else {
        return "No results are recorded yet.".to_owned();
    };
    let (passed, failed) = (counted(status.passed, "run"), grouped(status.failed));
    format!("Build {build}: {passed} passed, {failed} failed, {} not yet run.", grouped(status.remaining))
}
